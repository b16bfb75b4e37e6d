#include "server/front/monitor.hpp"

#include <algorithm>

#include "server/front/page_ticket.hpp"

namespace cql::server {

std::size_t monitor::add_fault(testing::fault rule) {
    faults_.emplace(hits_.size(), std::move(rule));
    hits_.push_back(0);
    return hits_.size() - 1;
}

std::size_t monitor::hits(std::size_t fault) const {
    if (fault < hits_.size()) return hits_[fault];
    throw error{errc::invalid_argument, "there is no such fault; give a number that add_fault returned"};
}

void monitor::learn(bytes_view statement_id, std::string_view text) {
    texts_.try_emplace(std::string{detail::as_text(statement_id)}, text);
}

void monitor::log(const request& incoming, std::size_t node, std::size_t connection,
                  std::chrono::steady_clock::time_point at) {
    if (!recording_) return;
    const query_parameters& parameters = incoming.parameters;
    testing::received_request entry{
        .node = node,
        .connection = connection,
        .shard = incoming.extensions.shard,
        .kind = incoming.kind,
        .text = std::string{text_of(incoming)},
        .consistency = parameters.consistency,
        .serial_consistency = parameters.serial_consistency,
        .timestamp = parameters.timestamp,
        .now_in_seconds = parameters.now_in_seconds,
        .page_size = parameters.page_size,
        .paging_state = detail::to_blob(parameters.paging_state.value_or(bytes_view{})),
        .keyspace = std::string{incoming.keyspace},
        .custom_payload = incoming.custom_payload,
        .traced = incoming.traced,
        .skip_metadata = parameters.skip_metadata,
        .version = incoming.version,
        .compression = incoming.compression,
        .at = at};
    for (const batch_child& child : incoming.children) entry.children.emplace_back(text_of(child));
    for (const detail::cell& bound : incoming.values) {
        entry.values.push_back(bound.is_null() ? std::nullopt : value{detail::to_blob(bound.bytes())});
    }
    log_.push_back(std::move(entry));
}

std::optional<testing::fault_action> monitor::fault_for(const request& incoming, std::size_t node) {
    for (auto& [number, rule] : faults_) {
        auto& [when, action] = rule;
        if (when.times == 0U || !matches(when, incoming, node)) continue;
        if (when.skip > 0) {
            --when.skip;
            continue;
        }
        if (when.times) --*when.times;
        ++hits_[number];
        return action;
    }
    return std::nullopt;
}

bool monitor::matches(const testing::fault_match& when, const request& incoming, std::size_t node) const {
    if (when.node.value_or(node) != node || when.kind.value_or(incoming.kind) != incoming.kind) return false;
    if (when.page) {
        if (incoming.kind != request_kind::query && incoming.kind != request_kind::execute) return false;
        const auto ticket = page_ticket::decode(incoming.parameters.paging_state);
        if (*when.page != (ticket ? ticket->number : 2)) return false;
    }
    const auto has_text = [&](const auto& part) { return text_of(part).contains(when.text_contains); };
    return has_text(incoming) || std::ranges::any_of(incoming.children, has_text);
}

std::string_view monitor::text_of(bytes_view statement_id) const {
    const auto found = texts_.find(detail::as_text(statement_id));
    return found == texts_.end() ? std::string_view{} : found->second;
}

std::string_view monitor::text_of(const batch_child& child) const {
    return child.text ? *child.text : text_of(child.statement_id);
}

std::string_view monitor::text_of(const request& incoming) const {
    return incoming.kind == request_kind::execute ? text_of(incoming.statement_id) : incoming.text;
}

}  // namespace cql::server
