#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <cql/date.hpp>
#include <cql/decimal.hpp>
#include <cql/duration.hpp>

#include "base/text.hpp"
#include "types/calendar.hpp"
#include "types/lexer.hpp"
#include "types/literal.hpp"
#include "types/value_rules.hpp"

namespace cql::detail {
namespace {

std::string spell_floating(std::floating_point auto number) {
    if (std::isnan(number)) return "NaN";
    if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
    const std::string shortest = fmt::format("{}", number);
    return shortest.find_first_of(".e") == std::string::npos ? shortest + ".0" : shortest;
}

/// Throws if the bytes are no ordinary value of the type.
std::string spell_plainly(const type& of, bytes_view bytes) {
    const auto as = [&]<class T>(const T&) { return codec<T>::decode(bytes, of); };
    switch (of.id()) {
        case type_id::ascii:
        case type_id::text: return quote_string(as_text(bytes));
        case type_id::boolean: return as(bool{}) ? "true" : "false";
        case type_id::float_: return spell_floating(as(float{}));
        case type_id::double_: return spell_floating(as(double{}));
        case type_id::varint: return to_string(as(varint{}));
        case type_id::decimal: return to_string(as(decimal{}));
        case type_id::uuid:
        case type_id::timeuuid: return to_string(as(uuid{}));
        case type_id::inet: return quote_string(to_string(as(inet{})));
        case type_id::duration: return to_string(as(duration{}));
        case type_id::date: return quote_string(to_string(as(date{})));
        case type_id::time: return quote_string(to_string(as(time_of_day{})));
        case type_id::timestamp:
            if (const auto text = spell_timestamp(as(timestamp{}))) return quote_string(*text);
            [[fallthrough]];
        default: return std::to_string(as(std::int64_t{}));
    }
}

/// Cassandra 5.0 cannot parse such a fraction, not even for a `decimal`.
bool overflows_double(std::string_view number) {
    return std::isinf(codec<double>::decode(*parse_literal(type_id::double_, number), type_id::double_));
}

/// Empty if the plain literal would be read as other bytes, or there is none. So it is for an empty number, a
/// NaN with a payload, an IPv4 address mapped into IPv6, and a number of too many digits.
std::optional<std::string> spell_exactly(const type& of, bytes_view bytes) try {
    const bool is_big_number = of.id() == type_id::varint || of.id() == type_id::decimal;
    if (is_big_number && bytes.size() > varint::max_digits / 2) return std::nullopt;
    std::string plain = spell_plainly(of, bytes);
    if (of.id() == type_id::decimal && overflows_double(plain)) return std::nullopt;
    if (!std::ranges::equal(*parse_literal(of, plain), bytes)) return std::nullopt;
    return plain;
} catch (const error&) {
    return std::nullopt;
}

std::string spell_scalar(const type& of, bytes_view bytes) {
    if (of.id() == type_id::blob || of.id() == type_id::custom) return "0x" + to_hex(bytes);
    if (std::optional<std::string> exact = spell_exactly(of, bytes)) return *std::move(exact);
    std::string name = to_string(of);
    name[0] = static_cast<char>(name[0] - 'a' + 'A');
    return fmt::format("blobAs{}(0x{})", name, to_hex(bytes));
}

}  // namespace

std::string spell_literal(const type& of, std::optional<bytes_view> bytes) {
    if (!bytes) return "null";
    if (!has_items(of)) return spell_scalar(of, *bytes);

    const auto [open, close] = brackets_of(of);
    std::string text{open};
    for (std::size_t i = 0; const std::optional<bytes_view> item : split_items(of, *bytes)) {
        if (i > 0) text += of.id() == type_id::map && i % 2 == 1 ? ": " : ", ";
        if (of.id() == type_id::udt) text += spell_name(of.field_names()[i]) + ": ";
        text += spell_literal(item_type(of, i++), item);
    }
    return text.append(close);
}

}  // namespace cql::detail
