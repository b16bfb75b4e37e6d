#pragma once

#include <optional>

#include <cql/detail/bytes.hpp>
#include <cql/error.hpp>

namespace cql::protocol {

/// The body of an ERROR message. An unknown code is kept as data. Throws `errc::malformed_message`.
[[nodiscard]] server_details read_server_error(detail::byte_reader& in, bool is_v5,
                                               std::optional<std::int32_t> rate_limit_code = {});

}  // namespace cql::protocol
