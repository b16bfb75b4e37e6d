#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cql/value_list.hpp>

namespace cql::detail {

/// What a value may be, as far as that decides whether a write can be repeated.
struct value_kinds {
    bool list = false;    ///< Each run adds its items anew.
    bool number = false;  ///< What is added to a counter, or an index into a list.

    [[nodiscard]] static value_kinds of(const type& known) noexcept;
    /// Of a C++ type, by what its codec accepts.
    [[nodiscard]] static value_kinds of(bool (*accepts)(const type&));

    [[nodiscard]] bool any() const noexcept { return list || number; }
    value_kinds operator&(value_kinds other) const noexcept {
        return {list && other.list, number && other.number};
    }
};

inline constexpr value_kinds any_kind{.list = true, .number = true};

template <class T>
value_kinds kinds_of([[maybe_unused]] const T& given) {
    if constexpr (std::same_as<T, value>) {
        return value_kinds::of(given.type());
    } else if constexpr (!encodable<T> || one_of<T, std::nullopt_t, std::nullptr_t, unset_t> || keyed<T> ||
                         made_of_fields<T>) {
        return {};
    } else if constexpr (optional_like<T>) {
        return given.has_value() ? kinds_of(*given) : value_kinds{};
    } else {
        static const value_kinds accepted = value_kinds::of(&codec<T>::accepts);
        return accepted;
    }
}

/// A piece of CQL with the values of its markers.
class fragment {
public:
    fragment() = default;
    /// `cql` must be the library's own, or quoted.
    explicit fragment(std::string cql) noexcept : text_{std::move(cql)} {}

    template <class T>
    [[nodiscard]] static fragment bound(const T& value) {
        fragment made{"?", kinds_of<bound_as<T>>(value)};
        made.values_.add(value);
        return made;
    }
    [[nodiscard]] static fragment open(value_kinds may_be);

    fragment& operator<<(std::string_view cql);
    fragment& operator<<(const fragment& more);
    /// Adds `item`, behind `separator` unless it is the first.
    void join(std::string_view separator, const fragment& item);
    /// Adds `keyword` and `body`, unless that is empty.
    void add_clause(std::string_view keyword, const fragment& body);

    /// A copy that cannot be repeated if one of its values is of these kinds.
    [[nodiscard]] fragment unsafe_for(value_kinds kinds) const;
    void forbid_repeats() noexcept { may_repeat_ = false; }
    /// `markers` are the server's, or none if it has not been asked.
    [[nodiscard]] bool can_repeat(std::span<const column> markers = {}) const noexcept;

    [[nodiscard]] bool empty() const noexcept { return text_.empty(); }
    [[nodiscard]] const std::string& text() const noexcept { return text_; }
    [[nodiscard]] const value_list& values() const noexcept { return values_; }

private:
    struct risk {
        value_kinds may_be;
        value_kinds unsafe;
    };

    fragment(std::string cql, value_kinds may_be) : text_{std::move(cql)}, risks_{{may_be, {}}} {}

    std::string text_;
    value_list values_;
    std::vector<risk> risks_;  ///< One for each of `values_`.
    bool may_repeat_ = true;
};

}  // namespace cql::detail
