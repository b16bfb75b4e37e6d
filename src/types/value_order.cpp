#include <cmath>

#include <cql/decimal.hpp>

#include "types/item_reader.hpp"
#include "types/value_rules.hpp"

namespace cql::detail {
namespace {

/// As Java does it: -0.0 is below 0.0, and every NaN is the one highest value.
template <std::floating_point Float>
std::weak_ordering compare_floating(Float a, Float b) noexcept {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) <=> std::isnan(b);
    if (a < b || a > b) return (a > b) <=> (a < b);
    return std::signbit(b) <=> std::signbit(a);
}

template <class T>
std::weak_ordering compare_as(const type& of, bytes_view a, bytes_view b, const auto& order) {
    return order(codec<T>::decode(a, of), codec<T>::decode(b, of));
}

/// Null comes first, and so does a collection that another starts with.
std::weak_ordering compare_items(const type& of, item_reader a, item_reader b) {
    for (std::size_t i = 0; a.has_next() || b.has_next(); ++i) {
        const std::optional<bytes_view> left = a.next();
        const std::optional<bytes_view> right = b.next();
        const std::weak_ordering order =
            left && right ? compare(item_type(of, i), *left, *right) : left.has_value() <=> right.has_value();
        if (std::is_neq(order)) return order;
    }
    return std::weak_ordering::equivalent;
}

}  // namespace

std::weak_ordering compare(const type& of, bytes_view a, bytes_view b) {
    if (a.empty() || b.empty()) return a.size() <=> b.size();
    switch (of.id()) {
        case type_id::tinyint:
        case type_id::smallint:
        case type_id::int_:
        case type_id::bigint:
        case type_id::counter:
        case type_id::varint:
        case type_id::timestamp: return compare_varints(a, b);
        case type_id::boolean: return compare_as<bool>(of, a, b, std::compare_three_way{});
        case type_id::decimal: return compare_as<decimal>(of, a, b, std::compare_three_way{});
        case type_id::float_: return compare_as<float>(of, a, b, compare_floating<float>);
        case type_id::double_: return compare_as<double>(of, a, b, compare_floating<double>);
        case type_id::uuid: return compare_as<uuid>(of, a, b, uuid_order::compare);
        case type_id::timeuuid: return compare_as<uuid>(of, a, b, timeuuid_order::compare);
        default: return has_items(of) ? compare_items(of, {of, a}, {of, b}) : as_text(a) <=> as_text(b);
    }
}

}  // namespace cql::detail
