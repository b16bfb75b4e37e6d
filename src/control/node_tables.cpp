#include "control/node_tables.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace cql::detail {
namespace {

template <class T>
T required_column(const row& source, std::string_view name) {
    std::optional<T> value = optional_column<T>(source, name);
    if (!value) throw error{errc::null_value, fmt::format("its {} is missing", name)};
    return std::move(*value);
}

partitioner partitioner_named(std::string_view name) noexcept {
    if (name.ends_with(".Murmur3Partitioner")) return partitioner::murmur3;
    if (name.ends_with(".RandomPartitioner")) return partitioner::random;
    return partitioner::unknown;
}

/// A node without tokens is a member all the same: it can coordinate, but is never a replica.
ring_member read_member(const row& source, const endpoint& advertised, partitioner scheme) {
    ring_member member{
        {.host_id = required_column<uuid>(source, "host_id"),
         .endpoint = advertised,
         .advertised = advertised,
         .datacenter = required_column<std::string>(source, "data_center"),
         .rack = optional_column<std::string>(source, "rack").value_or(""),
         .release_version = optional_column<std::string>(source, "release_version").value_or("")}};
    const auto tokens = optional_column<std::vector<std::string_view>>(source, "tokens");
    for (const std::string_view text : tokens.value_or(std::vector<std::string_view>{})) {
        if (const std::optional<token> position = token::parse(scheme, text))
            member.tokens.push_back(*position);
    }
    return member;
}

endpoint peer_endpoint(const row& peer, std::uint16_t default_port) {
    inet address = required_column<inet>(peer, peer.has("native_address") ? "native_address" : "rpc_address");
    // It listens on every interface, so the one that other nodes use is as good as any.
    if (address.is_unspecified()) address = required_column<inet>(peer, "peer");
    return {address, optional_column<std::uint16_t>(peer, "native_port").value_or(default_port)};
}

endpoint own_endpoint(const row& local, const endpoint& unless_known) {
    std::optional<inet> address = optional_column<inet>(local, "rpc_address");
    if (!address || address->is_unspecified()) address = optional_column<inet>(local, "broadcast_address");
    return {address.value_or(unless_known.address),
            optional_column<std::uint16_t>(local, "rpc_port").value_or(unless_known.port)};
}

void translate_address(node& member, const address_translator& translate) try {
    node_address given = translate(member);
    if (const std::optional<inet> numeric = inet::parse(given.host); numeric && given.server_name.empty()) {
        member.endpoint = {*numeric, given.port};
    } else {
        member.gateway = std::move(given);
    }
} catch (...) {
    throw error{errc::bad_config,
                "the address translator threw: " + error::from_current_exception().redacted()};
}

}  // namespace

std::vector<system_query> membership_queries(bool has_peers_v2) {
    return {{"SELECT * FROM system.local WHERE key = 'local'"},
            {has_peers_v2 ? "SELECT * FROM system.peers_v2" : "SELECT * FROM system.peers"}};
}

membership read_membership(std::span<const table_rows> tables, const destination& dialled,
                           std::span<const destination> contact_points, const address_translator& translate) {
    membership found;
    // For tables that have no ports. It must not be one that the translator gave.
    const endpoint usual = translate ? dialled.advertised.value_or(dialled.address) : dialled.address;
    try {
        if (tables[0].empty()) throw error{errc::no_rows, "it has no row"};
        const row& local = tables[0].front();
        found.cluster_name = optional_column<std::string>(local, "cluster_name").value_or("");
        found.partitioner =
            partitioner_named(optional_column<std::string>(local, "partitioner").value_or(""));
        found.schema_version = optional_column<uuid>(local, "schema_version");
        node& self =
            found.members.emplace_back(read_member(local, own_endpoint(local, usual), found.partitioner))
                .node;
        if (translate) {
            translate_address(self, translate);
        } else {
            self.endpoint = dialled.address;
            self.contact_name = dialled.contact_name;
        }
        self.is_contact_point = std::ranges::contains(contact_points, dialled.address, &destination::address);
    } catch (const error& problem) {
        throw error{errc::connect_failed,
                    fmt::format("cannot use the node's system.local: {}", problem.what())};
    }

    for (const row& peer : tables[1]) {
        std::optional<inet> name;
        try {
            name = optional_column<inet>(peer, "peer");
            ring_member member = read_member(
                peer,
                peer_endpoint(peer, translate ? found.members.front().node.advertised.port : usual.port),
                found.partitioner);
            // It is about the node itself, or about an earlier one at its address.
            const node& self = found.members.front().node;
            if (member.node.advertised == (translate ? self.advertised : dialled.address)) continue;
            if (translate) translate_address(member.node, translate);
            found.members.push_back(std::move(member));
        } catch (const error& problem) {
            found.skipped.push_back(fmt::format("{}: {}", to_string(name.value_or(inet{})), problem.what()));
        }
    }

    // A node that changed its address can be listed twice for a while; the first, our own row, wins.
    const auto host_id = [](const ring_member& member) { return member.node.host_id; };
    std::ranges::stable_sort(found.members, {}, host_id);
    found.members.erase(std::ranges::unique(found.members, {}, host_id).begin(), found.members.end());
    for (ring_member& member : found.members) {
        const auto contact = std::ranges::find(contact_points, member.node.endpoint, &destination::address);
        if (contact == contact_points.end()) continue;
        member.node.is_contact_point = true;
        member.node.contact_name = contact->contact_name;
    }
    return found;
}

std::vector<system_query> schema_version_queries() {
    return {{"SELECT schema_version FROM system.local WHERE key = 'local'"},
            {"SELECT host_id, schema_version FROM system.peers"}};
}

bool schema_versions_agree(std::span<const table_rows> tables,
                           const std::function<bool(const uuid&)>& is_live) {
    if (tables[0].empty()) return false;
    const auto ours = optional_column<uuid>(tables[0].front(), "schema_version");
    return std::ranges::all_of(tables[1], [&](const row& peer) {
        const auto host_id = optional_column<uuid>(peer, "host_id");
        const auto theirs = optional_column<uuid>(peer, "schema_version");
        return !host_id || !theirs || theirs == ours || !is_live(*host_id);
    });
}

}  // namespace cql::detail
