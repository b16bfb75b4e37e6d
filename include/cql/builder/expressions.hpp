#pragma once

#include <chrono>
#include <string_view>
#include <vector>

#include <cql/builder/fragment.hpp>
#include <cql/builder/names.hpp>
#include <cql/token.hpp>

namespace cql {

/// Stands for a value that is given later, to `bind`.
inline constexpr struct marker_t {
    detail::value_kinds may_be = detail::any_kind;
} marker;

class operand;

/// A value of any type with a codec, which is copied and later bound; a token; `cql::marker`; or an operand.
/// Text is a value here, and never a name.
class term {
public:
    template <class T>
    term(const T& value) : cql_{detail::fragment::bound(value)} {}
    term(marker_t later) : cql_{detail::fragment::open(later.may_be)} {}
    term(const token& position);
    term(const operand& computed);

    [[nodiscard]] const detail::fragment& cql() const noexcept { return cql_; }

private:
    detail::fragment cql_;
};

/// A comparison, for `where` or `only_if`.
class [[nodiscard]] relation {
public:
    explicit relation(detail::fragment written) noexcept : cql_{std::move(written)} {}

    [[nodiscard]] const detail::fragment& cql() const noexcept { return cql_; }

private:
    detail::fragment cql_;
};

/// Something that the server works out: a column, a part of one, or a function. Text converts to the column
/// of that name.
class [[nodiscard]] operand {
public:
    operand(const detail::text_like auto& column_name) : operand{named(column_name)} {}
    explicit operand(detail::fragment written) noexcept : cql_{std::move(written)} {}

    /// An entry of a map, or an item of a list.
    operand operator[](const term& key) const;
    /// A field of a user type.
    operand field(std::string_view name) const;
    /// For a `select`: the same under another name.
    operand as(std::string_view alias) const;

    relation operator==(const auto& other) const { return compare(" = ", other); }
    relation operator!=(const auto& other) const { return compare(" != ", other); }
    relation operator<(const auto& other) const { return compare(" < ", other); }
    relation operator<=(const auto& other) const { return compare(" <= ", other); }
    relation operator>(const auto& other) const { return compare(" > ", other); }
    relation operator>=(const auto& other) const { return compare(" >= ", other); }
    /// `choices` is a sequence. It is bound whole, so the text is the same for any number of them.
    relation in(const term& choices) const { return compare(" IN ", choices); }
    relation contains(const term& item) const { return compare(" CONTAINS ", item); }
    relation contains_key(const term& key) const { return compare(" CONTAINS KEY ", key); }

    [[nodiscard]] const detail::fragment& cql() const noexcept { return cql_; }

private:
    static operand named(std::string_view column_name);
    relation compare(std::string_view sign, const term& other) const;

    detail::fragment cql_;
};

inline operand col(std::string_view name) { return name; }
/// Several clustering columns, to compare with a `std::tuple`.
operand cols(const std::vector<operand>& names);

/// The token of the partition key, whose columns these are.
operand token_of(const std::vector<operand>& key_columns);
/// The token that the partition with this key has.
operand token_for(const std::vector<term>& key_values);

/// Any function, by its name in lower case. A write that calls one is not idempotent.
operand call(const qualified_name& function, const std::vector<term>& arguments = {});
operand count_rows();
operand ttl_of(const operand& column);
operand writetime_of(const operand& column);

namespace detail {

/// Whole seconds, or a marker for their number.
struct ttl_term : term {
    template <class Rep, class Period>
    ttl_term(std::chrono::duration<Rep, Period> span) : term{std::chrono::seconds{span}.count()} {}
    ttl_term(marker_t later) : term{later} {}
};

/// A time point, or a marker for its microseconds since 1970.
struct timestamp_term : term {
    template <class Duration>
    timestamp_term(std::chrono::sys_time<Duration> at)
        : term{std::chrono::floor<std::chrono::microseconds>(at).time_since_epoch().count()} {}
    timestamp_term(marker_t later) : term{later} {}
};

}  // namespace detail
}  // namespace cql
