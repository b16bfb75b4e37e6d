#include "server/storage/values.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "server/rejection.hpp"

namespace cql::server {
namespace {

using detail::load_big_endian;

constexpr std::size_t count_size = sizeof(std::int32_t);

std::size_t items_per_entry(const type& of) noexcept { return of.parameters().size(); }

int uuid_version(bytes_view bytes) noexcept { return std::to_integer<int>(bytes[6]) >> 4; }

/// The time of a version 1 UUID, below its version.
std::uint64_t uuid_time(bytes_view bytes) noexcept {
    return std::uint64_t{load_big_endian<std::uint16_t>(&bytes[6])} << 48 |
           std::uint64_t{load_big_endian<std::uint16_t>(&bytes[4])} << 32 |
           load_big_endian<std::uint32_t>(bytes.data());
}

uuid make_uuid(std::uint64_t high, std::uint64_t low, std::uint64_t version) noexcept {
    uuid id;
    detail::store_big_endian(id.bytes.data(), (high & ~std::uint64_t{0xF000}) | version << 12);
    detail::store_big_endian(&id.bytes[8], low >> 2 | std::uint64_t{1} << 63);
    return id;
}

std::weak_ordering compare_bytes(bytes_view a, bytes_view b) noexcept {
    return detail::as_text(a) <=> detail::as_text(b);
}

/// Two's complement numbers of one width.
std::weak_ordering compare_signed(bytes_view a, bytes_view b) noexcept {
    if (a[0] == b[0]) return compare_bytes(a, b);
    return std::to_integer<std::int8_t>(a[0]) <=> std::to_integer<std::int8_t>(b[0]);
}

/// As Java does it: -0.0 is below 0.0, and every NaN is the one highest value.
template <std::floating_point Float, std::integral Bits>
std::weak_ordering compare_floating(bytes_view a, bytes_view b) noexcept {
    const auto x = std::bit_cast<Float>(load_big_endian<Bits>(a.data()));
    const auto y = std::bit_cast<Float>(load_big_endian<Bits>(b.data()));
    if (std::isnan(x) || std::isnan(y)) return std::isnan(x) <=> std::isnan(y);
    if (x < y || x > y) return (x > y) <=> (x < y);
    return std::signbit(y) <=> std::signbit(x);
}

std::weak_ordering compare_uuids(bytes_view a, bytes_view b) noexcept {
    if (uuid_version(a) != uuid_version(b)) return uuid_version(a) <=> uuid_version(b);
    if (uuid_version(a) == 1 && uuid_time(a) != uuid_time(b)) return uuid_time(a) <=> uuid_time(b);
    return compare_bytes(a, b);
}

std::weak_ordering compare_timeuuids(bytes_view a, bytes_view b) noexcept {
    if (uuid_time(a) != uuid_time(b)) return uuid_time(a) <=> uuid_time(b);
    constexpr std::uint64_t sign_bits = 0x8080'8080'8080'8080;  // The rest compares as signed bytes.
    return (load_big_endian<std::uint64_t>(&a[8]) ^ sign_bits) <=>
           (load_big_endian<std::uint64_t>(&b[8]) ^ sign_bits);
}

std::weak_ordering compare_collections(const type& of, bytes_view a, bytes_view b) {
    const std::vector<bytes_view> left = items_of(of, a);
    const std::vector<bytes_view> right = items_of(of, b);
    for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
        if (const auto order = compare(item_type(of, i), left[i], right[i]); std::is_neq(order)) return order;
    }
    return left.size() <=> right.size();
}

void check_simple(const type& of, bytes_view bytes) {
    const std::size_t size = bytes.size();
    // For historical reasons, no bytes at all are a value of every type but the newest.
    if (size == 0 && of.id() != type_id::smallint && of.id() != type_id::tinyint) return;
    if (of.width() != 0 && size != of.width()) {
        reject_invalid("Expected {} bytes for a value of type {}, but got {}", of.width(), to_string(of),
                       size);
    }
    const auto is_ascii = [](std::byte each) { return each < std::byte{0x80}; };
    if (of.id() == type_id::ascii && !std::ranges::all_of(bytes, is_ascii)) {
        reject_invalid("Invalid byte for ascii");
    }
    if (of.id() == type_id::text && !is_utf8(detail::as_text(bytes))) {
        reject_invalid("String didn't validate: it is not UTF-8");
    }
    if (of.id() == type_id::inet && size != 4 && size != 16) {
        reject_invalid("Expected 4 or 16 bytes for a value of type inet, but got {}", size);
    }
    if (of.id() == type_id::timeuuid && uuid_version(bytes) != 1) {
        reject_invalid("Invalid version for TimeUUID type: {}", uuid_version(bytes));
    }
}

}  // namespace

blob encode_text_map(const std::map<std::string, std::string>& entries) {
    std::vector<blob> items;
    for (const auto& [name, text] : entries)
        items.insert(items.end(), {encode_text(name), encode_text(text)});
    return encode_collection(type::map(type_id::text, type_id::text), items);
}

