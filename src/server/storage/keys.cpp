#include "server/storage/keys.hpp"

#include <algorithm>

#include "server/rejection.hpp"
#include "types/scalar_literal.hpp"

namespace cql::server {

bool key_order::operator()(const key& row, const key_bound& bound) const {
    const auto order = compare_common(row, bound.prefix);
    return std::is_eq(order) ? bound.after : std::is_lt(order);
}

bool key_order::operator()(const key_bound& a, const key_bound& b) const {
    if (const auto order = compare_common(a.prefix, b.prefix); std::is_neq(order)) return std::is_lt(order);
    if (a.prefix.size() == b.prefix.size()) return !a.after && b.after;
    return a.prefix.size() < b.prefix.size() ? !a.after : b.after;
}

std::weak_ordering key_order::compare_common(const key& a, const key& b) const {
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
        const table_column& column = (*columns_)[i];
        const auto order =
            column.descending ? compare(column.type, b[i], a[i]) : compare(column.type, a[i], b[i]);
        if (std::is_neq(order)) return order;
    }
    return std::weak_ordering::equivalent;
}

partition_position partition_position::of(partitioner scheme, const key& partition_key) {
    blob routing_key = routing_key_of(partition_key);
    if (routing_key.empty()) reject_invalid("Key may not be empty");
    check_key_size(routing_key.size());
    return {token::of(scheme, routing_key).value(), std::move(routing_key)};
}

blob routing_key_of(const key& partition_key) {
    if (partition_key.size() == 1) return partition_key.front();
    detail::byte_buffer out;
    for (const blob& part : partition_key) {
        check_key_size(part.size());
        out.write_short_bytes(part);
        out.write(std::uint8_t{0});
    }
    return detail::to_blob(out.view());
}

type token_type(partitioner scheme) {
    return scheme == partitioner::random ? type_id::varint : type_id::bigint;
}

blob encode_token(partitioner scheme, const token& position) {
    return detail::scalar_literal{.text = to_string(position)}.encode(token_type(scheme));
}

std::size_t size_of_key(const key& parts) noexcept {
    std::size_t size = 0;
    for (const blob& part : parts) size += part.size();
    return size;
}

void check_key_size(std::size_t size) {
    if (size > UINT16_MAX) reject_invalid("Key length of {} is longer than maximum of {}", size, UINT16_MAX);
}

}  // namespace cql::server
