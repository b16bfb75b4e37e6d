#pragma once

#include <atomic>
#include <forward_list>
#include <mutex>
#include <optional>
#include <string>

#include <cql/detail/binding.hpp>
#include <cql/token.hpp>

#include "protocol/answers.hpp"
#include "types/statement_traits.hpp"

namespace cql::detail {

/// The cell at `index` of a statement's encoded values.
[[nodiscard]] inline cell nth_value(bytes_view values, std::size_t index) {
    byte_reader in{values};
    for (; index > 0; --index) in.read_cell();
    return in.read_cell();
}

/// What tells one prepared statement from another. It only refers to its strings.
struct statement_key {
    std::string_view text;
    std::string_view keyspace;  ///< Empty for the session's.

    friend auto operator<=>(const statement_key&, const statement_key&) = default;
};

/// What a `cql::prepared` points to. Thread-safe.
///
/// Its markers never change, because values are encoded for them. What the server calls it and which columns
/// it returns can: each such state is a revision, kept for the statement's life so that a request can point
/// to the one that it was sent with.
class prepared_statement final : public bind_target {
public:
    struct revision {
        blob id;
        blob metadata_id;
        ref<const column_set> columns;
    };

    /// `epoch` is the `prepared_cache::epoch()` from before the server was asked.
    prepared_statement(const statement_key& key, protocol::prepared answer, std::uint64_t session_id,
                       std::uint64_t epoch);

    [[nodiscard]] static const prepared_statement& of(const bind_target& target) noexcept {
        return static_cast<const prepared_statement&>(target);
    }

    [[nodiscard]] statement_key key() const noexcept { return {text, prepared_in}; }
    [[nodiscard]] const revision& current() const noexcept {
        return *current_.load(std::memory_order_acquire);
    }
    void revise(revision latest) const;

    /// Whether the markers are known to be right for the schema as of `epoch`.
    [[nodiscard]] bool is_checked(std::uint64_t epoch) const noexcept {
        return checked_epoch_.load(std::memory_order_relaxed) >= epoch;
    }
    /// Takes over what a later preparation of the same text found. False, and no longer `is_checked`, if
    /// its markers differ so that our values would mean something else to the server.
    bool confirm(const prepared_statement& later) const;

    /// The token of the partition that `values` name, if they name one.
    [[nodiscard]] std::optional<token> token_of(partitioner scheme, bytes_view values) const;

    const std::string text;
    const std::string prepared_in;
    const std::uint64_t session;
    const statement_traits traits;
    const std::string keyspace;  ///< Of its markers' table; if it has none, `prepared_in`.
    const std::string table;     ///< Empty if it has no markers.
    const bool uses_tablets;

private:
    static constexpr std::uint64_t never_checked = 0;

    const std::vector<std::uint16_t> key_indexes_;
    const bool is_on_change_log_;
    mutable std::atomic<std::uint64_t> checked_epoch_;
    mutable std::atomic<const revision*> current_{nullptr};
    mutable std::mutex mutex_;
    mutable std::forward_list<revision> revisions_;
};

}  // namespace cql::detail
