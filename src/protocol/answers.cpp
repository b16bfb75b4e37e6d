#include "protocol/answers.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/notation.hpp"
#include "protocol/server_error.hpp"

namespace cql::protocol {
namespace {

using detail::column_set;
using detail::ref;
using detail::throw_malformed;

/// One table name is copied to every column, so both need a limit. Servers allow 222 bytes for a name.
constexpr std::size_t max_columns = UINT16_MAX;
constexpr std::size_t max_table_name = 256;

protocol_version version_of(const frame& from) noexcept {
    return static_cast<protocol_version>(from.header.version & ~response_bit);
}
bool is_v5(const frame& from) noexcept { return version_of(from) >= protocol_version::v5; }
bool has_metadata_ids(const frame& from, const extensions& agreed) noexcept {
    return is_v5(from) || agreed.metadata_ids;
}

/// The body past its optional prefixes, which go to `info` if there is one.
byte_reader open_body(const frame& from, execution_info* info) {
    byte_reader in{from.body};
    const std::uint8_t flags = from.header.flags;
    if (flags == 0) [[likely]]
        return in;

    if ((flags & frame_flag::compressed) != 0 && !is_v5(from))
        throw_malformed("it is compressed, which was not agreed");
    execution_info unwanted;
    if (!info) info = &unwanted;
    if ((flags & frame_flag::tracing) != 0) info->trace_id = read_uuid(in);
    if ((flags & frame_flag::warning) != 0) info->warnings = read_string_list(in);
    if ((flags & frame_flag::custom_payload) != 0) info->custom_payload = read_bytes_map(in);
    return in;
}

std::size_t read_column_count(byte_reader& in) {
    const std::size_t count = in.read<std::uint32_t>();
    if (count > max_columns) throw_malformed(fmt::format("it claims {} columns", count));
    return count;
}

std::vector<column> read_columns(byte_reader& in, std::uint32_t flags, std::size_t count) {
    const bool global = (flags & metadata_flag::global_table) != 0;
    column next;
    const auto read_table = [&] {
        next.keyspace = in.read_string();
        next.table = in.read_string();
        if (std::max(next.keyspace.size(), next.table.size()) > max_table_name)
            throw_malformed("a table's name is too long");
    };

    if (global) read_table();
    std::vector<column> columns;
    while (columns.size() < count) {
        if (!global) read_table();
        next.name = in.read_string();
        next.type = read_type(in);
        columns.push_back(next);
    }
    return columns;
}

ref<const column_set> read_column_set(byte_reader& in, std::uint32_t flags, std::size_t count,
                                      const column_set* expected) {
    const bool global = (flags & metadata_flag::global_table) != 0;
    const bytes_view start = in.rest();
    if (expected && expected->columns.size() == count && expected->has_global_table == global &&
        detail::as_text(start).starts_with(detail::as_text(expected->encoded))) {
        in.take(expected->encoded.size());
        return expected;
    }
    std::vector<column> columns = read_columns(in, flags, count);
    return detail::make_ref<column_set>(std::move(columns),
                                        detail::to_blob(start.first(start.size() - in.remaining())), global);
}

void read_rows(byte_reader in, const frame& from, const column_set* expected, const extensions& agreed,
               executed& into) {
    detail::page& page = *into.page;
    const auto flags = in.read<std::uint32_t>();
    const std::size_t column_count = read_column_count(in);

    // From here on the page keeps views, so it needs the bytes for itself.
    if (from.storage) {
        page.storage = std::move(*from.storage);
    } else {
        page.storage.append(in.rest());
        in = byte_reader{page.storage.view()};
    }

    if ((flags & metadata_flag::more_pages) != 0) {
        page.paging_state = in.read_cell().bytes();
        if (page.paging_state.empty()) throw_malformed("it promises more pages without a paging state");
    }
    if ((flags & metadata_flag::metadata_changed) != 0 && has_metadata_ids(from, agreed))
        into.new_metadata_id = in.read_short_bytes();
    if ((flags & metadata_flag::no_metadata) == 0) {
        page.columns = read_column_set(in, flags, column_count, expected);
    } else if (has_metadata_ids(from, agreed) && expected && expected->columns.size() == column_count &&
               into.new_metadata_id.empty()) {
        page.columns = expected;
    } else {
        throw_malformed("its rows come without their columns");
    }
    const std::size_t smallest_row = std::max<std::size_t>(column_count, 1) * sizeof(std::int32_t);
    page.row_count = static_cast<std::uint32_t>(in.read_count(smallest_row));
    page.cells = in.rest();
}

executed read_executed(const frame& from, const column_set* expected, const extensions& agreed) {
    executed done{detail::make_ref<detail::page>()};
    byte_reader in = open_body(from, &done.page->info);
    switch (static_cast<result_kind>(in.read<std::int32_t>())) {
        case result_kind::rows: read_rows(in, from, expected, agreed, done); break;
        case result_kind::schema_change:
            done.changed = std::make_unique<schema_change>(read_schema_change(in));
            break;
        case result_kind::none:
        case result_kind::set_keyspace: break;
        default: throw_malformed("its kind of result does not answer a query");
    }
    return done;
}

prepared read_prepared(const frame& from, const extensions& agreed) {
    byte_reader in = open_body(from, nullptr);
    if (static_cast<result_kind>(in.read<std::int32_t>()) != result_kind::prepared) {
        throw_malformed("its kind of result does not answer PREPARE");
    }
    prepared statement{.id = detail::to_blob(in.read_short_bytes()), .from_scylla = agreed.is_scylla};
    if (has_metadata_ids(from, agreed)) statement.metadata_id = detail::to_blob(in.read_short_bytes());

    const auto parameter_flags = in.read<std::uint32_t>();
    statement.marked_conditional = (parameter_flags & agreed.conditional_mask) != 0;
    const std::size_t parameter_count = read_column_count(in);
    if (version_of(from) >= protocol_version::v4)
        statement.key_indexes.resize(in.read_count(sizeof(std::uint16_t)));
    for (std::uint16_t& index : statement.key_indexes) {
        index = in.read<std::uint16_t>();
        if (index >= parameter_count) throw_malformed("a key index names no marker");
    }
    statement.parameters = read_columns(in, parameter_flags, parameter_count);

    const auto result_flags = in.read<std::uint32_t>();
    const std::size_t result_count = read_column_count(in);
    if ((result_flags & metadata_flag::no_metadata) == 0 && result_count != 0) {
        statement.columns = read_column_set(in, result_flags, result_count, nullptr);
    }
    return statement;
}

supported read_supported(byte_reader& in) {
    supported offer;
    for (auto n = in.read<std::uint16_t>(); n > 0; --n) {
        const std::string_view key = in.read_string();
        offer.options.emplace(key, read_string_list(in));
    }
    return offer;
}

}  // namespace

answer read_answer(const frame& from, opcode asked, const column_set* expected_columns,
                   const extensions& agreed) {
    const opcode sent = from.header.opcode;
    if (sent == opcode::result &&
        (asked == opcode::execute || asked == opcode::query || asked == opcode::batch)) [[likely]] {
        return read_executed(from, expected_columns, agreed);
    }
    if (sent == opcode::result && asked == opcode::prepare) return read_prepared(from, agreed);

    execution_info info;
    byte_reader in = open_body(from, &info);
    if (sent == opcode::error) {
        server_details details = read_server_error(in, is_v5(from), agreed.rate_limit_code);
        details.warnings = std::move(info.warnings);
        return error{std::move(details)};
    }
    if (sent == opcode::supported && asked == opcode::options) return read_supported(in);
    if (sent == opcode::ready && (asked == opcode::startup || asked == opcode::register_events))
        return accepted{};
    if (sent == opcode::authenticate && asked == opcode::startup)
        return authentication_needed{std::string{in.read_string()}};
    if ((sent == opcode::auth_challenge || sent == opcode::auth_success) && asked == opcode::auth_response)
        return authentication_step{detail::to_blob(in.read_cell().bytes()), sent == opcode::auth_success};
    throw_malformed(fmt::format("opcode {:#x} does not answer opcode {:#x}", static_cast<int>(sent),
                                static_cast<int>(asked)));
}

pushed_event read_event(const frame& from) {
    if (from.header.opcode != opcode::event) throw_malformed("it is on the stream for events, but is none");
    byte_reader in = open_body(from, nullptr);
    const std::string_view kind = in.read_string();
    if (kind == "SCHEMA_CHANGE") return read_schema_change(in);
    if (kind != "TOPOLOGY_CHANGE" && kind != "STATUS_CHANGE") return {};

    const std::string_view change = in.read_string();
    using enum node_notice::kind;
    return node_notice{change == "UP" ? up : change == "DOWN" ? down : topology_changed, read_endpoint(in)};
}

}  // namespace cql::protocol
