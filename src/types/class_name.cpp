#include "types/class_name.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/text.hpp"
#include "types/value_rules.hpp"

namespace cql::detail {
namespace {

constexpr std::string_view package = "org.apache.cassandra.db.marshal.";

struct java_class {
    type_id id;
    std::string_view name;
};

/// Of two for one type, the first is written.
constexpr auto classes = std::to_array<java_class>({
    {type_id::ascii, "AsciiType"},
    {type_id::bigint, "LongType"},
    {type_id::blob, "BytesType"},
    {type_id::boolean, "BooleanType"},
    {type_id::counter, "CounterColumnType"},
    {type_id::date, "SimpleDateType"},
    {type_id::decimal, "DecimalType"},
    {type_id::double_, "DoubleType"},
    {type_id::duration, "DurationType"},
    {type_id::float_, "FloatType"},
    {type_id::inet, "InetAddressType"},
    {type_id::int_, "Int32Type"},
    {type_id::smallint, "ShortType"},
    {type_id::text, "UTF8Type"},
    {type_id::time, "TimeType"},
    {type_id::timestamp, "TimestampType"},
    {type_id::timestamp, "DateType"},
    {type_id::timeuuid, "TimeUUIDType"},
    {type_id::tinyint, "ByteType"},
    {type_id::uuid, "UUIDType"},
    {type_id::varint, "IntegerType"},
    {type_id::list, "ListType"},
    {type_id::set, "SetType"},
    {type_id::map, "MapType"},
    {type_id::tuple, "TupleType"},
    {type_id::udt, "UserType"},
    {type_id::vector, "VectorType"},
});

/// `name(argument, ...)`, without the server's own package.
struct call {
    std::string_view name;
    std::vector<std::string_view> arguments;
};

std::optional<call> split_call(std::string_view text) {
    if (text.starts_with(package)) text.remove_prefix(package.size());
    const std::size_t open = text.find('(');
    call found{.name = trim(text.substr(0, open))};
    if (open == std::string_view::npos) return found;
    for (std::size_t at = open + 1, start = at, level = 0; at < text.size(); ++at) {
        if (text[at] == '(') {
            ++level;
        } else if (level > 0) {
            level -= text[at] == ')' ? 1 : 0;
        } else if (text[at] == ',' || text[at] == ')') {
            found.arguments.push_back(trim(text.substr(start, at - start)));
            start = at + 1;
            if (found.arguments.back().empty()) break;
            if (text[at] == ')') return start == text.size() ? std::optional{found} : std::nullopt;
        }
    }
    return std::nullopt;
}

/// The call inside those that change nothing of a value's bytes. The server writes at most two around a type.
std::optional<call> unwrapped_call(std::string_view text) {
    std::optional<call> found = split_call(text);
    for (const std::string_view wrapper : {"ReversedType", "FrozenType"}) {
        if (found && found->name == wrapper && found->arguments.size() == 1)
            found = split_call(found->arguments[0]);
    }
    return found;
}

std::optional<type> user_type(std::span<const std::string_view> arguments, int depth) {
    const std::optional<blob> name = arguments.size() < 2 ? std::nullopt : from_hex(arguments[1]);
    if (!name) return std::nullopt;
    std::vector<std::string> field_names;
    std::vector<type> field_types;
    for (const std::string_view field : arguments.subspan(2)) {
        const std::size_t colon = field.find(':');
        const std::optional<blob> field_name = from_hex(trim(field.substr(0, colon)));
        if (colon == std::string_view::npos || !field_name) return std::nullopt;
        field_names.emplace_back(as_text(*field_name));
        field_types.push_back(type_of_class(field.substr(colon + 1), depth + 1));
    }
    return type::udt(std::string{arguments[0]}, std::string{as_text(*name)}, std::move(field_names),
                     std::move(field_types));
}

std::optional<type> known_type(const call& found, int depth) {
    const auto known = std::ranges::find(classes, found.name, &java_class::name);
    const std::size_t count = found.arguments.size();
    if (known == classes.end() || (count > 0 && depth >= type::max_depth)) return std::nullopt;

    const auto argument = [&](std::size_t index) { return type_of_class(found.arguments[index], depth + 1); };
    switch (known->id) {
        case type_id::list: return count == 1 ? std::optional{type::list(argument(0))} : std::nullopt;
        case type_id::set: return count == 1 ? std::optional{type::set(argument(0))} : std::nullopt;
        case type_id::map:
            return count == 2 ? std::optional{type::map(argument(0), argument(1))} : std::nullopt;
        case type_id::udt: return user_type(found.arguments, depth);
        case type_id::tuple: {
            std::vector<type> elements;
            while (elements.size() < count) elements.push_back(argument(elements.size()));
            return count > 0 ? std::optional{type::tuple(std::move(elements))} : std::nullopt;
        }
        case type_id::vector: {
            const int dimension =
                count == 2 ? parse_integer<std::int32_t>(found.arguments[1]).value_or(0) : 0;
            return dimension > 0 ? std::optional{type::vector(argument(0), dimension)} : std::nullopt;
        }
        default: return count == 0 ? std::optional<type>{known->id} : std::nullopt;
    }
}

std::string class_of(type_id id) {
    return fmt::format("{}{}", package, std::ranges::find(classes, id, &java_class::id)->name);
}

/// Inside another type, one that could otherwise be changed in parts is frozen.
std::string nested_name_of(const type& described) {
    const bool has_cells = is_collection(described) || described.id() == type_id::udt;
    const std::string name = class_name_of(described);
    return has_cells ? fmt::format("{}FrozenType({})", package, name) : name;
}

}  // namespace

type type_of_class(std::string_view name, int depth) {
    name = trim(name);
    const std::optional<call> found = unwrapped_call(name);
    std::optional<type> known = found ? known_type(*found, depth) : std::nullopt;
    return known && known->id() != type_id::custom ? *std::move(known) : type::custom(std::string{name});
}

std::string class_name_of(const type& described) {
    const type_id id = described.id();
    if (id == type_id::custom) return std::string{described.name()};

    std::string arguments;
    if (id == type_id::udt)
        arguments = fmt::format("{},{}", described.keyspace(), to_hex(as_bytes(described.name())));
    for (std::size_t i = 0; i < described.parameters().size(); ++i) {
        if (!arguments.empty()) arguments += ',';
        if (id == type_id::udt) arguments += to_hex(as_bytes(described.field_names()[i])) + ':';
        arguments += nested_name_of(described.parameters()[i]);
    }
    if (id == type_id::vector) arguments += fmt::format(" , {}", described.dimension());
    return arguments.empty() ? class_of(id) : fmt::format("{}({})", class_of(id), arguments);
}

}  // namespace cql::detail
