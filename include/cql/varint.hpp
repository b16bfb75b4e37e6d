#pragma once

#include <array>
#include <compare>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include <cql/codec.hpp>

namespace cql {

/// The CQL type `varint`: an integer of any size. It has no arithmetic; for that see
/// `<cql/multiprecision.hpp>`.
class varint {
public:
    /// The most that `parse` takes, because its time grows with their square.
    static constexpr std::size_t max_digits = 100'000;

    varint() = default;
    varint(detail::number auto number) { assign(detail::wide_integer{number}.bytes()); }

    /// Empty unless `text` is decimal digits, maybe after a minus sign.
    [[nodiscard]] static std::optional<varint> parse(std::string_view text);
    /// From big-endian two's complement. No bytes at all are zero.
    [[nodiscard]] static varint from_bytes(bytes_view bytes) {
        varint number;
        if (!bytes.empty()) number.assign(bytes);
        return number;
    }

    /// Big-endian two's complement, in as few bytes as hold it.
    [[nodiscard]] bytes_view bytes() const noexcept {
        const bool is_large = is_large_ && !large_.empty();  // A move empties it.
        return detail::shortest_varint(is_large ? large_ : bytes_view{small_.data(), small_size_});
    }
    [[nodiscard]] bool is_negative() const noexcept { return detail::is_negative(bytes()); }
    /// Empty if it does not fit.
    template <detail::number T>
    [[nodiscard]] std::optional<T> to() const noexcept {
        return detail::narrow_varint<T>(bytes());
    }

    friend bool operator==(const varint& a, const varint& b) noexcept { return std::is_eq(a <=> b); }
    friend std::strong_ordering operator<=>(const varint& a, const varint& b) noexcept {
        return detail::compare_varints(a.bytes(), b.bytes());
    }

private:
    friend codec<varint>;

    [[gnu::always_inline]] void assign(bytes_view bytes) {
        if (bytes.size() > small_.size()) [[unlikely]]
            return assign_large(bytes);
        is_large_ = false;
        small_size_ = static_cast<std::uint8_t>(bytes.size());
        detail::copy_short(small_.data(), bytes);
    }
    void assign_large(bytes_view bytes);

    std::array<std::byte, 16> small_{};
    std::uint8_t small_size_ = 1;
    bool is_large_ = false;
    blob large_;
};

/// Throws `errc::bad_value` for a number well beyond `max_digits`.
[[nodiscard]] std::string to_string(const varint& number);
std::ostream& operator<<(std::ostream& out, const varint& number);

template <>
struct codec<varint> : detail::accepting<type_id::varint> {
    static std::string name() { return "cql::varint"; }
    static std::size_t footprint(const varint& value) noexcept { return value.bytes().size(); }
    static void encode(const varint& value, const type&, byte_writer& out) { out.append(value.bytes()); }
    static varint decode(bytes_view bytes, const type& as) { return detail::assigned<varint>(bytes, as); }
    [[gnu::always_inline]] static void assign(varint& target, bytes_view bytes, const type&) {
        if (bytes.empty()) [[unlikely]]
            detail::throw_wrong_size(0);
        target.assign(bytes);
    }
};

}  // namespace cql

template <>
struct std::hash<cql::varint> {
    std::size_t operator()(const cql::varint& number) const noexcept {
        return std::hash<std::string_view>{}(cql::detail::as_text(number.bytes()));
    }
};
