// bench-routing NODES CHOICES: finds the replicas of random tokens and has the default policy pick one, for
// callgrind to count the instructions of `choose_replicas`.
#include <cstdlib>

#include <cql/load_balancing.hpp>

#include "topology/snapshot.hpp"

namespace {

/// Every node is up and idle.
class quiet_loop final : public cql::policy_context {
public:
    [[nodiscard]] bool is_up(const cql::node&) const noexcept override { return true; }
    [[nodiscard]] std::size_t in_flight(const cql::node&) const noexcept override { return 0; }
    [[nodiscard]] std::chrono::steady_clock::time_point now() const noexcept override { return {}; }
    [[nodiscard]] std::chrono::system_clock::time_point wall_time() const noexcept override { return {}; }
    std::uint64_t random(std::uint64_t bound) noexcept override { return ++turn_ % bound; }
    cql::attempt_watch watch_attempts(std::function<void(const cql::finished_attempt&)>) override {
        return {};
    }
    void reconsider(std::chrono::nanoseconds) override {}
    void log(std::string_view) const noexcept override {}

private:
    std::uint64_t turn_ = 0;
};

std::vector<cql::token> random_tokens(std::size_t count) {
    static std::int64_t key = 0;
    std::vector<cql::token> tokens;
    for (; tokens.size() < count; ++key)
        tokens.push_back(*cql::token::of(cql::partitioner::murmur3, std::as_bytes(std::span{&key, 1})));
    return tokens;
}

[[gnu::noinline]] std::size_t choose_replicas(const cql::detail::placement& placed,
                                              cql::load_balancing_policy& policy, quiet_loop& loop,
                                              const std::vector<cql::token>& positions) {
    std::size_t chosen = 0;
    for (const cql::token& position : positions) {
        const cql::routing_info request{.token = position, .replicas = placed.replicas(position)};
        if (request.replicas.size() == 3 && policy.pick(request, loop)) ++chosen;
    }
    return chosen;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return EXIT_FAILURE;
    std::vector<cql::detail::ring_member> members(std::stoul(argv[1]));
    for (std::size_t index = 0; index < members.size(); ++index) {
        members[index].node = {.datacenter = "dc1", .rack = std::to_string(index % 3)};
        members[index].tokens = random_tokens(256);
    }
    const auto cluster = std::make_shared<cql::detail::snapshot>();
    cluster->ring = std::make_shared<const cql::detail::ring>(members);
    const cql::detail::placement placed{cluster->ring, {{"class", "NetworkTopologyStrategy"}, {"dc1", "3"}}};

    quiet_loop loop;
    const auto policy = cql::token_aware(cql::dc_aware("dc1"))();
    policy->update(cql::metadata{cluster}, loop);
    const std::vector<cql::token> positions = random_tokens(std::stoul(argv[2]));
    return choose_replicas(placed, *policy, loop, positions) == positions.size() ? EXIT_SUCCESS
                                                                                 : EXIT_FAILURE;
}
