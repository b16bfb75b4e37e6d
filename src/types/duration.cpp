#include <algorithm>
#include <array>
#include <ostream>

#include <fmt/format.h>

#include <cql/duration.hpp>

#include "types/text_scanner.hpp"

namespace cql {
namespace {

using detail::text_scanner;

/// Months, days and nanoseconds.
using totals = std::array<std::int64_t, 3>;
constexpr totals highest{INT32_MAX, INT32_MAX, INT64_MAX};

struct unit {
    std::string_view symbol;
    std::size_t total;  ///< Which one it adds to.
    std::int64_t size;
};

constexpr unit years{"y", 0, 12};
constexpr unit months{"mo", 0, 1};
constexpr unit weeks{"w", 1, 7};
constexpr unit days{"d", 1, 1};
constexpr unit hours{"h", 2, 3'600'000'000'000};
constexpr unit minutes{"m", 2, 60'000'000'000};
constexpr unit seconds{"s", 2, 1'000'000'000};
constexpr unit milliseconds{"ms", 2, 1'000'000};
constexpr unit microseconds{"us", 2, 1'000};
constexpr unit nanoseconds{"ns", 2, 1};

constexpr unit written(std::string_view symbol, unit of) noexcept { return {symbol, of.total, of.size}; }

class duration_reader {
public:
    explicit duration_reader(std::string_view text) noexcept : in_{text} {
        negative_ = in_.accept("-");
        if (!in_.accept("P")) {
            // A symbol comes before any that it starts with.
            in_.require(in_.at_digit());
            read_units({years, months, weeks, days, hours, milliseconds, minutes, seconds, microseconds,
                        written("\xC2\xB5s", microseconds), nanoseconds});
        } else if (text.contains(':')) {
            read_dated();
        } else {
            read_designated(text.ends_with('W'));
        }
    }

    [[nodiscard]] std::optional<duration> result() const noexcept {
        if (!in_.succeeded() || !last_) return std::nullopt;
        const std::int64_t sign = negative_ ? -1 : 1;
        return duration{static_cast<std::int32_t>(sign * sum_[0]), static_cast<std::int32_t>(sign * sum_[1]),
                        std::chrono::nanoseconds{sign * sum_[2]}};
    }

private:
    /// Each unit must be smaller than the one before.
    void add(std::int64_t count, unit of) noexcept {
        const bool is_smaller =
            !last_ || of.total > last_->total || (of.total == last_->total && of.size < last_->size);
        const bool fits = count <= (highest[of.total] - sum_[of.total]) / of.size;
        in_.require(is_smaller && fits);
        if (fits) sum_[of.total] += count * of.size;
        last_ = of;
    }

    void read_units(std::initializer_list<unit> allowed) noexcept {
        while (in_.at_digit()) {
            const std::int64_t count = in_.number(1, std::string_view::npos, INT64_MAX);
            const auto* const found =
                std::ranges::find_if(allowed, [&](const unit& each) { return in_.accept(each.symbol); });
            if (found == allowed.end()) return in_.require(false);
            add(count, *found);
        }
    }

    void read_designated(bool in_weeks) noexcept {
        if (in_weeks) return read_units({weeks});
        read_units({years, written("m", months), days});
        if (in_.accept("T")) read_units({hours, minutes, seconds});
    }

    void read_dated() noexcept {
        add(in_.number(4, 4, 9999), years);
        for (const unit& next : {written("-", months), written("-", days), written("T", hours),
                                 written(":", minutes), written(":", seconds)}) {
            in_.expect(next.symbol);
            add(in_.number(2, 2, 99), next);
        }
    }

    text_scanner in_;
    bool negative_ = false;
    totals sum_{};
    std::optional<unit> last_;
};

}  // namespace

std::optional<duration> duration::parse(std::string_view text) noexcept {
    return duration_reader{text}.result();
}

std::string to_string(const duration& span) {
    totals left{span.months, span.days, span.nanoseconds.count()};
    const bool negative = span.ok() && std::ranges::min(left) < 0;
    std::string text = negative ? "-" : "";
    for (const unit& each :
         {years, months, days, hours, minutes, seconds, milliseconds, microseconds, nanoseconds}) {
        if (const std::int64_t count = left[each.total] / each.size)
            text += fmt::format("{}{}", negative ? -count : count, each.symbol);
        left[each.total] %= each.size;
    }
    return text.empty() ? "0s" : text;
}

std::ostream& operator<<(std::ostream& out, const duration& span) { return out << to_string(span); }

}  // namespace cql
