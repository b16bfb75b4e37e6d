#pragma once

#include <exception>
#include <optional>
#include <set>
#include <string>

#include "server/front/coordinator.hpp"

namespace cql::server {

/// What has been agreed with one client, and the answers that follow from it. It knows no bytes on a
/// socket. Each reply is valid until the next call to any conversation of the node.
class conversation {
public:
    conversation(coordinator& node, protocol_version highest) noexcept : node_{node}, highest_{highest} {}

    /// The client's once it has sent a frame in one that is supported, and until then the highest.
    [[nodiscard]] protocol_version version() const noexcept { return version_.value_or(highest_); }
    [[nodiscard]] bool is_started() const noexcept { return started_; }
    [[nodiscard]] bool is_registered_for(std::string_view event_type) const {
        return events_.contains(event_type);
    }

    /// These two throw the error to send. The request is valid as long as the frame.
    const request& decode(const protocol::frame& message);
    [[nodiscard]] reply answer(const request& incoming);

    /// The ERROR for the request that was decoded last.
    [[nodiscard]] reply refuse(const server_details& details);
    [[nodiscard]] reply refuse(const std::exception& thrown);

private:
    void agree_on_version(std::uint8_t version_byte);
    void start(bytes_view options);
    void register_events(bytes_view types);

    coordinator& node_;
    protocol_version highest_;
    std::optional<protocol_version> version_;
    bool started_ = false;
    std::string keyspace_;
    std::set<std::string, std::less<>> events_;
    request request_;
    byte_buffer body_;
};

}  // namespace cql::server
