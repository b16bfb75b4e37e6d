#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <cql/detail/bytes.hpp>
#include <cql/detail/chrono.hpp>
#include <cql/detail/twos_complement.hpp>
#include <cql/error.hpp>
#include <cql/inet.hpp>
#include <cql/type.hpp>
#include <cql/uuid.hpp>

namespace cql {

/// Where a codec puts a value's bytes: `append(bytes)`, or `write(integer)` for a big-endian one.
using byte_writer = detail::byte_buffer;

/// The CQL type `timestamp`, over its whole range.
using timestamp = std::chrono::sys_time<std::chrono::milliseconds>;

/// Bound to a marker, leaves that column as it is. Null would delete its value.
inline constexpr struct unset_t {
} unset;

/// How a C++ type is written to and read from CQL values. Specialise it for your own, with:
///
///     static std::string name();                                 // for error messages
///     static bool accepts(const type&);                          // asked before either of the next two
///     static void encode(const T&, const type&, byte_writer&);   // to bind it
///     static T decode(bytes_view, const type&);                  // to read it; never called for null
///
/// To refuse a value, throw a `cql::error` with the reason; the driver adds the column and both types.
/// These members are optional:
///
///     static T null(const type&);                         // what null reads as; without it, an error
///     static bool is_null(const T&);                      // whether to bind null instead
///     static bool is_unset(const T&);                     // whether to leave the column alone instead
///     static void assign(T&, bytes_view, const type&);    // `decode` that reuses the target's memory
///     static constexpr std::size_t usual_size = 8;        // of its values, which speeds up reading them
///     static std::size_t footprint(const T&);             // about its size, if that is far from `sizeof`
///     static constexpr bool borrows = true;               // a `T` points into memory it does not own
template <class T>
struct codec {};

template <class T>
concept encodable =
    requires(const T& value, const type& as, byte_writer& out) { codec<T>::encode(value, as, out); };

template <class T>
concept decodable = requires(bytes_view bytes, const type& as) {
    { codec<T>::decode(bytes, as) } -> std::same_as<T>;
};

namespace detail {

template <class T>
concept has_codec = encodable<T> || decodable<T>;

template <class T>
concept nullable = requires(const type& as) { codec<T>::null(as); };

template <class T>
concept borrowing = codec<T>::borrows;

/// 0 if there is none.
template <class T>
constexpr std::size_t usual_size_of = 0;
template <class T>
    requires requires { codec<T>::usual_size; }
constexpr std::size_t usual_size_of<T> = codec<T>::usual_size;

/// The type whose codec binds an argument of type `T`: a string literal's is `const char*`.
template <class T>
using bound_as = std::decay_t<const T>;

/// Ends a branch that is compiled only once a `static_assert` has failed, so that no other error follows.
[[noreturn]] inline void refused() noexcept { std::abort(); }

[[noreturn]] void throw_bad_value(const char* reason);
[[noreturn]] void throw_wrong_size(std::size_t found);
[[noreturn]] void throw_mismatch(const type& with);
[[noreturn]] void throw_null(std::string (*name)());

/// Such as `std::int32_t` and `std::optional<bool>`, for a codec's `name`.
[[nodiscard]] std::string integer_name(bool is_signed, std::size_t size);
[[nodiscard]] std::string template_name(std::string_view outer, const std::string& argument);

/// Whether the server takes no bytes at all for a value of the type. It does for all but the newer ones.
[[nodiscard]] bool can_be_empty(const type& of) noexcept;

inline void check_time_based(const uuid& id) {
    if (id.version() != 1) throw_bad_value("a timeuuid must be a time-based (version 1) UUID");
}

template <class T>
bool binds_null(const T& value) {
    if constexpr (requires { codec<T>::is_null(value); }) return codec<T>::is_null(value);
    return false;
}

template <class T>
bool binds_unset(const T& value) {
    if constexpr (requires { codec<T>::is_unset(value); }) return codec<T>::is_unset(value);
    return false;
}

template <class T>
void encode_cell(const T& value, const type& as, byte_buffer& out) {
    if (binds_unset(value)) return out.write(cell::unset_size);
    if (binds_null(value)) return out.write(cell::null_size);
    out.write_sized([&] { codec<T>::encode(value, as, out); });
}

template <class T>
[[gnu::always_inline]] inline void decode_value(T& target, bytes_view bytes, const type& as) {
    if constexpr (requires { codec<T>::assign(target, bytes, as); }) {
        codec<T>::assign(target, bytes, as);
    } else {
        target = codec<T>::decode(bytes, as);
    }
}

/// `decode` for a codec that has `assign`.
template <class T>
T assigned(bytes_view bytes, const type& as) {
    T value{};
    codec<T>::assign(value, bytes, as);
    return value;
}

inline void expect_end(byte_reader in) {
    if (in.remaining() != 0) [[unlikely]]
        throw_bad_value("it has more bytes than its type has room for");
}

template <class T>
T null_as(const type& as) {
    if constexpr (nullable<T>) {
        return codec<T>::null(as);
    } else {
        throw_null(&codec<T>::name);
    }
}

template <class T>
[[gnu::always_inline]] inline void read_any_size(byte_reader& in, T& target, const type& as) {
    if (const cell next = in.read_cell(); next.is_null()) {
        target = null_as<T>(as);
    } else {
        decode_value(target, next.bytes(), as);
    }
}

/// Kept out of the loops that read rows. The reader goes by value, so that theirs stays in registers.
template <class T>
[[gnu::noinline]] byte_reader read_unusual_size(byte_reader in, T& target, const type& as) {
    read_any_size(in, target, as);
    return in;
}

/// Decodes the next cell of `in`.
template <class T>
[[gnu::always_inline]] inline void read_value(byte_reader& in, T& target, const type& as) {
    if constexpr (constexpr std::size_t size = usual_size_of<T>; size == 0) {
        read_any_size(in, target, as);
    } else if (const std::byte* const usual = in.try_read_cell(size)) [[likely]] {
        decode_value(target, {usual, size}, as);
    } else if (nullable<T> && in.try_read_null()) {
        target = null_as<T>(as);
    } else {
        in = read_unusual_size(in, target, as);
    }
}

template <class T>
[[gnu::always_inline]] inline T decode_cell(cell from, const type& as) {
    return from.is_null() ? null_as<T>(as) : codec<T>::decode(from.bytes(), as);
}

template <std::integral T>
inline T load_exactly(bytes_view bytes) {
    if (bytes.size() != sizeof(T)) [[unlikely]]
        throw_wrong_size(bytes.size());
    return load_big_endian<T>(bytes.data());
}

template <std::integral To, std::integral From>
inline To checked_cast(From value) {
    if (!std::in_range<To>(value)) [[unlikely]]
        throw_bad_value("the number is out of range");
    return static_cast<To>(value);
}

template <class T, class... Others>
concept one_of = (std::same_as<T, Others> || ...);

template <class T>
concept number = std::integral<T> && !one_of<T, bool, char, wchar_t, char8_t, char16_t, char32_t>;

/// The part that `accepts` exactly the given types.
template <type_id... Ids>
struct accepting {
    static bool accepts(const type& as) noexcept { return ((as.id() == Ids) || ...); }
};

struct text_encoder : accepting<type_id::text, type_id::ascii> {
    static void encode(std::string_view value, const type&, byte_writer& out) { out.append(as_bytes(value)); }
};

/// A type that the driver does not know can still be read and written as bytes.
struct bytes_encoder : accepting<type_id::blob, type_id::custom> {
    static void encode(bytes_view value, const type&, byte_writer& out) { out.append(value); }
};

}  // namespace detail

/// Any integer type suits any integer column; a number that does not fit is an error.
template <detail::number T>
struct codec<T> : detail::accepting<type_id::bigint, type_id::int_, type_id::smallint, type_id::tinyint,
                                    type_id::counter, type_id::varint> {
    static constexpr std::size_t usual_size = sizeof(T);
    static std::string name() { return detail::integer_name(std::is_signed_v<T>, sizeof(T)); }
    static void encode(T value, const type& as, byte_writer& out) {
        if (as.width() == 8) return out.write(detail::checked_cast<std::int64_t>(value));
        if (as.width() == 4) return out.write(detail::checked_cast<std::int32_t>(value));
        if (as.width() == 2) return out.write(detail::checked_cast<std::int16_t>(value));
        if (as.width() == 1) return out.write(detail::checked_cast<std::int8_t>(value));
        out.append(detail::wide_integer{value}.bytes());
    }
    static T decode(bytes_view bytes, const type& as) {
        if (as.width() == sizeof(T)) [[likely]]
            return load<std::make_signed_t<T>>(bytes);
        return decode_other_width(bytes, as.width());
    }

private:
    template <class Stored>
    static T load(bytes_view bytes) {
        return detail::checked_cast<T>(detail::load_exactly<Stored>(bytes));
    }
    [[gnu::noinline]] static T decode_other_width(bytes_view bytes, std::size_t width) {
        if (width == 8) return load<std::int64_t>(bytes);
        if (width == 4) return load<std::int32_t>(bytes);
        if (width == 2) return load<std::int16_t>(bytes);
        if (width == 1 || bytes.empty()) return load<std::int8_t>(bytes);
        const std::optional<T> number = detail::narrow_varint<T>(bytes);
        if (!number) detail::throw_bad_value("the number is out of range; cql::varint holds every one");
        return *number;
    }
};

template <>
struct codec<bool> : detail::accepting<type_id::boolean> {
    static constexpr std::size_t usual_size = 1;
    static std::string name() { return "bool"; }
    static void encode(bool value, const type&, byte_writer& out) {
        out.write(static_cast<std::uint8_t>(value));
    }
    static bool decode(bytes_view bytes, const type&) {
        return detail::load_exactly<std::uint8_t>(bytes) != 0;
    }
};

template <detail::one_of<float, double> T>
struct codec<T> : detail::accepting<sizeof(T) == 4 ? type_id::float_ : type_id::double_> {
    using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

