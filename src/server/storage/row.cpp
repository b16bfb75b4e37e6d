#include "server/storage/row.hpp"

#include <algorithm>

namespace cql::server {
namespace {

bool supersedes(const stored_cell& update, const stored_cell& current) noexcept {
    const auto rank = [](const stored_cell& cell) {
        const bool expires = cell.life.expires_at != lifetime::forever;
        return std::tuple{cell.life.written_at, !cell.content, expires, cell.life.expires_at,
                          cell.content ? detail::as_text(*cell.content) : std::string_view{}};
    };
    return rank(update) > rank(current);
}

/// As in Cassandra, a counter that was deleted stays so.
void increment(stored_cell& counter, const stored_cell& step) {
    if (!counter.content && counter.life.written_at != never) return;
    const std::uint64_t before = counter.content ? decode_integer<std::uint64_t>(*counter.content) : 0;
    counter.content = encode_integer(before + decode_integer<std::uint64_t>(*step.content));
    counter.life.written_at = std::max(counter.life.written_at, step.life.written_at);
}

type path_type(const type& of) {
    return of.id() == type_id::set || of.id() == type_id::map ? of.parameters().front()
                                                              : type{type_id::bigint};
}

}  // namespace

void overwrite(std::vector<cell_write>& out, const table_column& column, value content, lifetime life,
               std::int64_t& last_list_place) {
    if (!column.multi_cell) {
        if (!content) life.expires_at = lifetime::forever;
        return out.push_back({&column, cell_write::kind::whole, {std::move(content), life}});
    }
    // Just before the new items, which it would otherwise delete too.
    out.push_back({&column, cell_write::kind::clear, {.life = {life.written_at - 1}}});
    add_items(out, column, content, life, last_list_place);
}

void add_items(std::vector<cell_write>& out, const table_column& column, const value& content, lifetime life,
               std::int64_t& last_list_place) {
    const auto add = [&](blob path, value item) {
        out.push_back({&column, cell_write::kind::element, {std::move(item), life}, std::move(path)});
    };
    std::vector<value> items = items_of(column.type, content);
    for (std::size_t i = 0; i < items.size(); ++i) {
        switch (column.type.id()) {
            case type_id::list: add(encode_integer(++last_list_place), std::move(items[i])); break;
            case type_id::set: add(std::move(*items[i]), blob{}); break;
            case type_id::map:
                add(std::move(*items[i]), std::move(items[i + 1]));
                ++i;
                break;
            default:
                if (items[i]) add(encode_integer(std::uint64_t{i}), std::move(items[i]));
        }
    }
}

bool row::is_live(std::int64_t now) const noexcept {
    return is_marked(now) || std::ranges::any_of(slots_, [&](const slot& each) {
               if (const auto* const cell = std::get_if<stored_cell>(&each)) return cell->is_live(now);
               return std::ranges::any_of(std::get<boxed_cells>(each)->elements,
                                          [&](const element& item) { return item.second.is_live(now); });
           });
}

bool row::is_empty() const noexcept {
    return marker_.written_at == never && deleted_at_ == never &&
           std::ranges::all_of(slots_, [](const slot& each) {
               const auto* const cell = std::get_if<stored_cell>(&each);
               return cell && cell->life.written_at == never;
           });
}

value row::read(const table_column& column, std::int64_t now) const {
    if (!column.multi_cell) {
        const stored_cell* const cell = live_cell(column, now);
        return cell ? cell->content : std::nullopt;
    }
    const type_id id = column.type.id();
    std::vector<std::optional<bytes_view>> items(id == type_id::udt ? column.type.parameters().size() : 0);
    const std::vector<const element*> live = live_elements(column, now);
    if (live.empty()) return std::nullopt;
    for (const element* each : live) {
        const auto& [path, cell] = *each;
        if (id == type_id::udt) items.at(decode_integer<std::uint64_t>(path)) = *cell.content;
        if (id == type_id::set || id == type_id::map) items.emplace_back(path);
        if (id == type_id::list || id == type_id::map) items.emplace_back(*cell.content);
    }
    return detail::join_items(column.type, items);
}

const stored_cell* row::live_cell(const table_column& column, std::int64_t now) const noexcept {
    const auto* const cell = find<stored_cell>(column);
    return cell && cell->is_live(now) ? cell : nullptr;
}

std::vector<const element*> row::live_elements(const table_column& column, std::int64_t now) const {
    std::vector<const element*> live;
    if (const auto* const stored = find<boxed_cells>(column)) {
        for (const element& each : (*stored)->elements) {
            if (each.second.is_live(now)) live.push_back(&each);
        }
    }
    return live;
}

void row::mark(lifetime life, std::int64_t shadow) noexcept {
    if (life.written_at <= std::max(shadow, deleted_at_)) return;
    if (supersedes({.life = life}, {.life = marker_})) marker_ = life;
}

void row::write(cell_write update, std::int64_t shadow) {
    const table_column& column = *update.column;
    if (update.cell.life.written_at <= std::max({shadow, deleted_at_, column.dropped_at})) return;
    if (column.position >= slots_.size()) slots_.resize(column.position + 1);
    slot& target = slots_[column.position];
    if (column.multi_cell) {
        if (!std::holds_alternative<boxed_cells>(target)) target = std::make_unique<multi_cell>();
        return write_element(*std::get<boxed_cells>(target), update);
    }
    auto& cell = std::get<stored_cell>(target);
    if (update.is == cell_write::kind::increment) return increment(cell, update.cell);
    if (column.type.id() == type_id::counter || supersedes(update.cell, cell)) cell = std::move(update.cell);
}

void row::write_element(multi_cell& into, cell_write& update) {
    const std::int64_t written_at = update.cell.life.written_at;
    if (written_at <= into.cleared_at) return;
    if (update.is == cell_write::kind::clear) {
        into.cleared_at = written_at;
        return into.erase_until(written_at);
    }
    into.paths = path_type(update.column->type);
    if (const auto current = into.elements.find(update.path); current != into.elements.end()) {
        if (!supersedes(update.cell, current->second)) return;
        into.elements.erase(current);  // Paths that are equal may differ in their bytes.
    }
    into.elements.emplace(std::move(update.path), std::move(update.cell));
}

void row::multi_cell::erase_until(std::int64_t timestamp) {
    std::erase_if(elements, [&](const element& each) { return each.second.life.written_at <= timestamp; });
}

void row::erase_until(std::int64_t timestamp, bool remember) {
    if (marker_.written_at <= timestamp) marker_ = {};
    if (deleted_at_ <= timestamp) deleted_at_ = remember ? timestamp : never;
    for (slot& each : slots_) {
        if (auto* const boxed = std::get_if<boxed_cells>(&each)) {
            multi_cell& many = **boxed;
            many.erase_until(timestamp);
            if (many.elements.empty() && many.cleared_at <= timestamp) each = stored_cell{};
        } else if (std::get<stored_cell>(each).life.written_at <= timestamp) {
            each = stored_cell{};
        }
    }
}

void row::drop(const table_column& column) noexcept {
    if (column.position < slots_.size()) slots_[column.position] = stored_cell{};
}

}  // namespace cql::server
