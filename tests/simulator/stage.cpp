#include "simulator/stage.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace simulator {
namespace {

constexpr const char* host_name = "db.test";
constexpr const char* local_datacenter = "here";

std::string schema(std::size_t replicas) {
    std::string script = fmt::format(
        "CREATE KEYSPACE ks WITH replication = {{'class': 'NetworkTopologyStrategy', 'replication_factor': "
        "{}}};"
        "CREATE TABLE ks.fixed (k int PRIMARY KEY, v text);"
        "CREATE TABLE ks.marks (k int PRIMARY KEY, marks list<int>);"
        "CREATE TABLE ks.bulk (p int, c int, v int, marks list<int>, PRIMARY KEY (p, c));"
        "CREATE TABLE ks.counts (k int PRIMARY KEY, n counter);"
        "CREATE TABLE ks.latest (k int PRIMARY KEY, v int);",
        replicas);
    for (int key = 0; key < fixed_rows; ++key)
        script += fmt::format("INSERT INTO ks.fixed (k, v) VALUES ({}, '{}');", key, fixed_value(key));
    return script;
}

}  // namespace

std::string fixed_value(int key) { return std::to_string(key) + std::string(key % 8 == 0 ? 900 : 3, 'v'); }

stage::stage(std::uint64_t seed, std::shared_ptr<spdlog::logger> log, tally& results)
    : chance{seed}, results{results}, cluster{draw_cluster(seed)}, config{cluster.config()} {
    update_host_name();
    config.contact_points({fmt::format("{}:{}", host_name, cluster.endpoint(0).port)})
        .keyspace("ks")
        .logger(std::move(log));
    draw_settings();
    draw_policies();
    db = cql::connect(config).get();
}

cql::testing::cluster_options stage::draw_cluster(std::uint64_t seed) {
    const std::size_t local = chance.between(1, 4);
    const std::size_t remote = chance.one_in(3) ? chance.between(1, 2) : 0;
    const auto version = chance.one_of({cql::protocol_version::v3, cql::protocol_version::v4,
                                        cql::protocol_version::v5, cql::protocol_version::v5});
    has_checksums = version == cql::protocol_version::v5;
    cql::testing::cluster_options options{.nodes = {}, .max_protocol = version, .simulation_seed = seed};
    if (chance.one_in(3)) {
        options.shards = chance.between(1, 3);
        // Protocol v3 has no payloads to tell of tablets.
        options.tablets_per_table =
            chance.one_in(3) || version == cql::protocol_version::v3 ? 0 : chance.between(1, 6);
        has_tablets = options.tablets_per_table != 0;
    }
    for (std::size_t number = 0; number < local + remote; ++number) {
        using enum cql::testing::shard_access;
        options.nodes.push_back(
            {.datacenter = number < local ? local_datacenter : "there",
             .rack = fmt::format("rack{}", number % 2),
             .token_count = chance.between(1, 4),
             .shards = options.shards,
             .shard_access = chance.one_of({by_port, by_port, behind_nat, firewalled, no_port})});
        members.push_back({number, options.nodes.back()});
    }
    options.init_script = schema(chance.between(1, std::min<std::size_t>(local, 3)));
    return options;
}