    static constexpr std::size_t usual_size = sizeof(T);
    static std::string name() { return sizeof(T) == 4 ? "float" : "double"; }
    static void encode(T value, const type&, byte_writer& out) { out.write(std::bit_cast<bits>(value)); }
    static T decode(bytes_view bytes, const type&) {
        return std::bit_cast<T>(detail::load_exactly<bits>(bytes));
    }
};

template <>
struct codec<std::string> : detail::text_encoder {
    static std::string name() { return "std::string"; }
    static std::string decode(bytes_view bytes, const type&) { return std::string{detail::as_text(bytes)}; }
    static void assign(std::string& target, bytes_view bytes, const type&) {
        // Making one is quicker than growing one.
        if (bytes.size() > target.capacity()) {
            target = std::string{detail::as_text(bytes)};
        } else {
            target = detail::as_text(bytes);
        }
    }
};

template <>
struct codec<std::string_view> : detail::text_encoder {
    static constexpr bool borrows = true;
    static std::string name() { return "std::string_view"; }
    static std::string_view decode(bytes_view bytes, const type&) noexcept { return detail::as_text(bytes); }
};

/// A null pointer binds null.
template <detail::one_of<const char*, char*> T>
struct codec<T> : detail::text_encoder {
    static constexpr bool borrows = true;
    static std::string name() { return "a C string"; }
    static bool is_null(const char* text) noexcept { return text == nullptr; }
};

template <>
struct codec<blob> : detail::bytes_encoder {
    static std::string name() { return "cql::blob"; }
    static blob decode(bytes_view bytes, const type&) { return detail::to_blob(bytes); }
    static void assign(blob& target, bytes_view bytes, const type&);
};

template <>
struct codec<bytes_view> : detail::bytes_encoder {
    static constexpr bool borrows = true;
    static std::string name() { return "cql::bytes_view"; }
    static bytes_view decode(bytes_view bytes, const type&) noexcept { return bytes; }
};

template <>
struct codec<uuid> : detail::accepting<type_id::uuid, type_id::timeuuid> {
    static constexpr std::size_t usual_size = sizeof(uuid);
    static std::string name() { return "cql::uuid"; }
    static void encode(const uuid& value, const type& as, byte_writer& out) {
        if (as.id() == type_id::timeuuid) detail::check_time_based(value);
        out.append(value.bytes);
    }
    static uuid decode(bytes_view bytes, const type&) {
        uuid value;
        if (bytes.size() != sizeof value.bytes) [[unlikely]]
            detail::throw_wrong_size(bytes.size());
        std::memcpy(value.bytes.data(), bytes.data(), sizeof value.bytes);
        return value;
    }
};

template <>
struct codec<inet> : detail::accepting<type_id::inet> {
    static std::string name() { return "cql::inet"; }
    static void encode(const inet& value, const type&, byte_writer& out) { out.append(value.bytes()); }
    static inet decode(bytes_view bytes, const type& as) { return detail::assigned<inet>(bytes, as); }
    static void assign(inet& target, bytes_view bytes, const type&) {
        if (!target.assign(bytes)) [[unlikely]]
            detail::throw_wrong_size(bytes.size());
    }
};

/// A time point finer than a millisecond is rounded down when bound.
template <std::signed_integral Rep, class Period>
    requires(Period::num == 1 && (Period::den % 1000 == 0 || 1000 % Period::den == 0))
struct codec<std::chrono::sys_time<std::chrono::duration<Rep, Period>>>
    : detail::accepting<type_id::timestamp> {
    using duration = std::chrono::duration<Rep, Period>;
    using time_point = std::chrono::sys_time<duration>;

    static constexpr std::size_t usual_size = sizeof(std::int64_t);
    static std::string name() { return "std::chrono::sys_time"; }
    static void encode(time_point value, const type&, byte_writer& out) {
        const std::int64_t ticks = value.time_since_epoch().count();
        if constexpr (Period::den >= 1000) {
            constexpr std::int64_t per_millisecond = Period::den / 1000;
            out.write(ticks / per_millisecond - (ticks % per_millisecond < 0 ? 1 : 0));
        } else {
            out.write(scaled<std::int64_t>(ticks, 1000 / Period::den));
        }
    }
    static time_point decode(bytes_view bytes, const type&) {
        const auto milliseconds = detail::load_exactly<std::int64_t>(bytes);
        if constexpr (Period::den >= 1000) {
            return time_point{duration{scaled<Rep>(milliseconds, Period::den / 1000)}};
        } else {
            constexpr std::int64_t per_tick = 1000 / Period::den;
            if (milliseconds % per_tick != 0)
                detail::throw_bad_value("its milliseconds would be lost; use cql::timestamp");
            return time_point{duration{detail::checked_cast<Rep>(milliseconds / per_tick)}};
        }
    }

private:
    template <class To>
    static To scaled(std::int64_t count, std::int64_t factor) {
        To product{};
        if (__builtin_mul_overflow(count, factor, &product)) [[unlikely]] {
            detail::throw_bad_value("the time is out of range; cql::timestamp holds every one");
        }
        return product;
    }
};

/// Null is `std::nullopt`, both ways.
template <class T>
    requires detail::has_codec<T>
struct codec<std::optional<T>> {
    static constexpr bool borrows = detail::borrowing<T>;
    static constexpr std::size_t usual_size = detail::usual_size_of<T>;
    static std::string name() { return detail::template_name("std::optional", codec<T>::name()); }
    static bool accepts(const type& as) { return codec<T>::accepts(as); }

