#include "protocol/type_notation.hpp"

#include <utility>

#include <fmt/format.h>

#include "types/class_name.hpp"
#include "types/native_types.hpp"

namespace cql::protocol {
namespace {

using detail::byte_reader;
using detail::throw_malformed;

type read_nested_type(byte_reader& in, int depth) {
    constexpr auto old_text_id = static_cast<type_id>(0x0A);
    if (depth > type::max_depth)
        throw_malformed(fmt::format("a type is nested more than {} deep", type::max_depth));

    const auto id = static_cast<type_id>(in.read<std::uint16_t>());
    switch (id) {
        case type_id::custom: return detail::type_of_class(in.read_string(), depth);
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

bool has_id(type_id id, protocol_version version) noexcept {
    switch (id) {
        case type_id::date:
        case type_id::time:
        case type_id::smallint:
        case type_id::tinyint: return version >= protocol_version::v4;
        case type_id::duration: return version >= protocol_version::v5;
        default: return id != type_id::vector && id != type_id::custom;
    }
}

}  // namespace

type read_type(byte_reader& in) { return read_nested_type(in, 1); }

void write_type(detail::byte_buffer& out, const type& described, protocol_version version) {
    const type_id id = described.id();
    if (!has_id(id, version)) {
        out.write(std::to_underlying(type_id::custom));
        return out.write_string(detail::class_name_of(described));
    }
    const std::span<const type> parameters = described.parameters();
    out.write(static_cast<std::uint16_t>(id));
    if (id == type_id::udt) {
        out.write_string(described.keyspace());
        out.write_string(described.name());
    }
    if (id == type_id::udt || id == type_id::tuple) out.write(static_cast<std::uint16_t>(parameters.size()));
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (id == type_id::udt) out.write_string(described.field_names()[i]);
        write_type(out, parameters[i], version);
    }
}

}  // namespace cql::protocol
