#include "topology/placement.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace cql::detail {
namespace {

/// How many replicas one group of nodes holds: a datacenter, or for SimpleStrategy the whole cluster.
struct group {
    std::optional<std::string_view> datacenter;
    std::size_t full_replicas = 0;
    std::size_t all_replicas = 0;
};

/// `3`, or `3/1` for three replicas of which one is transient.
std::optional<group> parse_factor(std::optional<std::string_view> datacenter, std::string_view text) {
    const std::size_t slash = text.find('/');
    const auto all = parse_integer<std::size_t>(trim(text.substr(0, slash)));
    const auto transient = slash == text.npos ? 0 : parse_integer<std::size_t>(trim(text.substr(slash + 1)));
    if (!all || !transient || *transient > *all) return std::nullopt;
    return group{datacenter, *all - *transient, *all};
}

std::vector<group> parse_groups(const std::map<std::string, std::string>& replication) {
    const auto strategy = replication.find("class");
    if (strategy == replication.end()) return {};
    const std::string_view name = std::string_view{strategy->second}.substr(strategy->second.rfind('.') + 1);
    const bool simple = name == "SimpleStrategy";
    if (!simple && name != "NetworkTopologyStrategy") return {};

    std::vector<group> groups;
    for (const auto& [key, value] : replication) {
        if (simple ? key != "replication_factor" : key == "class") continue;
        const auto parsed = parse_factor(simple ? std::nullopt : std::optional<std::string_view>{key}, value);
        if (!parsed) return {};
        groups.push_back(*parsed);
    }
    return groups;
}

/// Chooses a group's replicas for each range, by walking only that group's part of the ring.
class group_walk {
public:
    group_walk(const ring& tokens, const group& rule) : ring_{tokens}, rack_of_(tokens.nodes().size()) {
        std::map<std::string_view, std::size_t> racks;
        std::set<std::size_t> nodes;
        for (std::size_t range = 0; range < tokens.size(); ++range) {
            const node& owner = tokens.owner(range);
            if (rule.datacenter && owner.datacenter != *rule.datacenter) continue;
            ranges_.push_back(range);
            if (!nodes.insert(owner.index).second) continue;
            const std::string_view rack = rule.datacenter ? owner.rack : std::string_view{};
            rack_of_[owner.index] = racks.try_emplace(rack, racks.size()).first->second;
        }
        // The server marks the last replicas that it finds as transient.
        const std::size_t found = std::min(rule.all_replicas, nodes.size());
        wanted_ = std::min(rule.full_replicas, found);
        rack_repeats_ = rule.all_replicas - std::min(rule.all_replicas, racks.size());
    }

    [[nodiscard]] std::size_t wanted() const noexcept { return wanted_; }

    /// The ranges whose owners are the replicas of `range`. Ask for ranges in rising order.
    const std::vector<std::size_t>& choose(std::size_t range) {
        const std::size_t previous_start = start_;
        while (start_ < ranges_.size() && ranges_[start_] < range) ++start_;
        if (start_ == previous_start && chosen_.size() == wanted_) return chosen_;

        chosen_.clear();
        std::size_t repeats_left = rack_repeats_;
        for (std::size_t step = 0; step < ranges_.size() && chosen_.size() < wanted_; ++step) {
            const std::size_t candidate = ranges_[(start_ + step) % ranges_.size()];
            const std::size_t index = ring_.owner(candidate).index;
            const auto node_at = [&](std::size_t each) { return ring_.owner(each).index; };
            const auto rack_at = [&](std::size_t each) { return rack_of_[node_at(each)]; };
            if (std::ranges::contains(chosen_, index, node_at)) continue;
            if (std::ranges::contains(chosen_, rack_of_[index], rack_at)) {
                if (repeats_left == 0) continue;
                --repeats_left;
            }
            chosen_.push_back(candidate);
        }
        return chosen_;
    }

private:
    const ring& ring_;
    std::vector<std::size_t> rack_of_;
    std::vector<std::size_t> ranges_;
    std::size_t wanted_ = 0;
    std::size_t rack_repeats_ = 0;
    std::size_t start_ = 0;
    std::vector<std::size_t> chosen_;
};

}  // namespace

placement::placement(std::shared_ptr<const ring> tokens,
                     const std::map<std::string, std::string>& replication)
    : ring_{std::move(tokens)} {
    std::vector<group_walk> walks;
    for (const group& rule : parse_groups(replication))
        per_range_ += walks.emplace_back(*ring_, rule).wanted();

    const std::size_t ranges = ring_->size();
    replicas_.reserve(ranges * per_range_);
    std::vector<std::size_t> chosen;
    for (std::size_t range = 0; range < ranges; ++range) {
        chosen.clear();
        for (group_walk& walk : walks) std::ranges::copy(walk.choose(range), std::back_inserter(chosen));
        std::ranges::sort(chosen, {}, [&](std::size_t each) { return (each + ranges - range) % ranges; });
        for (const std::size_t each : chosen) replicas_.push_back(&ring_->owner(each));
    }
}

}  // namespace cql::detail
