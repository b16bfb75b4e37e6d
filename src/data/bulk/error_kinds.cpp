#include "data/bulk/error_kinds.hpp"

namespace cql::detail {

bool signals_overload(const error& cause) noexcept {
    const std::error_code code = cause.code();
    return code == errc::timeout || code == errc::write_timeout || code == errc::read_timeout ||
           code == errc::server_overloaded || code == errc::overloaded;
}

bool is_transient(const error& cause) noexcept {
    const std::error_code code = cause.code();
    return signals_overload(cause) || code == errc::unavailable || code == errc::no_node_available ||
           code == errc::bootstrapping || code == errc::connection_lost || code == errc::malformed_message ||
           code == errc::unprepared || code == errc::rate_limited;
}

}  // namespace cql::detail
