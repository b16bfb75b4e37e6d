#include "io/asio/asio_runtime.hpp"
#include "testing/cluster_state.hpp"

namespace cql::testing {

cluster::state::state(const cluster_options& options)
    : simulator{options.simulation_seed ? std::make_shared<io::simulator>(*options.simulation_seed)
                                        : nullptr},
      hosted{simulator ? *simulator : *io::make_asio_runtime(), options} {}

io::simulator& cluster::state::virtual_world() const {
    if (simulator) return *simulator;
    throw error{errc::invalid_argument, "this needs virtual time: set cluster_options::simulation_seed"};
}

cluster::cluster(std::size_t nodes) : cluster{cluster_options{.nodes = std::vector<node_options>(nodes)}} {}

cluster::cluster(const cluster_options& options) : state_{std::make_unique<state>(options)} {}

cluster::~cluster() = default;

std::string cluster::connection_string() const { return state_->hosted.connection_string(); }

std::size_t cluster::size() const { return state_->hosted.call(std::mem_fn(&server::cluster::size)); }

endpoint cluster::endpoint(std::size_t node) const {
    return state_->hosted.call([&](const server::cluster& nodes) { return nodes.endpoint(node); });
}

void cluster::stop(std::size_t node) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.stop(node); });
}

void cluster::start(std::size_t node) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.start(node); });
}

std::size_t cluster::join(const node_options& options) {
    return state_->hosted.call([&](server::cluster& nodes) { return nodes.join(options); });
}

void cluster::leave(std::size_t node) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.leave(node); });
}

std::size_t cluster::replace(std::size_t node, bool same_address) {
    return state_->hosted.call([&](server::cluster& nodes) { return nodes.replace(node, same_address); });
}

endpoint cluster::change_address(std::size_t node) {
    return state_->hosted.call([&](server::cluster& nodes) { return nodes.change_address(node); });
}

void cluster::reshard(std::size_t node, std::size_t shards) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.reshard(node, shards); });
}

void cluster::split_tablets(const std::string& keyspace, const std::string& table) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.split_tablets(keyspace, table); });
}

void cluster::merge_tablets(const std::string& keyspace, const std::string& table) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.merge_tablets(keyspace, table); });
}

void cluster::move_tablets(const std::string& keyspace, const std::string& table,
                           const std::optional<token>& position) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.move_tablets(keyspace, table, position); });
}

routing_counts cluster::routing() const {
    return state_->hosted.call(std::mem_fn(&server::cluster::routing));
}

void cluster::set_login(std::optional<credentials> login) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.set_login(std::move(login)); });
}

void cluster::forget_prepared(std::size_t node) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.forget_prepared(node); });
}

void cluster::lag_schema(std::size_t node, bool lagging) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.lag_schema(node, lagging); });
}

void cluster::withhold_events(bool on) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.withhold_events(on); });
}

void cluster::send_event(node_event what, const cql::endpoint& about) {
    state_->hosted.call(
        [&](server::cluster& nodes) { nodes.send_event({server::node_change{what, about}}); });
}

void cluster::send_event(const schema_change& change) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.send_event({change}); });
}

void cluster::advance(std::chrono::nanoseconds time) { state_->virtual_world().advance(time); }

std::chrono::steady_clock::time_point cluster::now() const { return state_->virtual_world().now(); }

void cluster::partition(std::size_t node, bool on) {
    state_->virtual_world().cut_off(endpoint(node).address, on);
}

void cluster::set_host(const std::string& name, std::vector<inet> addresses) {
    state_->virtual_world().set_host(name, std::move(addresses));
}

void cluster::record_requests(bool on) {
    state_->hosted.call([&](server::cluster& nodes) { nodes.monitor().record(on); });
}

std::vector<received_request> cluster::take_requests() {
    return state_->hosted.call([](server::cluster& nodes) { return nodes.monitor().take_requests(); });
}

std::size_t cluster::add_fault(fault rule) {
    return state_->hosted.call(
        [&](server::cluster& nodes) { return nodes.monitor().add_fault(std::move(rule)); });
}

std::size_t cluster::fault_hits(std::size_t fault) const {
    return state_->hosted.call([&](server::cluster& nodes) { return nodes.monitor().hits(fault); });
}

void cluster::clear_faults() {
    state_->hosted.call([](server::cluster& nodes) { nodes.monitor().clear_faults(); });
}

void cluster::release_held() { state_->hosted.call(std::mem_fn(&server::cluster::release_held)); }

}  // namespace cql::testing
