#pragma once

#include <optional>
#include <string>
#include <utility>

#include <cql/codec.hpp>

/// The two things besides null that can stand in a value's place: *unset* and *empty*.
namespace cql {

/// Binds no bytes at all, which the server takes for most types and which is neither null nor zero.
inline constexpr struct empty_t {
} empty;

/// A `T`, or else what `Instead` stands for, which is the default.
template <class T, detail::one_of<empty_t, unset_t> Instead>
class value_or {
public:
    value_or() = default;
    value_or(Instead) noexcept {}
    template <class From = T>
        requires(!detail::one_of<std::remove_cvref_t<From>, value_or, Instead> &&
                 std::convertible_to<From, T>)
    value_or(From&& value)
        : value_{std::in_place, std::forward<From>(value)} {
    }  // NOLINT(bugprone-forwarding-reference-overload)

    [[nodiscard]] bool has_value() const noexcept { return value_.has_value(); }
    /// These need `has_value()`.
    const T& operator*() const noexcept { return *value_; }
    const T* operator->() const noexcept { return &*value_; }

    friend bool operator==(const value_or&, const value_or&) = default;

private:
    std::optional<T> value_;
};

/// To bind and to read. For null as well, put it in a `std::optional`.
template <class T>
using maybe_empty = value_or<T, empty_t>;

/// To bind. For null as well, make `T` a `std::optional`.
template <class T>
using maybe_unset = value_or<T, unset_t>;

template <>
struct codec<empty_t> {
    static std::string name() { return "cql::empty"; }
    static bool accepts(const type& as) noexcept { return detail::can_be_empty(as); }
    static void encode(empty_t, const type&, byte_writer&) noexcept {}
};

template <class T, class Instead>
struct codec<value_or<T, Instead>> {
    using maybe = value_or<T, Instead>;
    static constexpr bool is_for_empty = std::same_as<Instead, empty_t>;
    static constexpr bool borrows = detail::borrowing<T>;

    static std::string name() {
        return detail::template_name(is_for_empty ? "cql::maybe_empty" : "cql::maybe_unset",
                                     codec<T>::name());
    }
    static bool accepts(const type& as) { return codec<T>::accepts(as); }
    static bool is_null(const maybe& value) { return value.has_value() && detail::binds_null(*value); }
    static bool is_unset(const maybe& value) {
        return value.has_value() ? detail::binds_unset(*value) : !is_for_empty;
    }

    static void encode(const maybe& value, const type& as, byte_writer& out)
        requires encodable<T>
    {
        if (value.has_value()) return codec<T>::encode(*value, as, out);
        if (!detail::can_be_empty(as)) detail::throw_bad_value("this type has no empty value");
    }
    static maybe decode(bytes_view bytes, const type& as)
        requires decodable<T> && is_for_empty
    {
        return bytes.empty() ? maybe{} : maybe{codec<T>::decode(bytes, as)};
    }
    static maybe null(const type& as)
        requires detail::nullable<T>
    {
        return codec<T>::null(as);
    }
};

}  // namespace cql