blob encode_varint(std::string_view digits) {
    blob bytes{std::byte{0}};  // The lowest first, until the end.
    for (const char digit : digits) {
        auto carry = static_cast<unsigned>(digit - '0');
        for (std::byte& each : bytes) {
            carry += std::to_integer<unsigned>(each) * 10;
            each = static_cast<std::byte>(carry & 0xFF);
            carry >>= 8;
        }
        if (carry != 0 || bytes.back() >= std::byte{0x80}) bytes.push_back(static_cast<std::byte>(carry));
    }
    std::ranges::reverse(bytes);
    return bytes;
}

blob encode_collection(const type& of, std::span<const blob> items) {
    detail::byte_buffer out;
    if (of.id() == type_id::list) {
        out.write(static_cast<std::int32_t>(items.size()));
        for (const blob& item : items) out.write_cell(item);
        return detail::to_blob(out.view());
    }
    const auto before = [&](bytes_view a, bytes_view b) {
        return std::is_lt(compare(item_type(of, 0), a, b));
    };
    std::map<bytes_view, std::span<const blob>, decltype(before)> entries{before};
    const std::size_t step = items_per_entry(of);
    for (std::size_t i = 0; i < items.size(); i += step) entries[items[i]] = items.subspan(i, step);
    out.write(static_cast<std::int32_t>(entries.size()));
    for (const auto& [key, entry] : entries) {
        for (const blob& item : entry) out.write_cell(item);
    }
    return detail::to_blob(out.view());
}

std::vector<bytes_view> items_of(const type& of, bytes_view bytes) {
    detail::byte_reader in{bytes};
    const auto need = [&](std::size_t size) {
        if (in.remaining() < size) reject_invalid("Not enough bytes to read a {}", to_string(of));
        return in.take(size);
    };
    std::vector<bytes_view> items;
    const std::size_t count = load_big_endian<std::uint32_t>(need(count_size).data()) * items_per_entry(of);
    while (items.size() < count) {
        const auto size = load_big_endian<std::int32_t>(need(count_size).data());
        if (size < 0) reject_invalid("null is not supported inside collections");
        items.push_back(need(static_cast<std::size_t>(size)));
    }
    if (in.remaining() != 0) reject_invalid("Unexpected extraneous bytes after a {}", to_string(of));
    return items;
}

const type& item_type(const type& of, std::size_t index) noexcept {
    return of.parameters()[index % items_per_entry(of)];
}

bool is_collection(const type& of) noexcept {
    return of.id() == type_id::list || of.id() == type_id::set || of.id() == type_id::map;
}

bool is_implemented(type_id id) noexcept {
    using enum type_id;
    return id != counter && id != decimal && id != varint && id != date && id != time && id != duration;
}

bool is_utf8(std::string_view text) noexcept {
    for (std::size_t at = 0; at < text.size();) {
        const auto lead = static_cast<std::uint8_t>(text[at++]);
        if (lead < 0x80) continue;
        const int size = std::countl_one(lead);
        if (size < 2 || size > 4) return false;
        std::uint32_t point = lead & (0x7FU >> size);
        for (int i = 1; i < size; ++i, ++at) {
            if (at == text.size() || (text[at] & 0xC0) != 0x80) return false;
            point = point << 6 | (static_cast<std::uint8_t>(text[at]) & 0x3FU);
        }
        const std::uint32_t lowest = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
        if (point < lowest || point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF)) return false;
    }
    return true;
}

blob validated(const type& of, bytes_view bytes) {
    if (!is_collection(of)) {
        check_simple(of, bytes);
        return detail::to_blob(bytes);
    }
    std::vector<blob> items;
    for (const bytes_view item : items_of(of, bytes)) {
        items.push_back(validated(item_type(of, items.size()), item));
    }
    return encode_collection(of, items);
}

std::weak_ordering compare(const type& of, bytes_view a, bytes_view b) {
    if (a.empty() || b.empty()) return a.size() <=> b.size();
    switch (of.id()) {
        case type_id::tinyint:
        case type_id::smallint:
        case type_id::int_:
        case type_id::bigint:
        case type_id::timestamp: return compare_signed(a, b);
        case type_id::boolean: return (a[0] != std::byte{0}) <=> (b[0] != std::byte{0});
        case type_id::float_: return compare_floating<float, std::uint32_t>(a, b);
        case type_id::double_: return compare_floating<double, std::uint64_t>(a, b);
        case type_id::uuid: return compare_uuids(a, b);
        case type_id::timeuuid: return compare_timeuuids(a, b);
        case type_id::list:
        case type_id::set:
        case type_id::map: return compare_collections(of, a, b);
        default: return compare_bytes(a, b);
    }
}

uuid random_uuid(std::uint64_t high, std::uint64_t low) noexcept { return make_uuid(high, low, 4); }

uuid time_uuid(std::chrono::system_clock::time_point at, std::uint64_t low) noexcept {
    using ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
    constexpr std::int64_t from_1582_to_1970 = 0x01B2'1DD2'1381'4000;
    const auto time = static_cast<std::uint64_t>(std::chrono::floor<ticks>(at.time_since_epoch()).count() +
                                                 from_1582_to_1970);
    return make_uuid(time << 32 | (time >> 16 & 0xFFFF'0000) | time >> 48, low, 1);
}

}  // namespace cql::server
