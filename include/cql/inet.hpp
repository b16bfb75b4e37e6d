#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <cstring>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include <cql/detail/bytes.hpp>

namespace cql {

template <class T>
struct codec;

/// An IPv4 or IPv6 address: the CQL type `inet`. The default is 0.0.0.0.
class inet {
public:
    inet() = default;

    /// Empty unless `text` is a numeric address.
    [[nodiscard]] static std::optional<inet> parse(std::string_view text);
    /// Empty unless there are 4 or 16 bytes.
    [[nodiscard]] static std::optional<inet> from_bytes(bytes_view bytes) noexcept {
        inet address;
        return address.assign(bytes) ? std::optional{address} : std::nullopt;
    }

    [[nodiscard]] bool is_v6() const noexcept { return size_ == 16; }
    /// Whether this is 0.0.0.0 or ::.
    [[nodiscard]] bool is_unspecified() const noexcept { return bytes_ == decltype(bytes_){}; }
    /// Whether this is ::1 or in 127.0.0.0/8.
    [[nodiscard]] bool is_loopback() const noexcept;
    [[nodiscard]] bytes_view bytes() const noexcept { return {bytes_.data(), size_}; }

    friend auto operator<=>(const inet&, const inet&) = default;

private:
    friend codec<inet>;

    /// False, and unchanged, unless there are 4 or 16 bytes. Copies of a constant size need no call.
    bool assign(bytes_view bytes) noexcept {
        if (bytes.size() == 16) {
            std::memcpy(bytes_.data(), bytes.data(), 16);
        } else if (bytes.size() == 4) {
            bytes_ = {};
            std::memcpy(bytes_.data(), bytes.data(), 4);
        } else {
            return false;
        }
        size_ = static_cast<std::uint8_t>(bytes.size());
        return true;
    }

    std::uint8_t size_ = 4;
    std::array<std::byte, 16> bytes_{};
};

/// Where a node takes clients.
struct endpoint {
    inet address;
    std::uint16_t port = 0;

    friend auto operator<=>(const endpoint&, const endpoint&) = default;
};

[[nodiscard]] std::string to_string(const inet& address);
/// `10.0.0.1:9042` or `[::1]:9042`.
[[nodiscard]] std::string to_string(const endpoint& where);
std::ostream& operator<<(std::ostream& out, const inet& address);
std::ostream& operator<<(std::ostream& out, const endpoint& where);

}  // namespace cql
