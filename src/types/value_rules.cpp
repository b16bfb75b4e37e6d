#include "types/value_rules.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <cql/decimal.hpp>
#include <cql/detail/items.hpp>
#include <cql/duration.hpp>

#include "base/text.hpp"
#include "types/item_reader.hpp"

namespace cql::detail {
namespace {

using item = std::optional<bytes_view>;

bool has_keys(const type& of) noexcept { return of.id() == type_id::set || of.id() == type_id::map; }

std::vector<item> sorted_entries(const type& of, std::span<const item> items) {
    const auto before = [&](bytes_view a, bytes_view b) {
        return std::is_lt(compare(item_type(of, 0), a, b));
    };
    std::map<bytes_view, std::span<const item>, decltype(before)> entries{before};
    const std::size_t step = of.parameters().size();
    for (std::size_t i = 0; i < items.size(); i += step) entries[*items[i]] = items.subspan(i, step);
    std::vector<item> sorted;
    for (const auto& [key, entry] : entries) sorted.append_range(entry);
    return sorted;
}

void write_cells(byte_buffer& out, std::span<const item> items) {
    for (const item& each : items) each ? out.write_cell(*each) : out.write(cell::null_size);
}

void write_collection(byte_buffer& out, const type& of, std::span<const item> items) {
    out.write(checked_cast<std::int32_t>(items.size() / of.parameters().size()));
    write_cells(out, items);
}

void write_vector(byte_buffer& out, const type& of, std::span<const item> items) {
    check_dimension(of, items.size());
    const std::size_t width = packed_width(of.parameters()[0]);
    for (const item& each : items) write_vector_element(out, *each, width);
}

void check_scalar(const type& of, bytes_view bytes) {
    const std::size_t size = bytes.size();
    if (size == 0 && can_be_empty(of)) return;
    if ((of.width() != 0 && size != of.width()) || (of.id() == type_id::inet && size != 4 && size != 16)) {
        throw error{errc::bad_value, fmt::format("no value of type {} has {} bytes", to_string(of), size)};
    }
    const auto is_ascii = [](std::byte each) { return each < std::byte{0x80}; };
    if (of.id() == type_id::ascii && !std::ranges::all_of(bytes, is_ascii))
        throw_bad_value("it is not ASCII");
    if (of.id() == type_id::text && !is_utf8(as_text(bytes))) throw_bad_value("it is not UTF-8");
    if (of.id() == type_id::timeuuid) check_time_based(codec<uuid>::decode(bytes, of));
    if (of.id() == type_id::decimal) codec<decimal>::decode(bytes, of);
    if (of.id() == type_id::duration) within(of, [&] { return codec<duration>::decode(bytes, of); });
}

}  // namespace

bool is_collection(const type& of) noexcept { return of.id() == type_id::list || has_keys(of); }
bool has_fields(const type& of) noexcept { return of.id() == type_id::tuple || of.id() == type_id::udt; }
bool has_items(const type& of) noexcept {
    return is_collection(of) || has_fields(of) || of.id() == type_id::vector;
}

bool can_be_empty(const type& of) noexcept {
    using enum type_id;
    const type_id id = of.id();
    return !is_collection(of) && id != vector && id != tinyint && id != smallint && id != date &&
           id != time && id != duration;
}

bool can_hold(const type& target, const type& given) noexcept {
    if (target.id() != given.id() || target.dimension() != given.dimension()) return false;
    if (target.id() == type_id::custom) return target == given;
    std::span<const type> known = target.parameters();
    if (target.id() == type_id::udt && known.size() >= given.parameters().size()) {
        known = known.first(given.parameters().size());
        if (!std::ranges::equal(target.field_names().first(known.size()), given.field_names())) return false;
    }
    return std::ranges::equal(known, given.parameters(), can_hold);
}

const type& item_type(const type& of, std::size_t index) noexcept {
    return of.parameters()[index % of.parameters().size()];
}

std::vector<item> split_items(const type& of, bytes_view bytes) {
    std::vector<item> items;
    for (item_reader in{of, bytes}; in.has_next();) items.push_back(in.next());
    if (has_fields(of)) items.resize(of.parameters().size());
    return items;
}

blob join_items(const type& of, std::span<const item> items) {
    byte_buffer out;
    if (has_fields(of)) {
        if (items.size() > of.parameters().size()) throw_bad_value("it has more fields than its type");
        write_cells(out, items);
    } else if (!std::ranges::all_of(items, &item::has_value)) {
        throw_null_item();
    } else if (of.id() == type_id::vector) {
        write_vector(out, of, items);
    } else {
        write_collection(out, of, has_keys(of) ? sorted_entries(of, items) : items);
    }
    return to_blob(out.view());
}

blob join_items(const type& of, std::span<const std::optional<blob>> items) {
    return join_items(of, std::vector<item>{items.begin(), items.end()});
}

blob validated(const type& of, bytes_view bytes) {
    if (!has_items(of)) {
        check_scalar(of, bytes);
        return to_blob(bytes);
    }
    std::vector<std::optional<blob>> items;
    for (item_reader in{of, bytes}; in.has_next();) {
        const item next = in.next();
        items.push_back(next ? std::optional{validated(item_type(of, items.size()), *next)} : std::nullopt);
    }
    return join_items(of, items);
}

}  // namespace cql::detail
