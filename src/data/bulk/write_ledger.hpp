#pragma once

#include <list>
#include <vector>

#include <cql/bulk/writer.hpp>

namespace cql::detail {

/// What has become of a bulk writer's adds. It keeps only the unfinished ones and the failures not yet taken,
/// so one slow write costs no memory for those that overtake it.
class write_ledger {
    struct entry {
        std::uint64_t number;
        bulk_tag tag;
        std::optional<bulk_tag> tag_before;
    };
    using entries = std::list<entry, block_allocator<entry>>;

public:
    using ticket = entries::const_iterator;

    [[nodiscard]] ticket open(bulk_tag tag);
    void store(ticket write) noexcept;
    void fail(ticket write, const error& cause);

    [[nodiscard]] const bulk_progress& counts() const noexcept { return counts_; }
    /// Whether the first `adds` are all stored or failed.
    [[nodiscard]] bool has_finished(std::uint64_t adds) const noexcept;
    [[nodiscard]] std::optional<bulk_tag> watermark() const noexcept;

    [[nodiscard]] std::size_t failures_kept() const noexcept { return failures_.size(); }
    /// There must be one.
    [[nodiscard]] const error& latest_failure() const noexcept { return failures_.back().failure.error; }
    /// Those among the first `adds`, in order.
    [[nodiscard]] std::vector<bulk_failure> take_failures(std::uint64_t adds);

private:
    struct numbered_failure {
        std::uint64_t number;
        bulk_failure failure;
    };

    entries unfinished_;
    std::optional<entry> first_failed_;
    std::optional<bulk_tag> last_tag_;
    std::vector<numbered_failure> failures_;
    bulk_progress counts_;
};

}  // namespace cql::detail
