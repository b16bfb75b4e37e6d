#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cql::detail {

/// What the driver can tell of a statement from its words alone, without parsing it.
struct statement_traits {
    enum class kind : std::uint8_t { select, write, use, other };

    /// Whether it may be sent again after it may have run. `marked` is the request's own word on that.
    [[nodiscard]] bool is_idempotent(std::optional<bool> marked, bool by_default) const noexcept {
        return !conditional && !counter && marked.value_or(by_default || is == kind::select);
    }

    kind is = kind::other;
    bool conditional = false;      ///< A write with an IF clause.
    bool counter = false;          ///< It adds to a counter. A marker does not show that; its type does.
    bool many_partitions = false;  ///< A batch, or a write with an IN.
    std::uint32_t markers = 0;     ///< Only those written `?`.
};

[[nodiscard]] statement_traits classify(std::string_view cql) noexcept;

}  // namespace cql::detail
