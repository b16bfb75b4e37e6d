#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include <cql/detail/bytes.hpp>
#include <cql/detail/shared_bytes.hpp>
#include <cql/error.hpp>

namespace cql::detail {

void throw_malformed(std::string_view why) {
    throw error{errc::malformed_message, fmt::format("malformed message: {}", why), outcome::unknown};
}

void throw_truncated() { throw_malformed("a length or count reaches past its end"); }

blob to_blob(bytes_view bytes) { return {bytes.begin(), bytes.end()}; }

std::span<std::byte> byte_buffer::spare() noexcept { return {data_ + size_, capacity_ - size_}; }

void shared_bytes::share() { many_ = make_ref<block>(std::move(few_)); }

void byte_buffer::erase_front(std::size_t size) noexcept {
    size_ -= size;
    if (size != 0 && size_ != 0) std::memmove(data_, data_ + size, size_);
}

void byte_buffer::grow(std::size_t extra) {
    const std::size_t capacity = block_capacity(std::max(size_ + extra, 2 * capacity_));
    auto* const larger = static_cast<std::byte*>(allocate_block(capacity));
    if (data_) {
        std::memcpy(larger, data_, size_);
        free_block(data_, capacity_);
    }
    data_ = larger;
    capacity_ = capacity;
}

void byte_buffer::throw_too_long(std::size_t size, std::size_t limit) {
    throw error{errc::invalid_argument,
                fmt::format("{} bytes is more than the protocol's limit of {}", size, limit)};
}

}  // namespace cql::detail
