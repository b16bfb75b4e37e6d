#pragma once

#include <map>
#include <string>
#include <vector>

#include <cql/detail/bytes.hpp>
#include <cql/inet.hpp>
#include <cql/schema_change.hpp>
#include <cql/uuid.hpp>

#include "protocol/type_notation.hpp"

/// The parts that messages are made of, both ways. Readers throw `errc::malformed_message`.
namespace cql::protocol {

using detail::byte_buffer;
using detail::byte_reader;
using string_map = std::map<std::string, std::string, std::less<>>;

[[nodiscard]] std::vector<std::string> read_string_list(byte_reader& in);
void write_string_list(byte_buffer& out, std::span<const std::string> strings);

[[nodiscard]] string_map read_string_map(byte_reader& in);
void write_string_map(byte_buffer& out, const string_map& entries);

/// A [bytes map], such as a custom payload. Null reads as no bytes.
[[nodiscard]] std::map<std::string, blob> read_bytes_map(byte_reader& in);
void write_bytes_map(byte_buffer& out, const std::map<std::string, blob>& entries);

[[nodiscard]] uuid read_uuid(byte_reader& in);

/// An [inetaddr]: a length byte and the address.
[[nodiscard]] inet read_address(byte_reader& in);
void write_address(byte_buffer& out, const inet& address);
/// An [inet]: an [inetaddr] and an [int] port.
[[nodiscard]] endpoint read_endpoint(byte_reader& in);
void write_endpoint(byte_buffer& out, const endpoint& where);

/// What a SCHEMA_CHANGE result and event have in common.
[[nodiscard]] schema_change read_schema_change(byte_reader& in);
void write_schema_change(byte_buffer& out, const schema_change& change);

}  // namespace cql::protocol
