#pragma once

#include <cstdint>
#include <optional>

#include <cql/detail/bytes.hpp>

namespace cql::server {

/// A paging state as clients have it: the engine's, and the number of the page, which faults can match.
struct page_ticket {
    std::uint32_t number = 1;
    std::optional<bytes_view> resume;  ///< The engine's state; empty for the start.

    [[nodiscard]] blob encode() const;
    /// The ticket of the first page if there is no `state`, and nothing if `state` is not a ticket.
    [[nodiscard]] static std::optional<page_ticket> decode(std::optional<bytes_view> state);
};

}  // namespace cql::server
