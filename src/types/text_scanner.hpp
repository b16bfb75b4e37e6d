#pragma once

#include <cstdint>
#include <string_view>

#include "base/text.hpp"

namespace cql::detail {

/// Reads dates, times and durations. It goes on after a mistake, so that the caller need check only once.
class text_scanner {
public:
    explicit text_scanner(std::string_view text) noexcept : rest_{text} {}

    [[nodiscard]] bool succeeded() const noexcept { return good_ && rest_.empty(); }
    [[nodiscard]] bool at_digit() const noexcept {
        return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
    }

    /// In any letter case.
    bool accept(std::string_view text) noexcept {
        if (!equals_ignoring_case(rest_.substr(0, text.size()), text)) return false;
        rest_.remove_prefix(text.size());
        return true;
    }
    void expect(std::string_view text) noexcept { require(accept(text)); }
    void require(bool condition) noexcept { good_ = good_ && condition; }

    /// A number of `fewest` to `most` digits that is at most `highest`; 0 if there is none.
    std::int64_t number(std::size_t fewest, std::size_t most, std::int64_t highest) noexcept {
        const std::string_view digits =
            rest_.substr(0, rest_.find_first_not_of("0123456789")).substr(0, most);
        rest_.remove_prefix(digits.size());
        const std::optional<std::int64_t> read = parse_integer<std::int64_t>(digits);
        const bool fits = read && digits.size() >= fewest && *read <= highest;
        require(fits);
        return fits ? *read : 0;
    }

private:
    std::string_view rest_;
    bool good_ = true;
};

}  // namespace cql::detail
