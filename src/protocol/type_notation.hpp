#pragma once

#include <cql/detail/bytes.hpp>
#include <cql/type.hpp>
#include <cql/wire.hpp>

/// The [option] that describes a column's type. A type that is newer than the protocol version goes as a
/// custom type, under its Java class name.
namespace cql::protocol {

/// Throws `errc::malformed_message`, also for nesting beyond `type::max_depth`.
[[nodiscard]] type read_type(detail::byte_reader& in);
void write_type(detail::byte_buffer& out, const type& described,
                protocol_version version = protocol_version::v5);

}  // namespace cql::protocol
