#include "protocol/server_error.hpp"

#include "base/error_codes.hpp"
#include "protocol/notation.hpp"

namespace cql::protocol {
namespace {

using detail::to_wire_code;

void read_replies(byte_reader& in, server_details& details) {
    details.consistency = static_cast<consistency>(in.read<std::uint16_t>());
    details.received = in.read<std::int32_t>();
    details.required = in.read<std::int32_t>();
}

void read_failures(byte_reader& in, bool is_v5, server_details& details) {
    read_replies(in, details);
    details.failed = in.read<std::int32_t>();
    for (std::int32_t i = 0; is_v5 && i < details.failed; ++i) {
        details.failures.push_back({read_address(in), in.read<std::uint16_t>()});
    }
}

}  // namespace

server_details read_server_error(byte_reader& in, bool is_v5, std::optional<std::int32_t> rate_limit_code) {
    server_details details{.code = in.read<std::int32_t>(), .message = std::string{in.read_string()}};
    if (details.code == rate_limit_code) {
        details.code = to_wire_code(errc::rate_limited);
        details.limited_write = in.read<std::uint8_t>() != 0;
        details.limited_by_coordinator = in.read<std::uint8_t>() != 0;
    }
    switch (details.code) {
        case to_wire_code(errc::unavailable):
            details.consistency = static_cast<consistency>(in.read<std::uint16_t>());
            details.required = in.read<std::int32_t>();
            details.alive = in.read<std::int32_t>();
            break;
        case to_wire_code(errc::write_timeout):
            read_replies(in, details);
            details.write_type = in.read_string();
            // Whether this follows depends on the server's exception class, not on the write type.
            if (is_v5 && in.remaining() >= sizeof details.contentions)
                details.contentions = in.read<std::uint16_t>();
            break;
        case to_wire_code(errc::read_timeout):
            read_replies(in, details);
            details.data_present = in.read<std::uint8_t>() != 0;
            break;
        case to_wire_code(errc::read_failure):
            read_failures(in, is_v5, details);
            details.data_present = in.read<std::uint8_t>() != 0;
            break;
        case to_wire_code(errc::write_failure):
            read_failures(in, is_v5, details);
            details.write_type = in.read_string();
            break;
        case to_wire_code(errc::cas_write_unknown): read_replies(in, details); break;
        case to_wire_code(errc::function_failure):
            details.keyspace = in.read_string();
            details.name = in.read_string();
            details.argument_types = read_string_list(in);
            break;
        case to_wire_code(errc::already_exists):
            details.keyspace = in.read_string();
            details.name = in.read_string();
            break;
        case to_wire_code(errc::unprepared):
            details.statement_id = detail::to_blob(in.read_short_bytes());
            break;
        default: break;
    }
    return details;
}

}  // namespace cql::protocol
