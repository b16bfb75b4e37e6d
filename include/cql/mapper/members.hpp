#pragma once

#include <algorithm>
#include <optional>
#include <variant>
#include <vector>

#include <cql/mapper/counter.hpp>
#include <cql/row.hpp>

/// What the mapper learns from a struct's members: their names and CQL types.
namespace cql::detail {

/// Has the name of its user type, or the value of its discriminator.
template <class T>
concept has_cql_name = described<T> && std::convertible_to<decltype(T::cql_name), std::string_view>;

/// The structs that a row can be.
template <class Row>
struct alternatives {
    using type = std::variant<Row>;
};
template <class... Structs>
struct alternatives<std::variant<Structs...>> {
    using type = std::variant<Structs...>;
};
template <class Row>
using alternatives_of = typename alternatives<Row>::type;

template <class Row>
concept polymorphic_row = std::same_as<Row, alternatives_of<Row>>;

template <class Struct, class Variant>
constexpr bool is_alternative = false;
template <class Struct, class... Structs>
constexpr bool is_alternative<Struct, std::variant<Structs...>> = one_of<Struct, Structs...>;

template <class Struct>
constexpr std::string_view discriminator_of{};
template <has_cql_name Struct>
constexpr std::string_view discriminator_of<Struct> = Struct::cql_name;

template <class Value, class Owner>
Value pointee(Value Owner::*);
template <auto Member>
using member_type = decltype(pointee(Member));

template <auto>
struct constant {};

/// Empty if `Member` is not among them.
template <auto Member, template <class...> class List, class... Descriptors>
consteval std::string_view name_among(List<Descriptors...>) {
    std::string_view found;
    ((found = std::same_as<constant<Descriptors::pointer>, constant<Member>> ? Descriptors::name : found),
     ...);
    return found;
}

template <auto Member, class... Structs>
consteval std::string_view name_in(std::type_identity<std::variant<Structs...>>) {
    if constexpr ((described<Structs> && ...)) {
        return std::max({name_among<Member>(descriptors_of<Structs>{})...});
    }
    return "the model reports what is not described";
}

/// Empty if it is no member. `check_member` reports that, and other checks let an empty name pass.
template <class Row, auto Member>
consteval std::string_view member_name() {
    return name_in<Member>(std::type_identity<alternatives_of<Row>>{});
}

template <class Row, auto Member>
constexpr void check_member() noexcept {
    if constexpr (!std::is_null_pointer_v<decltype(Member)>) {
        static_assert(!member_name<Row, Member>().empty(),
                      "cqlpp: this is not a member of the model's struct, or BOOST_DESCRIBE_STRUCT omits it");
    }
}

template <class T>
struct unwrap {
    using type = T;
};
template <optional_like T>
struct unwrap<T> : unwrap<std::remove_cvref_t<decltype(*std::declval<const T&>())>> {};
template <class T>
using unwrapped = typename unwrap<T>::type;

template <class Types>
constexpr bool has_counter = false;
template <class... Types>
constexpr bool has_counter<std::tuple<Types...>> = one_of<cql::counter, unwrapped<Types>...>;

/// The first type without parameters that `accepts` takes, in the order of preference.
[[nodiscard]] std::optional<type> preferred_scalar(bool (*accepts)(const type&));
/// The narrowest type that holds every such integer.
[[nodiscard]] type integer_type(std::size_t size, bool is_signed);

/// The CQL type that a `T` is stored as unless the model says otherwise, if there is an obvious one.
template <class T>
std::optional<type> default_type();

template <class... Parts>
std::optional<std::vector<type>> default_types(std::type_identity<std::tuple<Parts...>> = {}) {
    std::vector<type> found;
    for (const std::optional<type>& each : {default_type<Parts>()...}) {
        if (!each) return std::nullopt;
        found.push_back(*each);
    }
    return found;
}

template <class T>
std::optional<type> default_type_of_fields() {
    const auto fields = default_types(std::type_identity<typename codec<T>::field_types>{});
    if (!fields) return std::nullopt;
    if constexpr (has_cql_name<T>) {
        constexpr auto& names = described_members<T>::names;
        return type::udt("", std::string{T::cql_name}, {names.begin(), names.end()}, *fields);
    }
    return described<T> ? std::nullopt : std::optional{type::tuple(*fields)};
}

template <class Range>
std::optional<type> default_type_of_range() {
    const std::optional<type> element = default_type<element_of<Range>>();
    if (!element) return std::nullopt;
    if constexpr (mapping<Range>) {
        return type::map(element->parameters()[0], element->parameters()[1]);
    } else if constexpr (fixed_size<Range>) {
        return type::vector(*element, std::tuple_size_v<Range>);
    } else {
        return keyed<Range> ? type::set(*element) : type::list(*element);
    }
}

template <class T>
std::optional<type> default_type() {
    using plain = unwrapped<T>;
    if constexpr (std::same_as<plain, value> || !has_codec<plain>) {
        return std::nullopt;
    } else if constexpr (number<plain>) {
        return integer_type(sizeof(plain), std::is_signed_v<plain>);
    } else if constexpr (made_of_fields<plain>) {
        return default_type_of_fields<plain>();
    } else if constexpr (range_of_values<plain>) {
        // Its codec may be the user's own.
        const std::optional<type> usual = default_type_of_range<plain>();
        return usual && codec<plain>::accepts(*usual) ? usual : preferred_scalar(&codec<plain>::accepts);
    } else {
        return preferred_scalar(&codec<plain>::accepts);
    }
}

}  // namespace cql::detail
