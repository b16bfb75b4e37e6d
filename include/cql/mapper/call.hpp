#pragma once

#include <algorithm>

#include <cql/detail/footprint.hpp>
#include <cql/mapper/clauses.hpp>

/// One call of a mapper at compile time: its checks, its shape, and its values in the order of their markers.
namespace cql::detail {

enum class verb : std::uint8_t { select, insert, update, remove };

struct clause_shape {
    clause_kind kind;
    comparison sign;
    std::string_view member;  ///< Empty if it is about none.
};

/// All that decides a call's CQL. It has static storage, and is known by its address.
struct call_shape {
    detail::verb verb;
    std::span<const clause_shape> clauses;
    std::span<const std::string_view> inserted_members{};
    std::string_view inserted_name{};  ///< For the discriminator.
};

template <class Argument>
using clause_for = decltype(as_clause(std::declval<const Argument&>()));

template <class Model, class... Clauses>
struct call_traits {
    using enum clause_kind;

    template <class Clause>
    static consteval clause_shape shape_of() {
        if constexpr (std::is_null_pointer_v<decltype(Clause::member)>) {
            return {Clause::kind, Clause::sign, {}};
        } else {
            return {Clause::kind, Clause::sign, member_name<typename Model::row_type, Clause::member>()};
        }
    }
    static constexpr std::array<clause_shape, sizeof...(Clauses)> clauses{shape_of<Clauses>()...};

    template <clause_kind... Kinds>
    static constexpr std::size_t count =
        (std::size_t{0} + ... + std::ranges::count(clauses, Kinds, &clause_shape::kind));

    /// Every call takes a consistency level.
    template <clause_kind... Kinds>
    static constexpr bool has_only = count<consistency, Kinds...> == sizeof...(Clauses);
    static constexpr std::size_t changes = count<set, set_element, add, subtract, prepend>;
    static constexpr bool has_whole_key = count<key> == Model::key_names.size();
    static constexpr bool has_partition = count<key> >= Model::partition_size;

    static consteval bool has_suitable_key() { return keys_suit(std::index_sequence_for<Clauses...>{}); }

    /// What holds for every call.
    static constexpr void check() noexcept {
        (check_member<typename Model::row_type, Clauses::member>(), ...);
        static_assert(has_suitable_key(),
                      "cqlpp: the values of the key come first, in the model's order and of its types");
        static_assert(members_suit(),
                      "cqlpp: a bare comparison needs a clustering column, and a change or cql::only_if a "
                      "column outside the key");
        static_assert(count<ttl> <= 1 && count<limit> <= 1 && count<reversed> <= 1,
                      "cqlpp: give cql::ttl, cql::limit and cql::reversed at most once");
        static_assert(count<if_exists> == 0 || count<condition> == 0,
                      "cqlpp: a write can have cql::if_exists or cql::only_if, but not both");
    }

private:
    template <std::size_t Index, class Clause>
    static consteval bool key_suits() {
        if constexpr (Clause::kind != key) {
            return true;
        } else if constexpr (Index >= count<key> || Index >= Model::key_names.size()) {
            return false;
        } else {
            return suits<std::remove_cvref_t<std::tuple_element_t<0, decltype(Clause::values)>>,
                         std::tuple_element_t<Index, typename Model::key_types>>;
        }
    }
    template <std::size_t... Index>
    static consteval bool keys_suit(std::index_sequence<Index...>) {
        return (key_suits<Index, Clauses>() && ...);
    }
    static consteval bool members_suit() {
        for (const clause_shape& each : clauses) {
            if (each.member.empty()) continue;
            if (each.kind == range ? !Model::is_clustering(each.member) : Model::is_key(each.member))
                return false;
        }
        return true;
    }
};

/// References to the values of those `clauses` that are of these kinds.
template <clause_kind... Kinds>
auto values_of(const auto&... clauses) noexcept {
    [[maybe_unused]] const auto of_one = []<class Clause>(const Clause& given) {
        if constexpr (((Clause::kind == Kinds) || ...)) {
            return std::apply([](const auto&... values) { return std::tie(values...); }, given.values);
        } else {
            return std::tuple{};
        }
    };
    return std::tuple_cat(of_one(clauses)...);
}

/// A member of an inserted row, which is unset if `value` is null.
template <class T>
struct unless_absent {
    const T* value;
};

/// Whether binding `member` would only write a tombstone.
template <class T>
bool is_absent(const T& member, [[maybe_unused]] bool is_multi_cell) {
    if constexpr (optional_like<T>) {
        if (member.has_value()) return is_absent(*member, is_multi_cell);
    } else if constexpr (range_of_values<T>) {
        if (is_multi_cell && std::begin(member) == std::end(member)) return true;
    }
    return binds_null(member);
}

template <bool WritesNulls, class T>
auto inserted_value(const T& member, const std::vector<bool>& multi_cell, std::size_t index) {
    if constexpr (!WritesNulls && (range_of_values<T> || requires { codec<T>::is_null(member); })) {
        return std::tuple{unless_absent<T>{is_absent(member, multi_cell[index]) ? nullptr : &member}};
    } else {
        return std::tie(member);
    }
}

/// The members of `row`, under the rule for nulls.
template <bool WritesNulls, class Struct>
auto inserted_values(const Struct& row, const std::vector<bool>& multi_cell) {
    const auto members = described_members<Struct>::tie(row);
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        return std::tuple_cat(inserted_value<WritesNulls>(std::get<Index>(members), multi_cell, Index)...);
    }(std::make_index_sequence<described_members<Struct>::size>{});
}

/// What outlasts the call, for a statement that is not prepared yet.
template <class T>
const T& lasting(const T& value) noexcept {
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): the statement copies it at once
}
template <class T>
maybe_unset<T> lasting(const unless_absent<T>& member) {
    return member.value ? maybe_unset<T>{*member.value} : maybe_unset<T>{};
}

}  // namespace cql::detail

template <class T>
struct cql::codec<cql::detail::unless_absent<T>> {
    using member = detail::unless_absent<T>;
    static constexpr bool borrows = true;
    static std::string name() { return codec<T>::name(); }
    static bool accepts(const type& as) { return codec<T>::accepts(as); }
    static std::size_t footprint(member given) noexcept {
        return given.value ? detail::footprint(*given.value) : 0;
    }
    static bool is_unset(member given) { return !given.value || detail::binds_unset(*given.value); }
    static void encode(member given, const type& as, byte_writer& out) {
        codec<T>::encode(*given.value, as, out);
    }
};
