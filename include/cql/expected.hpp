#pragma once

#include <type_traits>
#include <utility>
#include <variant>

#include <cql/error.hpp>

namespace cql {

/// A `T`, or the error that came instead. Asking for a value that is not there throws that error.
template <class T>
class [[nodiscard]] expected {
    using stored = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

public:
    using value_type = T;

    expected()
        requires std::is_void_v<T>
    = default;
    expected(stored value) : content_{std::in_place_index<0>, std::move(value)} {}
    expected(const cql::error& failure) : content_{std::in_place_index<1>, failure} {}

    [[nodiscard]] bool has_value() const noexcept { return content_.index() == 0; }
    explicit operator bool() const noexcept { return has_value(); }

    stored& value() & { return checked(*this); }
    const stored& value() const& { return checked(*this); }
    stored value() && { return std::move(checked(*this)); }

    stored& operator*() & { return value(); }
    const stored& operator*() const& { return value(); }
    stored operator*() && { return std::move(value()); }
    stored* operator->() { return &value(); }
    const stored* operator->() const { return &value(); }

    /// Throws `std::bad_variant_access` if there is a value.
    [[nodiscard]] const cql::error& error() const { return std::get<1>(content_); }

private:
    static auto& checked(auto& self) {
        if (!self.has_value()) [[unlikely]]
            self.error().raise();
        return *std::get_if<0>(&self.content_);
    }

    std::variant<stored, cql::error> content_;
};

}  // namespace cql
