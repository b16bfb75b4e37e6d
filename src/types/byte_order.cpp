#include <cql/detail/items.hpp>

namespace cql::detail {
namespace {

/// Whole blocks come first because compilers turn a loop of fixed length into vector instructions.
template <class Word>
[[gnu::always_inline]] inline void swap_words(std::byte* __restrict to, const std::byte* __restrict from,
                                              std::size_t size) noexcept {
    constexpr std::size_t block = 128;
    const auto swap_at = [&](std::size_t at) {
        const auto word = load_big_endian<Word>(from + at);
        std::memcpy(to + at, &word, sizeof word);
    };
    std::size_t done = 0;
    for (; done + block <= size; done += block) {
        for (std::size_t at = 0; at < block; at += sizeof(Word)) swap_at(done + at);
    }
    for (; done < size; done += sizeof(Word)) swap_at(done);
}

#ifdef __x86_64__
/// The baseline instruction set cannot shuffle bytes.
template <class Word>
[[gnu::target("avx2")]] void swap_words_with_avx2(std::byte* __restrict to, const std::byte* __restrict from,
                                                  std::size_t size) noexcept {
    swap_words<Word>(to, from, size);
}
#endif

}  // namespace

template <std::size_t Width>
void copy_swapped(std::byte* to, bytes_view from) noexcept {
    using word = std::conditional_t<Width == 4, std::uint32_t, std::uint64_t>;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return swap_words_with_avx2<word>(to, from.data(), from.size());
#endif
    swap_words<word>(to, from.data(), from.size());
}

template void copy_swapped<4>(std::byte* to, bytes_view from) noexcept;
template void copy_swapped<8>(std::byte* to, bytes_view from) noexcept;

}  // namespace cql::detail
