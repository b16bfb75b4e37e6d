#include "server/cluster.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "server/engine/script.hpp"
#include "server/front/node_server.hpp"
#include "server/front/sni_proxy.hpp"
#include "server/system/system_keyspaces.hpp"

namespace cql::server {
namespace {

using testing::node_event;

constexpr std::uint32_t loopback_network = 0x7F00'0000;
constexpr std::uint32_t private_network = 0x0A00'0000;
/// A loopback address that no node has.
constexpr std::uint32_t claim_host = 0xFF'FFFE;

inet address_in(std::uint32_t network, std::size_t host) {
    return inet::from_bytes(encode_integer(network | static_cast<std::uint32_t>(host))).value();
}

inet loopback(std::size_t host) { return address_in(loopback_network, host); }

void ignore_client(std::unique_ptr<io::stream> /*socket*/) {}

}  // namespace

cluster::cluster(io::reactor& loop, const testing::cluster_options& options, benchmark_options benchmark)
    : shared_{.loop = loop,
              .db = {{options.name, options.partitioner, options.trace_delay, options.shards != 0,
                      options.tablets_per_table},
                     loop.random_seed()},
              .benchmark = benchmark,
              .login = options.login},
      token_seed_{options.simulation_seed.value_or(0)},
      max_protocol_{options.max_protocol},
      shards_{options.shards},
      tls_{options.tls},
      port_{options.port} {
    if (options.nodes.empty()) throw error{errc::invalid_argument, "a cluster needs at least one node"};
    if (options.partitioner == partitioner::unknown) {
        throw error{errc::invalid_argument, "a cluster's partitioner must be murmur3 or random"};
    }
    if (options.tablets_per_table > (shards_ == 0 ? 0 : tablet_list::max_size)) {
        throw error{
            errc::invalid_argument,
            fmt::format("tablets need shards, and a table can have at most {}", tablet_list::max_size)};
    }
    shared_.announce = [this](const schema_change& change) {
        for (const auto& node : nodes_) node->statements().evict_stale();
        announce({change});
    };
    if (port_ == 0) claim_free_port(options.nodes.size() + (options.sni_proxy ? 1 : 0));
    if (options.sni_proxy) start_proxy();
    for (const testing::node_options& node : options.nodes) join(node);
    create_system_keyspaces(shared_.db);
    if (benchmark.canned) create_benchmark_tables(shared_.db);
    run_script(shared_.db, options.init_script, loop.wall_time());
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
                shared_.loop.listen({loopback(node + 1), port_}, ignore_client).reset();
            }
            return;
        } catch (const std::system_error&) {
            if (attempt == attempts) throw;
        }
    }
}

void cluster::start_proxy() {
    if (!tls_) throw error{errc::invalid_argument, "an SNI proxy needs TLS; give the cluster a certificate"};
    const auto route = [this](const std::string& server_name, std::unique_ptr<io::stream> client) {
        const std::optional<uuid> host_id = uuid::parse(server_name);
        for (const member* const each : shared_.db.members.present()) {
            if (each->is_up && host_id.value_or(each->node.host_id) == each->node.host_id)
                return nodes_[each->node.index]->accept(std::move(client));
        }
    };
    proxy_ = std::make_unique<sni_proxy>(shared_.loop, new_endpoint(), *tls_, route);
}

endpoint cluster::endpoint(std::size_t node) const {
    check_exists(node);
    return shared_.db.members.at(node).node.endpoint;
}

endpoint cluster::contact_point() const {
    return proxy_ ? proxy_->address() : shared_.db.members.present().front()->node.endpoint;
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
    testing::node_options complete = options;
    complete.tokens = tokens_for(options);
    complete.max_protocol = options.max_protocol.value_or(max_protocol_);
    if (!complete.tls) complete.tls = tls_;
    complete.shards = options.shards.value_or(shards_);
    check_shards(*complete.shards);
    if (proxy_ && !complete.advertised)
        complete.advertised = {address_in(private_network, nodes_.size() + 1), 9042};
    if (options.address && !options.address->is_loopback()) {
        throw error{errc::invalid_argument, fmt::format("a node listens on loopback only, and {} is not",
                                                        to_string(*options.address))};
    }
    return add(std::move(complete),
               options.address ? cql::endpoint{*options.address, port_} : new_endpoint());
}

