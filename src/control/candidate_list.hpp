#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "connection/dialer.hpp"

namespace cql::detail {

/// A host as the user named it.
struct contact_point {
    std::string host;
    std::uint16_t port = 0;
};

/// Hands out the addresses to try for a control connection, each once a round: a few known nodes, then
/// the contact points, resolved anew since the whole cluster may have moved, and then the other known nodes.
class candidate_list {
public:
    using handler = std::function<void(std::optional<destination>)>;

    candidate_list(io::reactor& loop, std::vector<contact_point> contacts)
        : loop_{loop}, contacts_{std::move(contacts)} {}

    void start_round(const std::vector<destination>& known_nodes);
    /// Calls `take`, at once or later, with the next address, or with none when the round is over.
    /// This object must last until then, or until its loop has stopped.
    void next(handler take);

    /// What the contact points were last resolved to.
    [[nodiscard]] const std::vector<destination>& contact_addresses() const noexcept {
        return contact_addresses_;
    }
    /// The names that could not be resolved then.
    [[nodiscard]] const std::vector<error>& unresolved() const noexcept { return unresolved_; }

private:
    void resolve(std::size_t index, handler take);
    void offer(const destination& target);

    io::reactor& loop_;
    std::vector<contact_point> contacts_;
    std::vector<destination> contact_addresses_;
    std::vector<error> unresolved_;
    std::deque<destination> queue_;
    std::vector<destination> last_resort_;
    std::set<endpoint> offered_;
    bool resolved_ = false;
};

}  // namespace cql::detail
