#pragma once

#include <cstdint>
#include <iosfwd>
#include <ratio>

#include <cql/detail/chrono.hpp>
#include <cql/detail/vint.hpp>
#include <cql/time_of_day.hpp>

namespace cql {

/// The CQL type `duration`. Months and days are kept apart because their lengths vary, and for that reason
/// durations have no order.
struct duration {
    std::int32_t months = 0;
    std::int32_t days = 0;
    std::chrono::nanoseconds nanoseconds{};

    /// Empty unless `text` is as in CQL: `1y2mo3d4h`, `P1Y2M3DT4H`, `P2W` or `P0001-02-03T04:00:00`, maybe
    /// after a minus sign.
    [[nodiscard]] static std::optional<duration> parse(std::string_view text) noexcept;

    /// Whether no two parts have opposite signs. No other can be bound or read.
    [[nodiscard]] constexpr bool ok() const noexcept {
        const auto rest = nanoseconds.count();
        return (months >= 0 && days >= 0 && rest >= 0) || (months <= 0 && days <= 0 && rest <= 0);
    }

    friend bool operator==(const duration&, const duration&) = default;
};

/// Such as `1y2mo3d4h`.
[[nodiscard]] std::string to_string(const duration& span);
std::ostream& operator<<(std::ostream& out, const duration& span);

template <>
struct codec<duration> : detail::accepting<type_id::duration> {
    static std::string name() { return "cql::duration"; }
    static void encode(const duration& value, const type&, byte_writer& out) {
        check(value);
        detail::write_vint(out, value.months);
        detail::write_vint(out, value.days);
        detail::write_vint(out, value.nanoseconds.count());
    }
    [[gnu::always_inline]] static duration decode(bytes_view bytes, const type&) {
        if (bytes.empty()) [[unlikely]]
            detail::throw_wrong_size(0);
        detail::byte_reader in{bytes};
        const duration value{detail::checked_cast<std::int32_t>(detail::read_vint(in)),
                             detail::checked_cast<std::int32_t>(detail::read_vint(in)),
                             std::chrono::nanoseconds{detail::read_vint(in)}};
        detail::expect_end(in);
        check(value);
        return value;
    }

private:
    static void check(const duration& value) {
        if (!value.ok()) [[unlikely]]
            detail::throw_bad_value("the months, days and nanoseconds of a duration must have the same sign");
    }
};

/// From nanoseconds to hours: a `time` since midnight, or a `duration` that has no months or days.
template <std::signed_integral Rep, class Period>
    requires(std::ratio_divide<Period, std::nano>::den == 1 &&
             std::ratio_less_equal_v<Period, std::ratio<3600>>)
struct codec<std::chrono::duration<Rep, Period>> : detail::accepting<type_id::time, type_id::duration> {
    using span = std::chrono::duration<Rep, Period>;

    static std::string name() { return "std::chrono::duration"; }
    static void encode(span value, const type& as, byte_writer& out) {
        std::int64_t count = 0;
        if (__builtin_mul_overflow(value.count(), per_tick, &count))
            detail::throw_bad_value("it is out of range, which is some 292 years");
        const std::chrono::nanoseconds exact{count};
        if (as.id() == type_id::time) return codec<time_of_day>::encode({exact}, as, out);
        codec<duration>::encode({.nanoseconds = exact}, as, out);
    }
    static span decode(bytes_view bytes, const type& as) {
        const std::int64_t count = nanoseconds_of(bytes, as).count();
        if (count % per_tick != 0)
            detail::throw_bad_value("a part of it would be lost; use std::chrono::nanoseconds");
        return span{detail::checked_cast<Rep>(count / per_tick)};
    }

private:
    static constexpr std::int64_t per_tick = std::ratio_divide<Period, std::nano>::num;

    static std::chrono::nanoseconds nanoseconds_of(bytes_view bytes, const type& as) {
        if (as.id() == type_id::time) return codec<time_of_day>::decode(bytes, as).since_midnight;
        const duration whole = codec<duration>::decode(bytes, as);
        if (whole.months != 0 || whole.days != 0)
            detail::throw_bad_value("it has months or days, whose lengths vary; use cql::duration");
        return whole.nanoseconds;
    }
};

}  // namespace cql
