#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <cql/detail/recycler.hpp>

namespace cql {

using blob = std::vector<std::byte>;
using bytes_view = std::span<const std::byte>;

namespace detail {

inline bytes_view as_bytes(std::string_view text) noexcept {
    return {reinterpret_cast<const std::byte*>(text.data()), text.size()};
}
inline std::string_view as_text(bytes_view bytes) noexcept {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
[[nodiscard]] blob to_blob(bytes_view bytes);

/// From the machine's byte order to big-endian, or back.
template <std::integral T>
T swap_to_big_endian(T value) noexcept {
    return std::endian::native == std::endian::big ? value : std::byteswap(value);
}

template <std::integral T>
T load_big_endian(const std::byte* at) noexcept {
    T value;
    std::memcpy(&value, at, sizeof value);
    return swap_to_big_endian(value);
}

template <std::integral T>
void store_big_endian(std::byte* at, T value) noexcept {
    value = swap_to_big_endian(value);
    std::memcpy(at, &value, sizeof value);
}

/// One value as the protocol carries it: some bytes (maybe none), or null.
struct cell {
    static constexpr std::int32_t null_size = -1;
    static constexpr std::int32_t unset_size = -2;

    const std::byte* data = nullptr;
    std::int32_t size = null_size;

    [[nodiscard]] bool is_null() const noexcept { return size < 0; }
    [[nodiscard]] bytes_view bytes() const noexcept {
        return {data, is_null() ? 0 : static_cast<std::size_t>(size)};
    }
};

/// Throws `errc::malformed_message`.
[[noreturn]] void throw_malformed(std::string_view why);
[[noreturn]] void throw_truncated();

/// Reads the protocol's notation from bytes that it does not own. Reading past the end throws
/// `errc::malformed_message`. One call that is not inlined would move a reader from registers to memory.
class byte_reader {
public:
    byte_reader() = default;
    explicit byte_reader(bytes_view bytes) noexcept : at_{bytes.data()}, end_{at_ + bytes.size()} {}

    [[nodiscard]] std::size_t remaining() const noexcept { return static_cast<std::size_t>(end_ - at_); }
    [[nodiscard]] bytes_view rest() const noexcept { return {at_, remaining()}; }

    [[gnu::always_inline]] bytes_view take(std::size_t size) {
        if (size > remaining()) [[unlikely]]
            throw_truncated();
        return {std::exchange(at_, at_ + size), size};
    }

    template <std::integral T>
    [[gnu::always_inline]] T read() {
        return load_big_endian<T>(take(sizeof(T)).data());
    }

    /// An [int] count of items of at least `item_size` bytes each, checked against what is left, so that
    /// it is safe to reserve room for them.
    [[gnu::always_inline]] std::size_t read_count(std::size_t item_size) {
        const std::size_t count = read<std::uint32_t>();
        if (std::uint64_t{count} * item_size > remaining()) [[unlikely]]
            throw_truncated();
        return count;
    }

    bytes_view read_short_bytes() { return take(read<std::uint16_t>()); }
    std::string_view read_string() { return as_text(read_short_bytes()); }
    std::string_view read_long_string() { return as_text(take(read<std::uint32_t>())); }

    [[gnu::always_inline]] cell read_cell() {
        const auto size = read<std::int32_t>();
        if (size < 0) return {nullptr, size};
        return {take(static_cast<std::size_t>(size)).data(), size};
    }

    /// Takes the next cell's `size` bytes if it has just that many, and otherwise nothing. Unlike
    /// `read_cell`, it lets the processor go on to the cell behind without waiting for this one's length to
    /// load.
    [[gnu::always_inline]] const std::byte* try_read_cell(std::uint32_t size) noexcept {
        const std::size_t total = sizeof size + size;
        if (remaining() < total || !starts_with(size)) [[unlikely]]
            return nullptr;
        return std::exchange(at_, at_ + total) + sizeof size;
    }
    /// The same for a null.
    [[gnu::always_inline]] bool try_read_null() noexcept {
        if (remaining() < sizeof cell::null_size || !starts_with(static_cast<std::uint32_t>(cell::null_size)))
            return false;
        at_ += sizeof cell::null_size;
        return true;
    }

private:
    /// It swaps `number` and not what it loads, or the compiler would go on with the loaded one.
    [[nodiscard]] [[gnu::always_inline]] bool starts_with(std::uint32_t number) const noexcept {
        number = swap_to_big_endian(number);
        return std::memcmp(at_, &number, sizeof number) == 0;
    }

    const std::byte* at_ = nullptr;
    const std::byte* end_ = nullptr;
};

/// Growable bytes in a recycled block, written in the protocol's notation.
class byte_buffer {
public:
    byte_buffer() = default;
    explicit byte_buffer(bytes_view bytes) { append(bytes); }
    byte_buffer(const byte_buffer& other) : byte_buffer{other.view()} {}
    byte_buffer(byte_buffer&& other) noexcept
        : data_{std::exchange(other.data_, nullptr)},
          size_{std::exchange(other.size_, 0)},
          capacity_{std::exchange(other.capacity_, 0)} {}
    byte_buffer& operator=(byte_buffer other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        return *this;
    }
    ~byte_buffer() {
        if (data_) free_block(data_, capacity_);
    }

    [[nodiscard]] std::byte* data() noexcept { return data_; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] bytes_view view() const noexcept { return {data_, size_}; }
    /// The room behind the content, to fill and then claim with `extend`.
    [[nodiscard]] std::span<std::byte> spare() noexcept;

    /// Makes room for `extra` more bytes.
    void make_room(std::size_t extra) {
        if (extra > capacity_ - size_) [[unlikely]]
            grow(extra);
    }
    /// Adds `size` bytes without setting them, and returns the first.
    std::byte* extend(std::size_t size) {
        make_room(size);
        return data_ + std::exchange(size_, size_ + size);
    }
    void truncate(std::size_t size) noexcept { size_ = size; }
    void erase_front(std::size_t size) noexcept;

    void append(bytes_view bytes) {
        if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
    }

    template <std::integral T>
    void write(T value) {
        store_big_endian(extend(sizeof value), value);
    }

    /// Throws `errc::invalid_argument` for more than 65,535 bytes.
    void write_short_bytes(bytes_view bytes) {
        if (bytes.size() > UINT16_MAX) [[unlikely]]
            throw_too_long(bytes.size(), UINT16_MAX);
        write(static_cast<std::uint16_t>(bytes.size()));
        append(bytes);
    }
    void write_string(std::string_view text) { write_short_bytes(as_bytes(text)); }
    void write_long_string(std::string_view text) { write_cell(as_bytes(text)); }
    void write_cell(bytes_view bytes) {
        write_sized([&] { append(bytes); });
    }

    /// Writes an [int] length and then whatever `content()` appends.
    void write_sized(std::invocable auto&& content) {
        const std::size_t start = size_ + sizeof(std::int32_t);
        extend(sizeof(std::int32_t));
        content();
        const std::size_t size = size_ - start;
        if (size > INT32_MAX) [[unlikely]]
            throw_too_long(size, INT32_MAX);
        store_big_endian(data_ + start - sizeof(std::int32_t), static_cast<std::int32_t>(size));
    }

private:
    void grow(std::size_t extra);
    [[noreturn]] static void throw_too_long(std::size_t size, std::size_t limit);

    std::byte* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

}  // namespace detail
}  // namespace cql
