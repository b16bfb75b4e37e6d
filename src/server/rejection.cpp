#include "server/rejection.hpp"

#include "base/error_codes.hpp"

namespace cql::server {

server_details rejection(errc code, std::string message) {
    return {.code = detail::to_wire_code(code), .message = std::move(message)};
}

void reject_formatted(errc code, fmt::string_view format, fmt::format_args args) {
    throw error{rejection(code, fmt::vformat(format, args))};
}

void not_implemented(std::string_view feature) {
    reject_invalid("{} is not implemented by the cqlpp reference server", feature);
}

}  // namespace cql::server
