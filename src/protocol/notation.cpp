#include "protocol/notation.hpp"

#include <algorithm>
#include <array>

namespace cql::protocol {
namespace {

using detail::throw_malformed;

constexpr auto verb_names = std::to_array<std::string_view>({"CREATED", "UPDATED", "DROPPED"});
constexpr auto object_names =
    std::to_array<std::string_view>({"KEYSPACE", "TABLE", "TYPE", "FUNCTION", "AGGREGATE"});

template <class Enum>
std::optional<Enum> find_name(std::span<const std::string_view> names, std::string_view name) noexcept {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) return std::nullopt;
    return static_cast<Enum>(found - names.begin());
}

bool has_arguments(schema_change::object target) noexcept {
    return target == schema_change::object::function || target == schema_change::object::aggregate;
}

void write_count(byte_buffer& out, std::size_t count) { out.write(static_cast<std::uint16_t>(count)); }

}  // namespace

std::vector<std::string> read_string_list(byte_reader& in) {
    std::vector<std::string> strings;
    for (auto n = in.read<std::uint16_t>(); n > 0; --n) strings.emplace_back(in.read_string());
    return strings;
}

void write_string_list(byte_buffer& out, std::span<const std::string> strings) {
    write_count(out, strings.size());
    for (const std::string& each : strings) out.write_string(each);
}

string_map read_string_map(byte_reader& in) {
    string_map entries;
    for (auto n = in.read<std::uint16_t>(); n > 0; --n) {
        const std::string_view key = in.read_string();
        entries.emplace(key, in.read_string());
    }
    return entries;
}

void write_string_map(byte_buffer& out, const string_map& entries) {
    write_count(out, entries.size());
    for (const auto& [key, value] : entries) {
        out.write_string(key);
        out.write_string(value);
    }
}

std::map<std::string, blob> read_bytes_map(byte_reader& in) {
    std::map<std::string, blob> entries;
    for (auto n = in.read<std::uint16_t>(); n > 0; --n) {
        const std::string_view key = in.read_string();
        entries.emplace(key, detail::to_blob(in.read_cell().bytes()));
    }
    return entries;
}

void write_bytes_map(byte_buffer& out, const std::map<std::string, blob>& entries) {
    write_count(out, entries.size());
    for (const auto& [key, value] : entries) {
        out.write_string(key);
        out.write_cell(value);
    }
}

uuid read_uuid(byte_reader& in) {
    uuid id;
    std::ranges::copy(in.take(id.bytes.size()), id.bytes.begin());
    return id;
}

inet read_address(byte_reader& in) {
    const std::optional<inet> address = inet::from_bytes(in.take(in.read<std::uint8_t>()));
    if (!address) throw_malformed("an address has neither 4 nor 16 bytes");
    return *address;
}

void write_address(byte_buffer& out, const inet& address) {
    out.write(static_cast<std::uint8_t>(address.bytes().size()));
    out.append(address.bytes());
}

endpoint read_endpoint(byte_reader& in) {
    const inet address = read_address(in);
    return {address, static_cast<std::uint16_t>(in.read<std::int32_t>())};
}

void write_endpoint(byte_buffer& out, const endpoint& where) {
    write_address(out, where.address);
    out.write(std::int32_t{where.port});
}

schema_change read_schema_change(byte_reader& in) {
    const auto verb = find_name<schema_change::verb>(verb_names, in.read_string());
    const auto target = find_name<schema_change::object>(object_names, in.read_string());
    schema_change change{.keyspace = std::string{in.read_string()}};
    // What a later server may add still says which keyspace to read again.
    if (!verb || !target) return change;

    change.change = *verb;
    change.target = *target;
    if (change.target != schema_change::object::keyspace) change.name = in.read_string();
    if (has_arguments(change.target)) change.argument_types = read_string_list(in);
    return change;
}

void write_schema_change(byte_buffer& out, const schema_change& change) {
    out.write_string(verb_names.at(static_cast<std::size_t>(change.change)));
    out.write_string(object_names.at(static_cast<std::size_t>(change.target)));
    out.write_string(change.keyspace);
    if (change.target != schema_change::object::keyspace) out.write_string(change.name);
    if (has_arguments(change.target)) write_string_list(out, change.argument_types);
}

}  // namespace cql::protocol