    static std::optional<T> null(const type&) noexcept { return std::nullopt; }
    static bool is_null(const std::optional<T>& value) { return !value || detail::binds_null(*value); }
    static bool is_unset(const std::optional<T>& value) { return value && detail::binds_unset(*value); }

    static void encode(const std::optional<T>& value, const type& as, byte_writer& out)
        requires encodable<T>
    {
        codec<T>::encode(*value, as, out);
    }
    static std::optional<T> decode(bytes_view bytes, const type& as)
        requires decodable<T>
    {
        return codec<T>::decode(bytes, as);
    }
    static void assign(std::optional<T>& target, bytes_view bytes, const type& as)
        requires decodable<T>
    {
        if (target) return detail::decode_value(*target, bytes, as);
        target = codec<T>::decode(bytes, as);
    }
};

/// These stand for no value, and so suit every type.
template <detail::one_of<std::nullopt_t, std::nullptr_t, unset_t> T>
struct codec<T> {
    static std::string name() { return std::same_as<T, unset_t> ? "cql::unset" : "null"; }
    static bool accepts(const type&) noexcept { return true; }
    static bool is_null(T) noexcept { return !std::same_as<T, unset_t>; }
    static bool is_unset(T) noexcept { return std::same_as<T, unset_t>; }
    static void encode(T, const type&, byte_writer&) noexcept {}
};

}  // namespace cql
