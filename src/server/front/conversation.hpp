#pragma once

#include <exception>
#include <optional>
#include <set>
#include <string>

#include <cql/testing/options.hpp>

#include "server/front/coordinator.hpp"

namespace cql::server {

/// What has been agreed with one client, and the answers that follow from it. It knows no bytes on a
/// socket. Each reply is valid until the next call to any conversation of the node.
class conversation {
public:
    conversation(coordinator& node, const testing::node_options& options,
                 const std::optional<credentials>& login, const protocol::extensions& offer) noexcept
        : node_{node}, options_{options}, login_{login}, offer_{offer} {}

    [[nodiscard]] std::uint16_t shard() const noexcept { return offer_.shard; }

    /// The client's once it has sent a frame in one that is supported, and until then the highest.
    [[nodiscard]] protocol_version version() const noexcept { return version_.value_or(highest()); }
    [[nodiscard]] cql::compression compression() const noexcept { return compression_; }
    [[nodiscard]] bool is_started() const noexcept { return started_; }
    [[nodiscard]] bool is_registered_for(std::string_view event_type) const {
        return events_.contains(event_type);
    }

    /// These two throw the error to send. The request is valid as long as the frame.
    const request& decode(const protocol::frame& message);
    [[nodiscard]] reply answer(const request& incoming, coordinator::rows wanted = coordinator::rows::all);

    /// The version and stream of the error for a frame that `decode` has turned down.
    [[nodiscard]] std::pair<protocol_version, protocol::stream_id> address_refusal(
        const protocol::frame_header& refused) const noexcept;

    /// The ERROR for the request that was decoded last.
    [[nodiscard]] reply refuse(const server_details& details);
    [[nodiscard]] reply refuse(const std::exception& thrown);

private:
    [[nodiscard]] protocol_version highest() const noexcept { return *options_.max_protocol; }
    [[nodiscard]] cql::compression compression_for(std::string_view name) const;
    void agree_on_version(std::uint8_t version_byte);
    [[nodiscard]] reply start(bytes_view options);
    [[nodiscard]] reply log_in(bytes_view response);
    void register_events(bytes_view types);

    coordinator& node_;
    const testing::node_options& options_;
    const std::optional<credentials>& login_;
    protocol::extensions offer_;
    std::optional<protocol_version> version_;
    cql::compression compression_ = cql::compression::none;
    bool started_ = false;
    bool awaits_login_ = false;
    std::string keyspace_;
    std::set<std::string, std::less<>> events_;
    request request_;
    byte_buffer body_;
};

}  // namespace cql::server
