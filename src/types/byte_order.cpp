// Plain loops over numbers, which the compiler turns into vector instructions.
#include <cstring>

#include <cql/detail/items.hpp>

namespace cql::detail {
namespace {

template <std::size_t Width>
using word_of = std::conditional_t<Width == 4, std::uint32_t, std::uint64_t>;

constexpr std::size_t length_size = sizeof(std::uint32_t);

template <std::size_t Width>
[[gnu::always_inline]] inline void swap_word(std::byte* to, const std::byte* from) noexcept {
    const auto word = load_big_endian<word_of<Width>>(from);
    std::memcpy(to, &word, Width);
}

/// Whole blocks come first because compilers are readier to vectorise a loop of fixed length. Gives the bits
/// that any step gave.
template <auto Step>
[[gnu::always_inline]] inline std::uint32_t repeat(std::byte* __restrict to, const std::byte* __restrict from,
                                                   std::size_t count) noexcept {
    constexpr std::size_t block = 32;
    std::uint32_t bits = 0;
    std::size_t done = 0;
    for (; done + block <= count; done += block) {
        for (std::size_t index = 0; index < block; ++index) bits |= Step(to, from, done + index);
    }
    for (; done < count; ++done) bits |= Step(to, from, done);
    return bits;
}

#ifdef __x86_64__
/// The baseline instruction set cannot shuffle bytes.
template <auto Step>
[[gnu::target("avx2")]] std::uint32_t repeat_with_avx2(std::byte* __restrict to,
                                                       const std::byte* __restrict from,
                                                       std::size_t count) noexcept {
    return repeat<Step>(to, from, count);
}
#endif

template <auto Step>
std::uint32_t repeat_quickly(std::byte* to, const std::byte* from, std::size_t count) noexcept {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return repeat_with_avx2<Step>(to, from, count);
#endif
    return repeat<Step>(to, from, count);
}

template <std::size_t Width>
inline std::uint32_t packed_step(std::byte* to, const std::byte* from, std::size_t index) noexcept {
    swap_word<Width>(to + index * Width, from + index * Width);
    return 0;
}

/// Zero if the cell has the right length.
template <std::size_t Width>
inline std::uint32_t from_cell_step(std::byte* to, const std::byte* cells, std::size_t index) noexcept {
    const std::byte* const cell = cells + index * (length_size + Width);
    swap_word<Width>(to + index * Width, cell + length_size);
    return load_big_endian<std::uint32_t>(cell) ^ std::uint32_t{Width};
}

template <std::size_t Width>
inline std::uint32_t to_cell_step(std::byte* cells, const std::byte* from, std::size_t index) noexcept {
    std::byte* const cell = cells + index * (length_size + Width);
    store_big_endian(cell, std::uint32_t{Width});
    swap_word<Width>(cell + length_size, from + index * Width);
    return 0;
}

}  // namespace

template <std::size_t Width>
void copy_swapped(std::byte* to, bytes_view from) noexcept {
    repeat_quickly<packed_step<Width>>(to, from.data(), from.size() / Width);
}

template <std::size_t Width>
bool copy_from_cells(std::byte* to, bytes_view cells) noexcept {
    return repeat_quickly<from_cell_step<Width>>(to, cells.data(), cells.size() / (length_size + Width)) == 0;
}

template <std::size_t Width>
void copy_to_cells(std::byte* cells, bytes_view from) noexcept {
    repeat_quickly<to_cell_step<Width>>(cells, from.data(), from.size() / Width);
}

template void copy_swapped<4>(std::byte* to, bytes_view from) noexcept;
template void copy_swapped<8>(std::byte* to, bytes_view from) noexcept;
template bool copy_from_cells<4>(std::byte* to, bytes_view cells) noexcept;
template bool copy_from_cells<8>(std::byte* to, bytes_view cells) noexcept;
template void copy_to_cells<4>(std::byte* cells, bytes_view from) noexcept;
template void copy_to_cells<8>(std::byte* cells, bytes_view from) noexcept;

}  // namespace cql::detail
