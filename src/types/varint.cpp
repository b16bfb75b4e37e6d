#include <algorithm>
#include <ostream>
#include <vector>

#include <fmt/format.h>

#include <cql/varint.hpp>

#include "base/text.hpp"

namespace cql {
namespace {

/// Digits are converted nine at a time.
constexpr std::size_t group_digits = 9;
constexpr std::uint64_t group_base = 1'000'000'000;
constexpr std::uint64_t word_base = std::uint64_t{1} << 32;

/// Appends a digit of base `From` to a number of base `To`, whose lowest digit comes first.
template <std::uint64_t From, std::uint64_t To>
void shift_in(std::vector<std::uint32_t>& number, std::uint64_t carry) {
    for (std::uint32_t& each : number) {
        carry += each * From;
        each = static_cast<std::uint32_t>(carry % To);
        carry /= To;
    }
    for (; carry != 0; carry /= To) number.push_back(static_cast<std::uint32_t>(carry % To));
}

}  // namespace

void detail::negate(std::span<std::byte> number) noexcept {
    bool carry = true;
    for (std::size_t i = number.size(); i-- > 0;) {
        number[i] = static_cast<std::byte>(std::to_integer<unsigned>(~number[i]) + (carry ? 1 : 0));
        carry = carry && number[i] == std::byte{0};
    }
}

void varint::assign_large(bytes_view bytes) {
    large_.assign(bytes.begin(), bytes.end());
    is_large_ = true;
}

std::optional<varint> varint::parse(std::string_view text) {
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative ? 1 : 0);
    if (text.empty() || text.size() > max_digits) return std::nullopt;

    std::vector<std::uint32_t> words;
    for (std::size_t size = (text.size() - 1) % group_digits + 1; !text.empty(); size = group_digits) {
        const auto group = detail::parse_integer<std::uint32_t>(text.substr(0, size));
        if (!group) return std::nullopt;
        shift_in<group_base, word_base>(words, *group);
        text.remove_prefix(size);
    }
    detail::byte_buffer bytes;
    bytes.write(std::uint8_t{0});
    std::for_each(words.rbegin(), words.rend(), [&](std::uint32_t word) { bytes.write(word); });
    if (negative) detail::negate({bytes.data(), bytes.size()});
    return from_bytes(bytes.view());
}

std::string to_string(const varint& number) {
    if (number.bytes().size() > varint::max_digits / 2)
        detail::throw_bad_value("the number has too many digits to write out");
    constexpr std::size_t word_size = sizeof(std::uint32_t);
    blob magnitude = detail::to_blob(number.bytes());
    if (number.is_negative()) detail::negate(magnitude);
    magnitude.insert(magnitude.begin(), word_size - magnitude.size() % word_size, std::byte{0});

    std::vector<std::uint32_t> groups{0};
    for (detail::byte_reader in{magnitude}; in.remaining() != 0;)
        shift_in<word_base, group_base>(groups, in.read<std::uint32_t>());
    std::string text = fmt::format("{}{}", number.is_negative() ? "-" : "", groups.back());
    std::for_each(groups.rbegin() + 1, groups.rend(),
                  [&](std::uint32_t group) { text += fmt::format("{:09}", group); });
    return text;
}

std::ostream& operator<<(std::ostream& out, const varint& number) { return out << to_string(number); }

}  // namespace cql