void stage::draw_settings() {
    using cql::consistency;
    config.io_threads(chance.one_of({1, 1, 2}));
    config.connections_per_node(chance.one_of({1, 1, 2}));
    config.requests_per_connection(chance.one_of({2, 8, 2048}));
    config.request_budget(chance.one_in(8) ? 12'000 : 1 << 20);
    config.timeout(chance.one_of<nanoseconds>({200ms, 3s, 12s}));
    config.connect_timeout(chance.one_of<nanoseconds>({300ms, 5s}));
    config.heartbeat_interval(chance.one_of<nanoseconds>({10s, 30s}));
    config.refresh_interval(chance.one_of<nanoseconds>({20s, 1min}));
    config.consistency(chance.one_of({consistency::one, consistency::local_quorum, consistency::quorum}));
    config.compression(chance.one_in(4) ? cql::compression::lz4 : cql::compression::none);
    config.connect_in_background(chance.one_in(4));
    config.schema_keyspaces({"ks"});
}

void stage::draw_policies() {
    const cql::remote_failover failover{chance.below(3), chance.one_in(2)};
    auto balancing = chance.one_of({cql::dc_aware(local_datacenter, failover), cql::round_robin(),
                                    cql::rack_aware(local_datacenter, "rack0", failover)});
    prefers_replicas_ = !chance.one_in(4);
    if (prefers_replicas_) balancing = cql::token_aware(balancing);
    if (chance.one_in(4)) {
        balancing = cql::latency_aware(balancing);
        prefers_replicas_ = false;
    }
    const auto keep = [](const cql::node& each) {
        return each.datacenter == local_datacenter || each.rack == "rack0";
    };
    config.load_balancing(chance.one_in(4) ? cql::node_filter(balancing, keep) : balancing);

    // The last retries everything, so that only the driver stands between it and a doubled write.
    struct reckless final : cql::retry_policy {
        cql::retry_decision decide(const cql::failed_attempt& attempt,
                                   cql::policy_context& context) override {
            if (attempt.failures > 4) return cql::retry_decision::fail;
            return context.random(2) == 0 ? cql::retry_decision::same_node : cql::retry_decision::next_node;
        }
    };
    config.retry(chance.one_of<cql::policy_factory<cql::retry_policy>>(
        {cql::default_retry(), cql::fallthrough_retry(), cql::logging_retry(cql::downgrading_retry()),
         cql::make_policy<reckless>()}));
    config.speculation(chance.one_of({cql::no_speculation(), cql::constant_speculation(),
                                      cql::constant_speculation(300us, 2), cql::percentile_speculation(90)}));
    config.reconnection(chance.one_of({cql::exponential_reconnection(), cql::constant_reconnection(1s)}));
}

void stage::expect(bool holds, std::string_view promise, std::string_view detail) {
    if (!holds)
        results.broken_promises.push_back(fmt::format("{}{}{}", promise, detail.empty() ? "" : ": ", detail));
}

cql::session stage::another_session() const {
    return cql::connect(cql::config{config}.connect_in_background()).get();
}

void stage::close_session(std::optional<nanoseconds> grace) {
    const cql::metrics counts = db->metrics();
    results.retries += counts.retries;
    results.speculations += counts.speculations;
    if (grace) {
        ++closing_;
        const auto limit = cluster.now() + std::min<nanoseconds>(*grace, 1min) + 10ms;
        db->close(*grace).then([this, limit](const cql::expected<void>&) {
            --closing_;
            expect(cluster.now() <= limit, "close ends with its grace");
        });
    }
    db.reset();
}

void stage::replace_session(std::optional<nanoseconds> grace) {
    close_session(grace);
    db = another_session();
}

void stage::update_host_name() {
    std::vector<cql::inet> addresses;
    addresses.reserve(members.size());
    for (const member& each : members) addresses.push_back(cluster.endpoint(each.number).address);
    cluster.set_host(host_name, addresses);
}

bool stage::is_full_pool(std::size_t connections, const member& node) const {
    const std::size_t loops = config.values().io_threads;
    const std::size_t shards = std::max<std::size_t>(*node.options.shards, 1);
    const std::size_t per_shard = (config.values().connections_per_node + shards - 1) / shards;
    return std::max(loops, shards) * per_shard <= connections && connections <= loops * shards * per_shard;
}

/// A key is misrouted once to learn its tablet, and then at most once for each replica that it has no
/// connection to yet. One more may find its connection full with a heartbeat.
void stage::expect_right_shards() {
    constexpr std::size_t reads = 16;
    const std::size_t allowed = has_tablets ? 5 : 1;
    if (!prefers_replicas_ || *members.front().options.shards == 0) return;
    const cql::prepared read = db->prepare("SELECT v FROM fixed WHERE k = ?").get();
    const int key = static_cast<int>(chance.below(fixed_rows));
    const cql::testing::routing_counts before = cluster.routing();
    for (std::size_t count = 0; count < reads; ++count) {
        // Outrun attempts are answered, and a firewalled port is given up on.
        cluster.advance(has_tablets ? 6s : 10ms);
        db->execute(read.bind(key).consistency(cql::consistency::one).idempotent(false)).get();
    }
    expect(cluster.routing().misrouted - before.misrouted <= allowed, "requests come to their shard");
}

void stage::expect_same_nodes() {
    const cql::metrics counts = db->metrics();
    const cql::metadata known = db->metadata();
    expect(known.nodes().size() == members.size(), "the session knows as many nodes as there are");
    for (const member& each : members) {
        const cql::endpoint address = cluster.endpoint(each.number);
        const auto listed = std::ranges::find(known.nodes(), address, &cql::node::endpoint);
        expect(listed != known.nodes().end(), "the session knows each node", to_string(address));
        if (listed == known.nodes().end() || each.options.datacenter != local_datacenter) continue;

        const auto pooled = std::ranges::find(counts.nodes, *listed, &cql::node_metrics::node);
        expect(
            pooled != counts.nodes.end() && is_full_pool(pooled->connections, each) && pooled->in_flight == 0,
            "each local node has a full, idle pool", to_string(address));
        const auto own =
            db->execute(cql::statement{"SELECT host_id FROM system.local"}.route_to(*listed)).get();
        expect(own.one<cql::uuid>() == listed->host_id, "each node is the one that the session takes it for");
    }
}

void stage::expect_same_schema() {
    using name_pair = std::tuple<std::string, std::string>;
    std::set<name_pair> known;
    const auto keyspace = db->metadata().keyspace("ks");
    for (const auto& [name, table] : keyspace->tables) {
        for (const cql::column_metadata& column : table->columns) known.emplace(name, column.name);
    }
    std::set<name_pair> actual;
    for (const name_pair& each : db->query<name_pair>(
             "SELECT table_name, column_name FROM system_schema.columns WHERE keyspace_name = 'ks'"))
        actual.insert(each);
    expect(known == actual, "the session knows the schema as it is");
}

void stage::expect_converged() {
    const cql::metrics counts = db->metrics();
    expect(db->is_ready(), "the session is ready once the faults are over");
    expect(counts.queued == 0 && counts.request_bytes == 0, "the session holds no request");
    expect_same_nodes();
    expect_same_schema();
    expect_right_shards();
}

}  // namespace simulator
