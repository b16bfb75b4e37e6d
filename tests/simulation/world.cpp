#include "simulation/world.hpp"

namespace test {
namespace {

cql::testing::cluster_options in_virtual_time(cql::testing::cluster_options options) {
    options.simulation_seed = options.simulation_seed.value_or(1);
    return options;
}

}  // namespace

world::world(cql::testing::cluster_options options, int replicas)
    : cluster{in_virtual_time(std::move(options))} {
    const cql::session admin = cql::connect(cluster.config()).get();
    admin
        .execute(
            "CREATE KEYSPACE ks WITH replication = {'class': 'NetworkTopologyStrategy', "
            "'replication_factor': " +
            std::to_string(replicas) + "}")
        .get();
    admin.execute("CREATE TABLE ks.t (k int PRIMARY KEY, v text)").get();
    admin.close().get();
    cluster.record_requests();
}

world::~world() {
    for (const cql::session& each : sessions_) each.close(0s).get();
}

cql::session world::connect(const cql::config& settings) {
    const cql::session& db = sessions_.emplace_back(cql::connect(settings).get());
    for (int k = 0; k < 40; ++k) {
        db.execute(insert_text, k, std::to_string(k)).get();
        db.execute(select_text, k).get();
    }
    static_cast<void>(cluster.take_requests());
    return db;
}

std::vector<cql::testing::received_request> world::take(request_kind kind) {
    std::vector<cql::testing::received_request> requests = cluster.take_requests();
    std::erase_if(requests, [&](const auto& each) { return each.kind != kind; });
    return requests;
}

std::vector<std::size_t> world::take_coordinators() {
    std::vector<std::size_t> nodes;
    for (const auto& request : take()) nodes.push_back(request.node);
    return nodes;
}

node_set world::readers(const cql::session& db) {
    take();
    read_all(db);
    return distinct(take_coordinators());
}

cql::node_metrics world::metrics_of(const cql::session& db, std::size_t node) const {
    for (const cql::node_metrics& each : db.metrics().nodes) {
        if (each.node.endpoint == cluster.endpoint(node)) return each;
    }
    throw std::logic_error{"the session has no pool for that node"};
}

node_events::node_events(const cql::session& db)
    : watching_{db.on_event([this](const cql::event& news) {
          constexpr std::array verbs{"added ", "removed ", "up ", "down ", "moved "};
          if (const auto* const node = std::get_if<cql::node_change>(&news))
              seen_.push_back(verbs.at(static_cast<std::size_t>(node->change)) +
                              to_string(node->node.endpoint.address));
      })} {}

void read_all(const cql::session& db) {
    for (int k = 0; k < 40; ++k)
        CHECK(db.execute(select_text, k).get().one<std::string>() == std::to_string(k));
}

}  // namespace test
