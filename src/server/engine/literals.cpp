#include "server/engine/literals.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>

#include <cql/inet.hpp>

#include "base/text.hpp"
#include "server/engine/timestamp_text.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using kind = ast::term::kind;

std::string_view name_of(kind is) {
    static constexpr auto names = std::to_array<std::string_view>(
        {"NULL", "BOOLEAN", "INTEGER", "FLOAT", "STRING", "HEX", "UUID", "DURATION"});
    return names.at(static_cast<std::size_t>(is));
}

bool fits(kind is, type_id id) noexcept {
    switch (id) {
        case type_id::ascii:
        case type_id::text:
        case type_id::inet: return is == kind::string;
        case type_id::tinyint:
        case type_id::smallint:
        case type_id::int_:
        case type_id::bigint: return is == kind::integer;
        case type_id::float_:
        case type_id::double_: return is == kind::integer || is == kind::decimal;
        case type_id::timestamp: return is == kind::integer || is == kind::string;
        case type_id::uuid:
        case type_id::timeuuid: return is == kind::uuid;
        case type_id::boolean: return is == kind::boolean;
        case type_id::blob: return is == kind::hex;
        default: return false;
    }
}

template <std::integral T>
value integer(std::optional<T> number) {
    return number ? value{encode_integer(*number)} : std::nullopt;
}

/// The nearest number of the type; as in Java, that may be zero or infinity.
template <std::floating_point Float, std::integral Bits>
blob floating(std::string_view text) {
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative ? 1 : 0);
    Float number = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), number).ec ==
        std::errc::result_out_of_range) {
        const std::size_t exponent = text.find_first_of("eE");
        const bool tiny =
            exponent == std::string_view::npos ? text.starts_with("0.") : text[exponent + 1] == '-';
        if (!tiny) number = std::numeric_limits<Float>::infinity();
    }
    return encode_integer(std::bit_cast<Bits>(negative && text != "nan" ? -number : number));
}

value hex(std::string_view digits) {
    if (digits.size() % 2 != 0) return std::nullopt;
    blob bytes;
    for (; !digits.empty(); digits.remove_prefix(2)) {
        bytes.push_back(std::byte{detail::parse_integer<std::uint8_t>(digits.substr(0, 2), 16).value()});
    }
    return bytes;
}

/// Empty if `text`, which is of a kind that fits, is not a value of the type.
value convert(std::string_view text, type_id id) {
    using detail::parse_integer;
    if (text.empty()) return blob{};
    switch (id) {
        case type_id::tinyint: return integer(parse_integer<std::int8_t>(text));
        case type_id::smallint: return integer(parse_integer<std::int16_t>(text));
        case type_id::int_: return integer(parse_integer<std::int32_t>(text));
        case type_id::bigint: return integer(parse_integer<std::int64_t>(text));
        case type_id::timestamp: return integer(parse_timestamp(text));
        case type_id::float_: return floating<float, std::uint32_t>(text);
        case type_id::double_: return floating<double, std::uint64_t>(text);
        case type_id::boolean: return encode_boolean(text == "true");
        case type_id::blob: return hex(text.substr(2));
        case type_id::uuid:
        case type_id::timeuuid: return encode_uuid(uuid::parse(text).value());
        case type_id::inet: {
            const std::optional<inet> address = inet::parse(text);
            return address ? value{detail::to_blob(address->bytes())} : std::nullopt;
        }
        default: return encode_text(text);
    }
}

blob encode_constant(const ast::term& constant, const type& of, std::string_view receiver) {
    if (!fits(constant.is, of.id())) {
        reject_invalid(R"(Invalid {} constant ({}) for "{}" of type {})", name_of(constant.is), constant.text,
                       receiver, to_string(of));
    }
    const value bytes = convert(constant.text, of.id());
    if (!bytes) reject_invalid("Unable to make {} from '{}'", to_string(of), constant.text);
    return validated(of, *bytes);
}

blob encode_items(const ast::term& literal, const type& of, std::string_view receiver) {
    const type_id written_as = literal.is == kind::list  ? type_id::list
                               : literal.is == kind::map ? type_id::map
                                                         : type_id::set;
    const bool is_empty_map = literal.is == kind::set && literal.items.empty() && of.id() == type_id::map;
    if (written_as != of.id() && !is_empty_map) {
        reject_invalid("Invalid collection literal for {} of type {}", receiver, to_string(of));
    }
    std::vector<blob> items;
    for (const ast::term& item : literal.items) {
        if (item.is == kind::marker) {
            reject_invalid("bind variables are not supported inside collection literals");
        }
        if (item.is == kind::null) reject_invalid("null is not supported inside collections");
        items.push_back(encode_literal(item, item_type(of, items.size()), receiver).value());
    }
    return encode_collection(of, items);
}

}  // namespace

value encode_literal(const ast::term& literal, const type& of, std::string_view receiver) {
    switch (literal.is) {
        case kind::null: return std::nullopt;
        case kind::list:
        case kind::set:
        case kind::map: return encode_items(literal, of, receiver);
        default: return encode_constant(literal, of, receiver);
    }
}

}  // namespace cql::server
