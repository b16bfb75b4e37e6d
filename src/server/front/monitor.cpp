#include "server/front/monitor.hpp"

namespace cql::server {

void monitor::learn(bytes_view statement_id, std::string_view text) {
    texts_.try_emplace(std::string{detail::as_text(statement_id)}, text);
}

std::optional<testing::fault_action> monitor::inspect(const request& incoming, std::size_t node,
                                                      std::size_t connection,
                                                      std::chrono::steady_clock::time_point at) {
    const std::string_view text = text_of(incoming);
    if (recording_) {
        log_.push_back({.node = node,
                        .connection = connection,
                        .kind = incoming.kind,
                        .text = std::string{text},
                        .consistency = incoming.parameters.consistency,
                        .timestamp = incoming.parameters.timestamp,
                        .version = incoming.version,
                        .at = at});
    }
    for (auto& [when, action] : faults_) {
        if (when.times == 0U || when.node.value_or(node) != node) continue;
        if (when.kind.value_or(incoming.kind) != incoming.kind) continue;
        if (text.find(when.text_contains) == std::string_view::npos) continue;
        if (when.times) --*when.times;
        return action;
    }
    return std::nullopt;
}

std::string_view monitor::text_of(const request& incoming) const {
    if (incoming.kind != request_kind::execute) return incoming.text;
    const auto found = texts_.find(detail::as_text(incoming.statement_id));
    return found == texts_.end() ? std::string_view{} : found->second;
}

}  // namespace cql::server
