#include "types/scalar_literal.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <memory>

#include <fmt/format.h>

#include <cql/date.hpp>
#include <cql/decimal.hpp>
#include <cql/duration.hpp>

#include "base/text.hpp"
#include "types/calendar.hpp"
#include "types/value_rules.hpp"

namespace cql::detail {
namespace {

std::optional<scalar_literal::kind> literal_kind_of(const lexeme& word) noexcept {
    switch (word.is) {
        case lexeme::kind::integer: return scalar_literal::kind::integer;
        case lexeme::kind::decimal: return scalar_literal::kind::decimal;
        case lexeme::kind::duration: return scalar_literal::kind::duration;
        case lexeme::kind::string: return scalar_literal::kind::string;
        case lexeme::kind::hex: return scalar_literal::kind::hex;
        case lexeme::kind::uuid: return scalar_literal::kind::uuid;
        default: break;
    }
    if (word.matches("true") || word.matches("false")) return scalar_literal::kind::boolean;
    if (word.matches("nan") || word.matches("infinity")) return scalar_literal::kind::decimal;
    if (word.text.starts_with('P') && duration::parse(word.text)) return scalar_literal::kind::duration;
    return std::nullopt;
}

/// The nearest number of the type; as in Java, that may be zero or infinity.
template <std::floating_point Float>
std::optional<Float> parse_floating(std::string_view text) {
    const char* const last = std::to_address(text.end());
    Float number = 0;
    const auto [end, problem] = std::from_chars(std::to_address(text.begin()), last, number);
    if (end != last) return std::nullopt;
    if (problem == std::errc{})
        return text.ends_with("nan") ? std::numeric_limits<Float>::quiet_NaN() : number;

    const std::optional<decimal> exact = decimal::parse(text);
    if (!exact) return std::nullopt;
    if (*exact > decimal{1} || *exact < decimal{-1}) number = std::numeric_limits<Float>::infinity();
    return text.starts_with('-') ? -number : number;
}

/// Java takes an IPv4 address that is mapped into IPv6 for the IPv4 address itself.
std::optional<inet> parse_address(std::string_view text) {
    constexpr std::string_view mapped{"\0\0\0\0\0\0\0\0\0\0\xFF\xFF", 12};
    const std::optional<inet> address = inet::parse(text);
    if (!address || !as_text(address->bytes()).starts_with(mapped)) return address;
    return inet::from_bytes(address->bytes().last<4>());
}

std::optional<time_of_day> parse_time(std::string_view text) noexcept {
    const auto count = parse_integer<std::int64_t>(text);
    return count ? time_of_day{std::chrono::nanoseconds{*count}} : time_of_day::parse(text);
}

/// Empty if `text` is not a value of the type.
std::optional<blob> convert(std::string_view text, const type& as) {
    const auto encoded = [&]<class T>(const std::optional<T>& parsed) -> std::optional<blob> {
        if (!parsed) return std::nullopt;
        byte_buffer out;
        codec<T>::encode(*parsed, as, out);
        return to_blob(out.view());
    };
    const auto number = parse_integer<std::int64_t>(text);
    if (text.empty()) return blob{};
    switch (as.id()) {
        case type_id::ascii:
        case type_id::text: return to_blob(as_bytes(text));
        case type_id::blob:
        case type_id::custom: return from_hex(text.substr(2));
        case type_id::boolean: return encoded(std::optional{equals_ignoring_case(text, "true")});
        case type_id::float_: return encoded(parse_floating<float>(text));
        case type_id::double_: return encoded(parse_floating<double>(text));
        case type_id::varint: return encoded(varint::parse(text));
        case type_id::decimal: return encoded(decimal::parse(text));
        case type_id::uuid:
        case type_id::timeuuid: return encoded(uuid::parse(text));
        case type_id::inet: return encoded(parse_address(text));
        case type_id::duration: return encoded(duration::parse(text));
        case type_id::time: return encoded(parse_time(text));
        case type_id::timestamp: return number ? encoded(number) : encoded(parse_timestamp(text));
        case type_id::date:
            if (!number) return encoded(date::parse(text));
            return encoded(std::optional{date{
                static_cast<std::int32_t>(checked_cast<std::uint32_t>(*number) - codec<date>::day_of_1970)}});
        default: return encoded(number);
    }
}

}  // namespace

std::optional<scalar_literal> scalar_literal::of(const lexeme& word, bool negative) {
    const std::optional<scalar_literal::kind> is = literal_kind_of(word);
    if (!is || (negative && is != scalar_literal::kind::integer && is != scalar_literal::kind::decimal &&
                is != scalar_literal::kind::duration))
        return std::nullopt;
    std::string text(negative ? 1 : 0, '-');
    text += is == scalar_literal::kind::duration ? std::string{word.text} : word.value();
    return scalar_literal{*is, std::move(text)};
}

bool scalar_literal::suits(const type& as) const noexcept {
    switch (as.id()) {
        case type_id::ascii:
        case type_id::text:
        case type_id::inet: return is == scalar_literal::kind::string;
        case type_id::tinyint:
        case type_id::smallint:
        case type_id::int_:
        case type_id::bigint:
        case type_id::counter:
        case type_id::varint: return is == scalar_literal::kind::integer;
        case type_id::float_:
        case type_id::double_:
        case type_id::decimal:
            return is == scalar_literal::kind::integer || is == scalar_literal::kind::decimal;
        case type_id::date:
        case type_id::time:
        case type_id::timestamp:
            return is == scalar_literal::kind::integer || is == scalar_literal::kind::string;
        case type_id::duration: return is == scalar_literal::kind::duration;
        case type_id::uuid:
        case type_id::timeuuid: return is == scalar_literal::kind::uuid;
        case type_id::boolean: return is == scalar_literal::kind::boolean;
        case type_id::blob:
        case type_id::custom: return is == scalar_literal::kind::hex;
        default: return false;
    }
}

blob scalar_literal::encode(const type& as) const {
    static constexpr auto names = std::to_array<std::string_view>(
        {"a boolean", "an integer", "a fraction", "a string", "a blob", "a UUID", "a duration"});
    if (!suits(as)) {
        throw error{errc::type_mismatch, fmt::format("{} is no literal of type {}",
                                                     names.at(static_cast<std::size_t>(is)), to_string(as))};
    }
    const std::optional<blob> bytes = convert(text, as);
    if (!bytes)
        throw error{errc::bad_value,
                    fmt::format("it is malformed or out of range for type {}", to_string(as))};
    return validated(as, *bytes);
}

}  // namespace cql::detail
