#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <cql/session.hpp>

namespace cql {
namespace detail {
class bulk_core;
}

/// The caller's name for a write, such as a line number or a queue's offset.
using bulk_tag = std::int64_t;

struct bulk_options {
    /// The most requests in flight. Below it, the writer finds what the cluster can bear.
    std::size_t max_concurrency = 4096;
    /// The most writes sent in a second, those that are sent again included.
    std::optional<double> rows_per_second{};
    /// Above 1, up to so many waiting rows of one partition go as one unlogged batch, where that cannot
    /// change which of this writer's writes wins. A row then has the timestamp of its batch's last.
    std::size_t rows_per_batch = 1;
    /// For how long after its first try a write that the cluster could not take is sent again, if that is
    /// safe.
    std::chrono::nanoseconds retry_for = std::chrono::minutes{1};
    /// There is no room while unfinished writes hold so many bytes.
    std::size_t max_bytes = std::size_t{16} << 20;
    /// The future of `add` fails while so many failures wait for a `flush`.
    std::size_t max_failures = 1000;
};

/// A write that is not known to be stored.
struct bulk_failure {
    bulk_tag tag;
    cql::outcome outcome;  ///< Over all tries.
    cql::error error;
};

struct bulk_progress {
    std::uint64_t added = 0;
    std::uint64_t stored = 0;
    std::uint64_t failed = 0;
    std::uint64_t resent = 0;     ///< Requests that the writer sent again, beyond the session's own retries.
    std::size_t concurrency = 0;  ///< How many requests it now allows itself.
};

/// Sends any number of writes as fast as the cluster can bear, in bounded memory. Of two writes to a cell the
/// one added later wins, in whatever order they arrive; changes to a list's items, and to counters, go by
/// arrival. Any thread may call any member, and none blocks.
class bulk_writer {
public:
    /// Throws `errc::invalid_argument` for an option that makes no sense.
    explicit bulk_writer(const session& db, const bulk_options& options = {});
    bulk_writer(bulk_writer&&) noexcept = default;
    bulk_writer& operator=(bulk_writer&&) = delete;
    /// Waits for the unfinished writes, except on a loop, where they go on without it. Failures that no
    /// `flush` has given are logged.
    ~bulk_writer();

    /// Takes an INSERT, UPDATE or DELETE without a condition. Anything else becomes a failure.
    ///
    /// The future is ready once there is room for another; wait for it, or memory has no bound. It fails once
    /// `max_failures` have piled up. The write is taken even then, and also if the future is cancelled.
    future<void> add(statement write, bulk_tag tag = 0);

    /// Completes once every earlier add is stored or has failed, with those of their failures that no other
    /// flush has given, in the order of adding. It cannot be cancelled. If it is dropped, they are logged.
    future<std::vector<bulk_failure>> flush();

    /// The tag of the latest add that is stored together with all before it. It never passes a failure.
    [[nodiscard]] std::optional<bulk_tag> watermark() const;

    [[nodiscard]] bulk_progress progress() const;

private:
    [[nodiscard]] detail::bulk_core& core() const;

    std::shared_ptr<detail::bulk_core> core_;
};

}  // namespace cql
