#include <algorithm>
#include <array>
#include <ostream>

#include <fmt/format.h>

#include <cql/error.hpp>
#include <cql/type.hpp>

#include "base/text.hpp"
#include "types/class_name.hpp"
#include "types/lexer.hpp"
#include "types/native_types.hpp"

namespace cql {
namespace {

struct native_type {
    type_id id;
    std::string_view name;
    std::uint8_t width;
};

constexpr auto native_types = std::to_array<native_type>({
    {type_id::ascii, "ascii", 0},        {type_id::bigint, "bigint", 8},
    {type_id::blob, "blob", 0},          {type_id::boolean, "boolean", 1},
    {type_id::counter, "counter", 8},    {type_id::decimal, "decimal", 0},
    {type_id::double_, "double", 8},     {type_id::float_, "float", 4},
    {type_id::int_, "int", 4},           {type_id::timestamp, "timestamp", 8},
    {type_id::uuid, "uuid", 16},         {type_id::text, "text", 0},
    {type_id::text, "varchar", 0},       {type_id::varint, "varint", 0},
    {type_id::timeuuid, "timeuuid", 16}, {type_id::inet, "inet", 0},
    {type_id::date, "date", 4},          {type_id::time, "time", 8},
    {type_id::smallint, "smallint", 2},  {type_id::tinyint, "tinyint", 1},
    {type_id::duration, "duration", 0},
});

const native_type* find_native(const auto& wanted, auto field) noexcept {
    const auto found = std::ranges::find(native_types, wanted, field);
    return found == native_types.end() ? nullptr : &*found;
}

}  // namespace

std::optional<type_id> detail::native_type_named(std::string_view name) noexcept {
    const native_type* const found = find_native(name, &native_type::name);
    return found ? std::optional{found->id} : std::nullopt;
}

bool detail::is_native(type_id id) noexcept { return find_native(id, &native_type::id) != nullptr; }

struct type::parts {
    std::vector<type> parameters;
    std::string keyspace;
    std::string name;
    std::vector<std::string> field_names;

    friend bool operator==(const parts&, const parts&) = default;
};

type::type(type_id id) : id_{id} {
    const native_type* const native = find_native(id, &native_type::id);
    if (!native) {
        throw error{
            errc::invalid_argument,
            "this kind of type has parameters; make it with cql::type::parse, or list, map and so on"};
    }
    width_ = native->width;
}

type::type(type_id id, parts content) : id_{id}, parts_{std::make_shared<const parts>(std::move(content))} {
    parameters_ = parts_->parameters.data();
    parameter_count_ = parts_->parameters.size();
}

type type::list(type element) { return {type_id::list, {.parameters = {std::move(element)}}}; }
type type::set(type element) { return {type_id::set, {.parameters = {std::move(element)}}}; }
type type::map(type key, type value) {
    return {type_id::map, {.parameters = {std::move(key), std::move(value)}}};
}
type type::tuple(std::vector<type> elements) { return {type_id::tuple, {.parameters = std::move(elements)}}; }
type type::custom(std::string name) { return {type_id::custom, {.name = std::move(name)}}; }

type type::udt(std::string keyspace, std::string name, std::vector<std::string> field_names,
               std::vector<type> field_types) {
    if (field_names.size() != field_types.size())
        throw error{errc::invalid_argument, "a user type needs one name for each field"};
    return {type_id::udt,
            {std::move(field_types), std::move(keyspace), std::move(name), std::move(field_names)}};
}

type type::vector(type element, std::size_t dimension) {
    if (dimension == 0 || dimension > INT32_MAX)
        throw error{errc::invalid_argument, fmt::format("a vector has from 1 to {} elements", INT32_MAX)};
    const bool is_opaque = element.id() == type_id::custom;
    type made{type_id::vector, {.parameters = {std::move(element)}}};
    made.dimension_ = static_cast<std::uint32_t>(dimension);
    return is_opaque ? custom(detail::class_name_of(made)) : made;
}

std::string_view type::keyspace() const noexcept { return parts_ ? parts_->keyspace : std::string_view{}; }
std::string_view type::name() const noexcept { return parts_ ? parts_->name : std::string_view{}; }
std::span<const std::string> type::field_names() const noexcept {
    return parts_ ? parts_->field_names : std::span<const std::string>{};
}

bool operator==(const type& a, const type& b) noexcept {
    return a.id_ == b.id_ && a.dimension_ == b.dimension_ &&
           (a.parts_ == b.parts_ || (a.parts_ && b.parts_ && *a.parts_ == *b.parts_));
}

std::string to_string(const type& described) {
    const auto with_parameters = [&](std::string_view name) {
        return fmt::format("{}<{}>", name, detail::join(described.parameters(), [](const type& each) {
                               return to_string(each);
                           }));
    };
    switch (described.id()) {
        case type_id::list: return with_parameters("list");
        case type_id::set: return with_parameters("set");
        case type_id::map: return with_parameters("map");
        case type_id::tuple: return with_parameters("tuple");
        case type_id::vector:
            return fmt::format("vector<{}, {}>", to_string(described.parameters()[0]), described.dimension());
        case type_id::udt:
            if (described.keyspace().empty()) return detail::quote_name(described.name());
            return detail::spell_name(described.keyspace()) + '.' + detail::spell_name(described.name());
        case type_id::custom: return detail::quote_string(described.name());
        default: return std::string{find_native(described.id(), &native_type::id)->name};
    }
}

std::ostream& operator<<(std::ostream& out, const type& described) { return out << to_string(described); }

}  // namespace cql
