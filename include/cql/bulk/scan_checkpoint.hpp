#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace cql {

struct scan_progress {
    /// The share of its part of the ring that the application has finished with, from 0 to 1.
    double fraction = 0;
    /// The rows in the pages that its checkpoint has passed, over all runs.
    std::uint64_t rows = 0;
    bool finished = false;
};

/// Where a scan can be resumed: one line of ASCII, to store anywhere. The empty one is the start. It holds
/// keys of the table, and the server trusts a part of it, so keep it from strangers.
class scan_checkpoint {
public:
    scan_checkpoint() = default;
    /// Nothing is checked until it is used.
    explicit scan_checkpoint(std::string text) noexcept : text_{std::move(text)} {}

    [[nodiscard]] const std::string& text() const noexcept { return text_; }
    [[nodiscard]] bool empty() const noexcept { return text_.empty(); }
    /// How far its scan had come. Throws `errc::bad_checkpoint` if it is damaged.
    [[nodiscard]] scan_progress progress() const;

    friend bool operator==(const scan_checkpoint&, const scan_checkpoint&) = default;

private:
    std::string text_;
};

}  // namespace cql
