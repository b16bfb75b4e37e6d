#include "server/engine/timestamp_text.hpp"

#include <algorithm>
#include <chrono>

#include "base/text.hpp"

namespace cql::server {
namespace {

namespace chrono = std::chrono;

/// Reads on after a mistake, so that the caller need check only once.
class scanner {
public:
    explicit scanner(std::string_view text) noexcept : rest_{text} {}

    [[nodiscard]] bool succeeded() const noexcept { return good_ && rest_.empty(); }
    [[nodiscard]] bool at_digit() const noexcept {
        return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
    }

    bool accept(std::string_view text) noexcept {
        if (!rest_.starts_with(text)) return false;
        rest_.remove_prefix(text.size());
        return true;
    }
    void require(bool condition) noexcept { good_ = good_ && condition; }

    /// A number of up to `digits` digits that is at most `highest`.
    int number(int digits, int highest) noexcept {
        require(at_digit());
        int read = 0;
        for (; digits > 0 && at_digit(); --digits, rest_.remove_prefix(1))
            read = read * 10 + (rest_[0] - '0');
        require(read <= highest);
        return read;
    }

private:
    std::string_view rest_;
    bool good_ = true;
};

chrono::sys_days date(scanner& in) {
    const chrono::year year{in.number(4, 9999)};
    in.require(in.accept("-"));
    const chrono::month month{static_cast<unsigned>(in.number(2, 12))};
    in.require(in.accept("-"));
    const chrono::day day{static_cast<unsigned>(in.number(2, 31))};
    in.require(month.ok() && day.ok());
    if (!month.ok()) return {};
    // Cassandra takes 30 February for the month's last day.
    return year / month / std::min(day, (year / month / chrono::last).day());
}

chrono::milliseconds time_of_day(scanner& in) {
    chrono::milliseconds time = chrono::hours{in.number(2, 23)};
    in.require(in.accept(":"));
    time += chrono::minutes{in.number(2, 59)};
    if (!in.accept(":")) return time;
    time += chrono::seconds{in.number(2, 59)};
    if (!in.accept(".")) return time;
    for (int unit = 100; in.at_digit(); unit /= 10) time += chrono::milliseconds{in.number(1, 9) * unit};
    return time;
}

chrono::minutes zone_offset(scanner& in) {
    in.accept(" ");
    if (in.accept("Z")) return {};
    if (!in.accept("UTC")) in.accept("GMT");
    const bool behind = in.accept("-");
    if (!behind && !in.accept("+")) return {};
    chrono::minutes offset = chrono::hours{in.number(2, 18)};
    if (in.accept(":") || in.at_digit()) offset += chrono::minutes{in.number(2, 59)};
    return behind ? -offset : offset;
}

}  // namespace

std::optional<std::int64_t> parse_timestamp(std::string_view text) {
    if (const auto number = detail::parse_integer<std::int64_t>(text)) return number;
    scanner in{text};
    chrono::milliseconds since_1970 = date(in).time_since_epoch();
    if (in.accept("T") || (in.accept(" ") && in.at_digit())) since_1970 += time_of_day(in);
    since_1970 -= zone_offset(in);
    if (!in.succeeded()) return std::nullopt;
    return since_1970.count();
}

}  // namespace cql::server
