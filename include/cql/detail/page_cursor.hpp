#pragma once

#include <memory>
#include <optional>

#include <cql/future.hpp>
#include <cql/result.hpp>
#include <cql/statement.hpp>

namespace cql::detail {

class session_core;

/// A position in a statement's pages, with the next page already asked for.
class page_cursor {
public:
    page_cursor(std::shared_ptr<session_core> session, statement query);
    page_cursor(page_cursor&&) noexcept;
    ~page_cursor();

    [[nodiscard]] bool finished() const noexcept { return finished_; }
    /// The paging state that gives the page at the position.
    [[nodiscard]] blob position() const;
    /// The same for the page that it last moved past.
    [[nodiscard]] blob previous_position() const;

    /// The page at the position, which must not be `finished()`. After a failure, this asks for it again.
    [[nodiscard]] future<result> current();
    /// Blocks for `current()`.
    [[nodiscard]] result wait();
    /// Moves past `page`, which `current()` gave, and asks for the one behind it.
    void advance(const result& page);
    /// From now on only `current()` asks for a page.
    void stop_prefetching() noexcept { prefetches_ = false; }

    [[nodiscard]] ref<executor> loop() const;

private:
    std::shared_ptr<session_core> session_;
    statement query_;
    ref<const rare_options> previous_;  ///< Those of `query_` before the last `advance`.
    future<result> fetching_;
    bool finished_ = false;
    bool prefetches_ = true;
};

[[noreturn]] void throw_stream_misused(const char* why);

}  // namespace cql::detail
