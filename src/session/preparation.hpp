#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <cql/future.hpp>
#include <cql/statement.hpp>

#include "session/job.hpp"

namespace cql::detail {

/// The PREPAREs that one loop has in flight. All who want the same text on the same node share one, and each
/// of them keeps its own deadline.
class preparations {
public:
    explicit preparations(worker& owner) noexcept : worker_{owner} {}

    /// Prepares `wanted` on `node`, or on any if none is given or it is down. Then `waiter` hears
    /// `on_prepared` or `on_not_prepared`, or `proceed` if it should ask again.
    void join(const statement_key& wanted, const std::optional<uuid>& node, job& waiter);

private:
    class preparation;
    using key = std::pair<statement_key, std::optional<uuid>>;

    void drop_unwanted() noexcept;

    worker& worker_;
    std::map<key, preparation*> in_flight_;
    std::size_t drop_unwanted_at_ = 0;
};

/// What `session::prepare` does.
future<prepared> start_prepare(worker& owner, std::string_view text, const option_values& options);

}  // namespace cql::detail
