#include "data/bulk/scan_query.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/crc32.hpp"
#include "base/text.hpp"

namespace cql::detail {

scan_target::scan_target(const metadata& cluster, std::string keyspace_name, std::string_view table_name)
    : keyspace{std::move(keyspace_name)},
      table{cluster.table(keyspace, table_name)},
      partitioner{cluster.partitioner()} {
    if (!table) {
        throw error{
            errc::invalid_argument,
            fmt::format("cannot scan {}.{}: the session knows no such table; letter case matters, and "
                        "schema_keyspaces, if it is set, must list the keyspace",
                        quote_name(keyspace), quote_name(table_name))};
    }
    if (partitioner == cql::partitioner::unknown) {
        throw error{errc::invalid_argument,
                    "a scanner needs the Murmur3 or the random partitioner; read this table with query<T>"};
    }
}

std::string scan_target::select_text(const scan_options& options,
                                     std::span<const std::string_view> fields) const {
    const auto spell = [](const column_metadata& each) { return quote_name(each.name); };
    const auto spell_wanted = [&](std::string_view name) {
        if (const auto found = find_name(table->columns, name, &column_metadata::name))
            return spell(table->columns[*found]);
        throw error{errc::no_such_column,
                    fmt::format("cannot scan {}.{}: it has no column {}, only {}", keyspace, table->name,
                                quote_name(name), join(table->columns, spell))};
    };
    const std::string columns = !options.columns.empty() ? join(options.columns, spell_wanted)
                                : !fields.empty()        ? join(fields, spell_wanted)
                                                         : "*";
    const std::string& condition = options.filter.condition();
    return fmt::format("SELECT {0} FROM {1}.{2} WHERE token({3}) > ? AND token({3}) <= ?{4}", columns,
                       quote_name(keyspace), quote_name(table->name), join(table->partition_key(), spell),
                       condition.empty() ? "" : " AND " + condition + " ALLOW FILTERING");
}

scan_query::scan_query(scan_target target, const prepared& select, const scan_options& options)
    : target_{std::move(target)},
      select_{select},
      filter_{options.filter},
      identity_{target_.table->id, hash_query(), options.part, options.parts} {
    select_.page_size(options.page_size);
}

/// Of what decides which rows a range has, and the columns do not. The ends of the ring tell the partitioner.
std::uint32_t scan_query::hash_query() const {
    byte_buffer content;
    for (const std::string& text : {target_.keyspace, target_.table->name, filter_.condition()})
        content.write_long_string(text);
    const statement bound = page_of({}, {});
    for (std::size_t index = 0; index < bound.parameters().size(); ++index) {
        const std::optional<bytes_view> bytes = bound.bound_value(index);
        bytes ? content.write_cell(*bytes) : content.write(cell::null_size);
    }
    return crc32(content.view());
}

statement scan_query::page_of(const ring_span& span, bytes_view paging_state) const {
    const type& token_type = select_.parameters().front().type;
    const std::string last = token_text_at(target_.partitioner, span.up_to);
    return filter_
        .bind(select_, value::parse(token_type, token_text_at(target_.partitioner, span.after)),
              value::parse(token_type, last))
        .route_to(*token::parse(target_.partitioner, last))
        .paging_state(paging_state);
}

std::uint64_t scan_query::next_border(const metadata& cluster, std::uint64_t place) const {
    const auto to_place = [&](const token& position) { return place_of(target_.partitioner, position); };
    const std::span<const token> borders = cluster.ring_tokens();
    const auto next = std::ranges::upper_bound(borders, place, {}, to_place);
    return next == borders.end() ? UINT64_MAX : to_place(*next);
}

std::optional<error> scan_query::find_table_gone(const metadata& cluster) const {
    const auto now = cluster.table(target_.keyspace, target_.table->name);
    return find_table_gone(now ? std::optional{now->id} : std::nullopt);
}

/// The schema tables have one replica, whatever consistency the scan has.
statement scan_query::table_id_query() const {
    return statement{target_.table->view
                         ? "SELECT id FROM system_schema.views WHERE keyspace_name = ? AND view_name = ?"
                         : "SELECT id FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?",
                     target_.keyspace, target_.table->name}
        .idempotent()
        .consistency(consistency::local_one);
}

std::optional<error> scan_query::find_table_gone(const std::optional<uuid>& id_now) const {
    if (id_now == identity_.table_id) return std::nullopt;
    return error{
        errc::statement_changed,
        fmt::format("the table {}.{} was dropped during its scan; open a new scan, with no checkpoint",
                    target_.keyspace, target_.table->name)};
}

}  // namespace cql::detail
