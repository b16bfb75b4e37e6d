#include "server/cluster.hpp"

#include <fmt/core.h>

#include "server/front/node_server.hpp"
#include "server/system/system_keyspaces.hpp"

namespace cql::server {
namespace {

constexpr std::size_t tokens_per_node = 16;
constexpr std::uint32_t loopback_network = 0x7F00'0000;
/// A loopback address that no node has.
constexpr std::uint32_t claim_host = 0xFF'FFFE;

inet loopback(std::size_t host) {
    return inet::from_bytes(encode_integer(loopback_network | static_cast<std::uint32_t>(host))).value();
}

inet address_of(std::size_t node) { return loopback(node + 1); }

void ignore_client(std::unique_ptr<io::stream> /*socket*/) {}

}  // namespace

cluster::cluster(io::reactor& loop, const testing::cluster_options& options, benchmark_options benchmark)
    : shared_{.loop = loop,
              .db = {{options.name, options.partitioner, options.max_protocol}, loop.random_seed()},
              .benchmark = benchmark},
      token_seed_{options.simulation_seed.value_or(0)},
      port_{options.port} {
    if (options.nodes.empty()) throw error{errc::invalid_argument, "a cluster needs at least one node"};
    if (options.partitioner == partitioner::unknown) {
        throw error{errc::invalid_argument, "a cluster's partitioner must be murmur3 or random"};
    }
    shared_.announce = [this](const schema_change& change) {
        for (const auto& node : nodes_) node->evict(change);
        broadcast(event{change});
    };
    if (port_ == 0) claim_free_port(options.nodes.size());
    for (const testing::node_options& node : options.nodes) join(node);
    create_system_keyspaces(shared_.db);
    if (benchmark.canned) create_benchmark_tables(shared_.db);
}

cluster::~cluster() = default;

/// While the port stays bound on some address, the system gives it to no outgoing connection, and on this
/// address to no other cluster. So a node that has stopped finds it free again.
void cluster::claim_free_port(std::size_t nodes) {
    constexpr int attempts = 20;
    for (int attempt = 1;; ++attempt) {
        port_claim_ = shared_.loop.listen({loopback(claim_host), 0}, ignore_client);
        port_ = port_claim_->local_endpoint().port;
        try {
            for (std::size_t node = 0; node < nodes; ++node) {
                shared_.loop.listen({address_of(node), port_}, ignore_client).reset();
            }
            return;
        } catch (const std::system_error&) {
            if (attempt == attempts) throw;
        }
    }
}

endpoint cluster::endpoint(std::size_t node) const {
    check_exists(node);
    return shared_.db.members.all()[node].node.endpoint;
}

void cluster::stop(std::size_t node) {
    check_exists(node);
    if (!nodes_[node]->is_running()) return;
    nodes_[node]->stop();
    set_status(node, false);
}

void cluster::start(std::size_t node) {
    check_exists(node);
    if (nodes_[node]->is_running()) return;
    nodes_[node]->start(endpoint(node));
    set_status(node, true);
}

std::size_t cluster::join(const testing::node_options& options) {
    const std::size_t node = nodes_.size();
    const cql::endpoint address{address_of(node), port_};
    auto added = std::make_unique<node_server>(shared_, node);
    added->start(address);
    shared_.db.members.join({.node = {.host_id = shared_.db.new_uuid(),
                                      .endpoint = address,
                                      .datacenter = options.datacenter,
                                      .rack = options.rack,
                                      .release_version = std::string{release_version}},
                             .tokens = tokens_for(node)});
    nodes_.push_back(std::move(added));
    broadcast({event::topology_change, "NEW_NODE", address});
    set_status(node, true);
    return node;
}

void cluster::release_held() {
    for (const auto& node : nodes_) node->release_held();
}

void cluster::check_exists(std::size_t node) const {
    if (node < nodes_.size()) return;
    throw error{errc::invalid_argument,
                fmt::format("there is no node {}: the cluster has nodes 0 to {}", node, nodes_.size() - 1)};
}

/// The same in every run, so that a test always sees the same replicas.
std::vector<token> cluster::tokens_for(std::size_t node) const {
    std::vector<token> tokens;
    for (std::size_t i = 0; i < tokens_per_node; ++i) {
        const std::string seed = fmt::format("{}/{}/{}", token_seed_, node, i);
        tokens.push_back(token::of(shared_.db.identity.partitioner, detail::as_bytes(seed)).value());
    }
    return tokens;
}

void cluster::set_status(std::size_t node, bool up) {
    shared_.db.members.set_up(node, up);
    broadcast({event::status_change, up ? "UP" : "DOWN", endpoint(node)});
}

void cluster::broadcast(const event& news) {
    for (const auto& node : nodes_) node->push(news);
}

}  // namespace cql::server
