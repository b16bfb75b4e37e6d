#include <ostream>

#include <arpa/inet.h>
#include <fmt/format.h>

#include <cql/inet.hpp>

namespace cql {

std::optional<inet> inet::parse(std::string_view text) {
    if (text.contains('\0')) return std::nullopt;
    const bool v6 = text.contains(':');
    inet parsed;
    parsed.size_ = v6 ? 16 : 4;
    if (inet_pton(v6 ? AF_INET6 : AF_INET, std::string{text}.c_str(), parsed.bytes_.data()) != 1)
        return std::nullopt;
    return parsed;
}

bool inet::is_loopback() const noexcept {
    constexpr decltype(bytes_) v6_loopback = [] {
        decltype(bytes_) address{};
        address.back() = std::byte{1};
        return address;
    }();
    return is_v6() ? bytes_ == v6_loopback : bytes_.front() == std::byte{127};
}

std::string to_string(const inet& address) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    inet_ntop(address.is_v6() ? AF_INET6 : AF_INET, address.bytes().data(), text.data(), text.size());
    return text.data();
}

std::string to_string(const endpoint& where) {
    const std::string address = to_string(where.address);
    return fmt::format("{}:{}", where.address.is_v6() ? '[' + address + ']' : address, where.port);
}

std::ostream& operator<<(std::ostream& out, const inet& address) { return out << to_string(address); }
std::ostream& operator<<(std::ostream& out, const endpoint& where) { return out << to_string(where); }

}  // namespace cql
