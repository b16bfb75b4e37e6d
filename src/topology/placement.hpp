#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "topology/ring.hpp"

namespace cql::detail {

/// The replicas of every range of a ring under one keyspace's replication settings. Immutable.
class placement {
public:
    /// `replication` is as in `system_schema.keyspaces`. A strategy other than SimpleStrategy and
    /// NetworkTopologyStrategy, or a factor that is not a number, gives no replicas for any token.
    placement(std::shared_ptr<const ring> tokens, const std::map<std::string, std::string>& replication);

    /// The full replicas in ring order. Transient ones, which hold no repaired data, are left out.
    [[nodiscard]] std::span<const node* const> replicas(const token& position) const noexcept {
        if (per_range_ == 0) return {};
        return {replicas_.data() + ring_->range_of(position) * per_range_, per_range_};
    }

private:
    std::shared_ptr<const ring> ring_;
    std::size_t per_range_ = 0;
    std::vector<const node*> replicas_;
};

}  // namespace cql::detail
