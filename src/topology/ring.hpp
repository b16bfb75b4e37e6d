#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <cql/node.hpp>
#include <cql/token.hpp>

namespace cql::detail {

/// A node with the tokens it owns, which may be none.
struct ring_member {
    cql::node node;
    std::vector<token> tokens;

    friend bool operator==(const ring_member&, const ring_member&) = default;
};

/// The nodes of a cluster and their places on the token ring. Immutable.
class ring {
public:
    /// Keeps the members' order, and sets each node's `index`.
    explicit ring(std::span<const ring_member> members);
    ring(const ring&) = delete;
    ring& operator=(const ring&) = delete;

    [[nodiscard]] const std::vector<node>& nodes() const noexcept { return nodes_; }

    /// The number of ranges, which is that of tokens. Range `i` ends at the `i`th lowest token.
    [[nodiscard]] std::size_t size() const noexcept { return ends_.size(); }
    [[nodiscard]] std::span<const token> ends() const noexcept { return ends_; }
    [[nodiscard]] const node& owner(std::size_t range) const noexcept { return nodes_[owners_[range]]; }
    /// The range that holds `position`, in constant time for evenly spread tokens. The ring must not be
    /// empty.
    [[nodiscard]] std::size_t range_of(const token& position) const noexcept;

private:
    std::vector<node> nodes_;
    std::vector<token> ends_;
    std::vector<std::uint32_t> owners_;
    /// For each value of a token's leading bits, the first range that ends at or after it.
    std::vector<std::uint32_t> first_range_;
    int bucket_shift_ = 63;
};

}  // namespace cql::detail