void cluster::leave(std::size_t node) {
    check_exists(node);
    if (shared_.db.members.present().size() == 1) {
        throw error{errc::invalid_argument, "the last node cannot leave its cluster; stop it instead"};
    }
    remove(node);
}

std::size_t cluster::replace(std::size_t node, bool same_address) {
    const cql::endpoint old_address = endpoint(node);
    remove(node);
    return add(nodes_[node]->options(), same_address ? old_address : new_endpoint());
}

endpoint cluster::change_address(std::size_t node) {
    stop(node);
    const cql::endpoint address = new_endpoint();
    shared_.db.members.move(node, address);
    nodes_[node]->start(address);
    announce_node(node_event::added, node);
    set_status(node, true);
    return address;
}

void cluster::forget_prepared(std::size_t node) {
    check_exists(node);
    nodes_[node]->statements().clear();
}

void cluster::lag_schema(std::size_t node, bool lagging) {
    check_exists(node);
    std::optional<uuid>& reported = shared_.db.members.at(node).lagging_schema;
    reported = lagging ? std::optional{reported.value_or(shared_.db.schema_version)} : std::nullopt;
}

void cluster::send_event(const event& news) {
    for (const auto& node : nodes_) node->push(news);
}

void cluster::release_held() {
    for (const auto& node : nodes_) node->release_held();
}

void cluster::check_exists(std::size_t node) const {
    if (node >= nodes_.size()) {
        throw error{errc::invalid_argument, fmt::format("there is no node {}: the cluster has nodes 0 to {}",
                                                        node, nodes_.size() - 1)};
    }
    if (shared_.db.members.at(node).has_left) {
        throw error{errc::invalid_argument, fmt::format("node {} has left the cluster", node)};
    }
}

endpoint cluster::new_endpoint() { return {loopback(++addresses_used_), port_}; }

/// Unless they are chosen, they are the same in every run, so that a test always sees the same replicas.
std::vector<token> cluster::tokens_for(const testing::node_options& options) const {
    const partitioner scheme = shared_.db.identity.partitioner;
    for (const token& chosen : options.tokens) {
        const auto has_it = [&](const member* other) { return std::ranges::contains(other->tokens, chosen); };
        const bool is_taken = std::ranges::count(options.tokens, chosen) > 1 ||
                              std::ranges::any_of(shared_.db.members.present(), has_it);
        if (is_taken || token::parse(scheme, to_string(chosen)) != chosen) {
            throw error{errc::invalid_argument,
                        fmt::format("the token {} is {}", to_string(chosen),
                                    is_taken ? "given twice" : "not of the cluster's partitioner")};
        }
    }
    std::vector<token> tokens = options.tokens;
    for (std::size_t i = 0; options.tokens.empty() && i < options.token_count; ++i) {
        const std::string seed = fmt::format("{}/{}/{}", token_seed_, nodes_.size(), i);
        tokens.push_back(token::of(scheme, detail::as_bytes(seed)).value());
    }
    return tokens;
}

std::size_t cluster::add(testing::node_options options, const cql::endpoint& address) {
    const std::size_t node = nodes_.size();
    auto added = std::make_unique<node_server>(shared_, node, options);
    added->start(address);
    cql::node identity{.host_id = shared_.db.new_uuid(),
                       .endpoint = address,
                       .advertised = options.advertised.value_or(address)};
    identity.datacenter = std::move(options.datacenter);
    identity.rack = std::move(options.rack);
    identity.release_version = release_version;
    shared_.db.members.join({std::move(identity), std::move(options.tokens), *options.max_protocol,
                             static_cast<std::uint16_t>(*options.shards)});
    nodes_.push_back(std::move(added));
    announce_node(node_event::added, node);
    set_status(node, true);
    return node;
}

void cluster::remove(std::size_t node) {
    check_exists(node);
    nodes_[node]->stop();
    shared_.db.members.leave(node);
    announce_node(node_event::removed, node);
}

void cluster::set_status(std::size_t node, bool up) {
    shared_.db.members.at(node).is_up = up;
    announce_node(up ? node_event::up : node_event::down, node);
}

void cluster::announce_node(node_event what, std::size_t node) {
    announce({node_change{what, shared_.db.members.at(node).node.advertised}});
}

void cluster::announce(const event& news) {
    if (!withholds_events_) send_event(news);
}

}  // namespace cql::server
