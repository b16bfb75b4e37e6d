#pragma once

#include <chrono>
#include <set>
#include <tuple>

#include <cql/builder/names.hpp>
#include <cql/consistency.hpp>
#include <cql/mapper/members.hpp>

/// The arguments of a mapper's calls, behind the key. They only refer to their values, so use them directly
/// as arguments. All but the values is in their types, so that a call finds its statement without writing
/// CQL.
namespace cql {
namespace detail {

enum class clause_kind : std::uint8_t {
    key,
    range,
    condition,
    set,
    set_element,
    add,
    subtract,
    prepend,
    ttl,
    limit,
    reversed,
    if_exists,
    if_not_exists,
    write_nulls,
    consistency
};

enum class comparison : std::uint8_t { equal, unequal, less, at_most, greater, at_least, in };

template <clause_kind Kind, auto Member = nullptr, comparison Sign = comparison::equal, class... Values>
struct [[nodiscard]] clause {
    static constexpr clause_kind kind = Kind;
    static constexpr auto member = Member;
    static constexpr comparison sign = Sign;

    std::tuple<Values...> values;
};

template <clause_kind Kind, class Value>
using plain_clause = clause<Kind, nullptr, comparison::equal, Value>;

/// Any argument of a call as a clause. What is nothing else is a part of the key.
template <class T>
plain_clause<clause_kind::key, const T&> as_clause(const T& key_part) noexcept {
    return {{key_part}};
}
template <clause_kind Kind, auto Member, comparison Sign, class... Values>
auto as_clause(const clause<Kind, Member, Sign, Values...>& given) noexcept {
    return given;
}
inline clause<clause_kind::if_exists> as_clause(if_exists_t) noexcept { return {}; }
inline clause<clause_kind::if_not_exists> as_clause(if_not_exists_t) noexcept { return {}; }
inline plain_clause<clause_kind::consistency, consistency> as_clause(consistency level) noexcept {
    return {{level}};
}

/// Whether a `Value` can stand for a `Member`. Its codec has the last word, when it is bound.
template <class Value, class Member>
constexpr bool suits =
    (std::constructible_from<Member, const Value&> && !std::is_null_pointer_v<Value> &&
     (nullable<Member> || !optional_like<Value>)) ||
    std::same_as<Value, unset_t> || (range_of_values<Value> && range_of_values<unwrapped<Member>>) ||
    (std::same_as<Value, std::nullopt_t> && nullable<Member>) ||
    (std::same_as<Value, bytes_view> && std::same_as<unwrapped<Member>, blob>);
template <class Value, class Member>
constexpr bool suits<maybe_unset<Value>, Member> = suits<Value, Member>;

/// What `-=` takes.
template <class T>
struct removal {
    using type = T;
};
template <mapping Map>
struct removal<Map> {
    using type = std::set<typename Map::key_type>;
};

// NOLINTBEGIN(misc-unconventional-assign-operator): they describe a change, and make none

template <auto Member, class Key>
struct element_ref {
    const Key& key;

    /// `std::nullopt` removes the element.
    template <class Value>
    auto operator=(const Value& given) const noexcept {
        return clause<clause_kind::set_element, Member, comparison::equal, const Key&, const Value&>{
            {key, given}};
    }
};

/// A braced list is taken for a value of the member's type.
template <auto Member>
class member_ref {
    using own = member_type<Member>;
    using plain = unwrapped<own>;
    static constexpr bool is_counter = std::same_as<plain, cql::counter>;
    static constexpr bool is_collection = range_of_values<plain> && !fixed_size<plain>;

    template <clause_kind Kind, class Value>
    static clause<Kind, Member, comparison::equal, const Value&> change(const Value& by) noexcept {
        static_assert(Kind == clause_kind::set || Kind == clause_kind::prepend || is_counter || is_collection,
                      "cqlpp: only a cql::counter or a collection can be changed without a read");
        return {{by}};
    }
    template <comparison Sign, class Value>
    static clause<clause_kind::range, Member, Sign, const Value&> compare(const Value& with) noexcept {
        static_assert(Sign == comparison::in || std::same_as<Value, std::nullopt_t> || suits<Value, own>,
                      "cqlpp: this value does not suit the member that it is compared with");
        return {{with}};
    }

public:
    /// An empty optional or collection deletes the value, and `cql::unset` leaves it.
    template <class Value = own>
    auto operator=(const Value& given) const noexcept {
        static_assert(!is_counter, "cqlpp: a counter cannot be set; use += or -=");
        static_assert(is_counter || suits<Value, own>,
                      "cqlpp: this value does not suit the member; only a std::optional can be set to null");
        return change<clause_kind::set>(given);
    }
    /// Adds to a counter, a set, a map or the end of a list.
    template <class Value = plain>
    auto operator+=(const Value& more) const noexcept {
        return change<clause_kind::add>(more);
    }
    /// Takes from a counter, items from a set or list, or a set of keys from a map.
    template <class Value = typename removal<plain>::type>
    auto operator-=(const Value& less) const noexcept {
        return change<clause_kind::subtract>(less);
    }
    template <class Value = plain>
    auto prepend(const Value& items) const noexcept {
        static_assert(is_collection && !keyed<plain>, "cqlpp: only a list can be prepended to");
        return change<clause_kind::prepend>(items);
    }
    /// An entry of a map or an item of a list, to assign to.
    template <class Key>
    element_ref<Member, Key> operator[](const Key& key) const noexcept {
        static_assert(is_collection && (mapping<plain> || !keyed<plain>),
                      "cqlpp: only a map or a list has elements to set");
        return {key};
    }

    auto operator==(const auto& other) const noexcept { return compare<comparison::equal>(other); }
    auto operator!=(const auto& other) const noexcept { return compare<comparison::unequal>(other); }
    auto operator<(const auto& other) const noexcept { return compare<comparison::less>(other); }
    auto operator<=(const auto& other) const noexcept { return compare<comparison::at_most>(other); }
    auto operator>(const auto& other) const noexcept { return compare<comparison::greater>(other); }
    auto operator>=(const auto& other) const noexcept { return compare<comparison::at_least>(other); }
    template <class Value = std::vector<own>>
    auto in(const Value& choices) const noexcept {
        return compare<comparison::in>(choices);
    }
};

// NOLINTEND(misc-unconventional-assign-operator)

}  // namespace detail

/// A member's column, to change or compare: `field<&user::age> = 37`, `field<&event::at> >= since`.
template <auto Member>
inline constexpr detail::member_ref<Member> field{};

/// Makes a write conditional on a comparison: see `result::applied`. Several must all hold.
template <auto Member, detail::comparison Sign, class Value>
auto only_if(const detail::clause<detail::clause_kind::range, Member, Sign, Value>& test) noexcept {
    return detail::clause<detail::clause_kind::condition, Member, Sign, Value>{test.values};
}

/// How long the written values live. Zero is for ever.
inline auto ttl(std::chrono::seconds span) noexcept {
    return detail::plain_clause<detail::clause_kind::ttl, std::int64_t>{{span.count()}};
}

inline auto limit(std::int64_t rows) noexcept {
    return detail::plain_clause<detail::clause_kind::limit, std::int64_t>{{rows}};
}

/// Against the clustering order.
inline constexpr detail::clause<detail::clause_kind::reversed> reversed{};

/// Has `insert` delete the columns that the row has no value for, instead of leaving them alone.
inline constexpr detail::clause<detail::clause_kind::write_nulls> write_nulls{};

}  // namespace cql
