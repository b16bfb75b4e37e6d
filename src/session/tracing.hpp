#pragma once

#include <cql/future.hpp>
#include <cql/trace.hpp>

namespace cql::detail {

class session_core;
class worker;

/// What `session::fetch_trace` does. `session` is kept until the fetch ends.
future<trace> fetch_trace(std::shared_ptr<session_core> session, worker& home, const uuid& id);

/// One loop's part in `config::sample_traces`.
class trace_sampler {
public:
    explicit trace_sampler(worker& owner) noexcept : worker_{owner} {}

    [[nodiscard]] bool should_sample() noexcept;
    /// Fetches a sampled request's trace, and gives it to the handler.
    void collect(const uuid& id) noexcept;

private:
    worker& worker_;
    std::size_t fetching_ = 0;
};

}  // namespace cql::detail
