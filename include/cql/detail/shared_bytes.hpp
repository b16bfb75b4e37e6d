#pragma once

#include <cql/detail/bytes.hpp>

namespace cql::detail {

/// Bytes that do not change once written. Copies share them if they are many; for a few, a count of owners
/// would cost more than it saves.
class shared_bytes {
public:
    /// Replaces them by what `content(buffer)` appends.
    void assign(std::invocable<byte_buffer&> auto&& content) {
        many_.reset();
        few_.truncate(0);
        content(few_);
        if (few_.size() >= worth_sharing) share();
    }

    [[nodiscard]] bytes_view view() const noexcept { return many_ ? many_->bytes.view() : few_.view(); }
    [[nodiscard]] std::size_t size() const noexcept { return view().size(); }

private:
    static constexpr std::size_t worth_sharing = 512;

    /// Moves `few_` to `many_`.
    void share();

    struct block final : ref_counted {
        explicit block(byte_buffer written) noexcept : bytes{std::move(written)} {}
        byte_buffer bytes;
    };

    byte_buffer few_;
    ref<const block> many_;
};

}  // namespace cql::detail
