#include "protocol/notation.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "types/native_types.hpp"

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

type read_nested_type(byte_reader& in, int depth) {
    constexpr auto old_text_id = static_cast<type_id>(0x0A);
    if (depth > type::max_depth)
        throw_malformed(fmt::format("a type is nested more than {} deep", type::max_depth));

    const auto id = static_cast<type_id>(in.read<std::uint16_t>());
    switch (id) {
        case type_id::custom: return type::custom(std::string{in.read_string()});
        case type_id::list: return type::list(read_nested_type(in, depth + 1));
        case type_id::set: return type::set(read_nested_type(in, depth + 1));
        case type_id::map: {
            type key = read_nested_type(in, depth + 1);
            return type::map(std::move(key), read_nested_type(in, depth + 1));
        }
        case type_id::tuple: {
            std::vector<type> elements;
            for (auto n = in.read<std::uint16_t>(); n > 0; --n)
                elements.push_back(read_nested_type(in, depth + 1));
            return type::tuple(std::move(elements));
        }
        case type_id::udt: {
            std::string keyspace{in.read_string()};
            std::string name{in.read_string()};
            std::vector<std::string> field_names;
            std::vector<type> field_types;
            for (auto n = in.read<std::uint16_t>(); n > 0; --n) {
                field_names.emplace_back(in.read_string());
                field_types.push_back(read_nested_type(in, depth + 1));
            }
            return type::udt(std::move(keyspace), std::move(name), std::move(field_names),
                             std::move(field_types));
        }
        default:
            if (id == old_text_id) return type_id::text;
            if (!detail::is_native(id))
                throw_malformed(fmt::format("type {:#x} is unknown", static_cast<int>(id)));
            return id;
    }
}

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

void skip_bytes_map(byte_reader& in) {
    for (auto n = in.read<std::uint16_t>(); n > 0; --n) {
        in.read_string();
        in.read_cell();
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

endpoint read_endpoint(byte_reader& in) {
    const inet address = read_address(in);
    return {address, static_cast<std::uint16_t>(in.read<std::int32_t>())};
}

void write_endpoint(byte_buffer& out, const endpoint& where) {
    out.write(static_cast<std::uint8_t>(where.address.bytes().size()));
    out.append(where.address.bytes());
    out.write(std::int32_t{where.port});
}

type read_type(byte_reader& in) { return read_nested_type(in, 1); }

void write_type(byte_buffer& out, const type& described) {
    const type_id id = described.id();
    out.write(static_cast<std::uint16_t>(id));
    if (id == type_id::udt) out.write_string(described.keyspace());
    if (id == type_id::udt || id == type_id::custom) out.write_string(described.name());
    if (id == type_id::udt || id == type_id::tuple) write_count(out, described.parameters().size());
    for (std::size_t i = 0; i < described.parameters().size(); ++i) {
        if (id == type_id::udt) out.write_string(described.field_names()[i]);
        write_type(out, described.parameters()[i]);
    }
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
