#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <cql/load_balancing.hpp>

namespace example {

/// A load-balancing policy of one's own: it uses one datacenter by day and another by night, and has
/// connections only to the one in use.
class follow_the_sun final : public cql::load_balancing_policy {
public:
    /// `dawn` and `dusk` are times of day in UTC.
    follow_the_sun(std::string by_day, std::string by_night, std::chrono::minutes dawn,
                   std::chrono::minutes dusk)
        : by_day_{std::move(by_day)}, by_night_{std::move(by_night)}, dawn_{dawn}, dusk_{dusk} {}

    void update(const cql::metadata& cluster, cql::policy_context& context) override {
        using std::chrono::days;
        // The context's clock, so that it can be tested in virtual time.
        const auto now = context.wall_time();
        const auto time_of_day = now - std::chrono::floor<days>(now);
        is_day_ = dawn_ <= time_of_day && time_of_day < dusk_;
        context.reconsider(((is_day_ ? dusk_ : dawn_) - time_of_day + days{1}) % days{1});

        cluster_ = cluster;  // Keeps the nodes alive.
        in_use_.clear();
        for (const cql::node& member : cluster_->nodes()) {
            if (distance_to(member) == cql::distance::local) in_use_.push_back(&member);
        }
    }

    [[nodiscard]] cql::distance distance_to(const cql::node& member) const override {
        return member.datacenter == (is_day_ ? by_day_ : by_night_) ? cql::distance::local
                                                                    : cql::distance::ignored;
    }

    void plan(const cql::routing_info&, cql::policy_context&, std::vector<const cql::node*>& nodes) override {
        ++turn_;
        for (std::size_t i = 0; i < in_use_.size(); ++i)
            nodes.push_back(in_use_[(turn_ + i) % in_use_.size()]);
    }

private:
    std::string by_day_;
    std::string by_night_;
    std::chrono::minutes dawn_;
    std::chrono::minutes dusk_;

    bool is_day_ = false;
    std::optional<cql::metadata> cluster_;
    std::vector<const cql::node*> in_use_;
    std::size_t turn_ = 0;
};

}  // namespace example
