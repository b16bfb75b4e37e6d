#pragma once

#include <expected>
#include <type_traits>
#include <utility>

#include <cql/error.hpp>

namespace cql {
namespace detail {
struct no_value {};
[[noreturn]] void throw_no_error();
}  // namespace detail

/// A `T`, or the error that came instead. Unlike with `std::expected`, asking in any way for a value that is
/// not there throws that very error.
template <class T>
class [[nodiscard]] expected {
    using stored = std::conditional_t<std::is_void_v<T>, detail::no_value, T>;

public:
    using value_type = T;

    expected()
        requires std::is_void_v<T>
    = default;
    // NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved, though a handle's move is a copy
    expected(stored value) : content_{std::in_place, std::move(value)} {}
    expected(const cql::error& failure) : content_{std::unexpect, failure} {}

    [[nodiscard]] bool has_value() const noexcept { return content_.has_value(); }
    explicit operator bool() const noexcept { return has_value(); }

    stored& value() & { return checked(*this); }
    const stored& value() const& { return checked(*this); }
    stored value() && { return std::move(checked(*this)); }

    stored& operator*() & { return value(); }
    const stored& operator*() const& { return value(); }
    stored operator*() && { return std::move(value()); }
    stored* operator->() { return &value(); }
    const stored* operator->() const { return &value(); }

    /// Throws `errc::invalid_argument` if there is a value.
    [[nodiscard]] const cql::error& error() const {
        if (has_value()) [[unlikely]]
            detail::throw_no_error();
        return content_.error();
    }

private:
    static auto& checked(auto& self) {
        if (!self.has_value()) [[unlikely]]
            self.content_.error().raise();
        return *self.content_;
    }

    std::expected<stored, cql::error> content_;
};

}  // namespace cql
