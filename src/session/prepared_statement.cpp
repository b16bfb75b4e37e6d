#include "session/prepared_statement.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "types/value_rules.hpp"

namespace cql::detail {
namespace {

statement_traits traits_of(std::string_view text, const std::vector<column>& markers,
                           bool marked_conditional) noexcept {
    statement_traits traits = classify(text);
    traits.conditional = traits.conditional || marked_conditional;
    const auto is_counter = [](const column& marker) { return marker.type.id() == type_id::counter; };
    if (traits.is == statement_traits::kind::write && std::ranges::any_of(markers, is_counter))
        traits.counter = true;
    return traits;
}

/// The key of ScyllaDB's change log is a stream's id, which begins with its token.
std::optional<token> token_of_stream(bytes_view id) noexcept {
    constexpr std::size_t id_size = 16;
    if (id.size() != id_size) return std::nullopt;
    return token::parse(partitioner::murmur3,
                        fmt::format_int{load_big_endian<std::int64_t>(id.data())}.c_str());
}

/// Values that were bound before a user type gained a field are still right afterwards.
bool takes_values_of(const column& later, const column& earlier) noexcept {
    return later.keyspace == earlier.keyspace && later.table == earlier.table && later.name == earlier.name &&
           can_hold(later.type, earlier.type);
}

bool same_columns(const column_set* a, const column_set* b) noexcept {
    return a == b || (a && b && a->has_global_table == b->has_global_table && a->encoded == b->encoded);
}

}  // namespace

prepared_statement::prepared_statement(const statement_key& key, protocol::prepared answer,
                                       std::uint64_t session_id, std::uint64_t epoch)
    : bind_target{std::move(answer.parameters)},
      text{key.text},
      prepared_in{key.keyspace},
      session{session_id},
      traits{traits_of(text, parameters, answer.marked_conditional)},
      keyspace{parameters.empty() ? prepared_in : parameters.front().keyspace},
      table{parameters.empty() ? "" : parameters.front().table},
      uses_tablets{answer.uses_tablets},
      key_indexes_{std::move(answer.key_indexes)},
      is_on_change_log_{answer.from_scylla && table.ends_with("_scylla_cdc_log")},
      checked_epoch_{epoch} {
    revise({std::move(answer.id), std::move(answer.metadata_id), std::move(answer.columns)});
}

void prepared_statement::revise(revision latest) const {
    const std::lock_guard lock{mutex_};
    // Nodes that disagree for a while go back and forth between the same few.
    auto known = std::ranges::find_if(revisions_, [&](const revision& each) {
        return each.id == latest.id && each.metadata_id == latest.metadata_id &&
               same_columns(each.columns.get(), latest.columns.get());
    });
    if (known == revisions_.end())
        known = revisions_.insert_after(revisions_.before_begin(), std::move(latest));
    current_.store(&*known, std::memory_order_release);
}

bool prepared_statement::confirm(const prepared_statement& later) const {
    if (&later == this) return true;
    const bool same = std::ranges::equal(later.parameters, parameters, takes_values_of);
    if (same) revise(later.current());
    checked_epoch_.store(same ? later.checked_epoch_.load(std::memory_order_relaxed) : never_checked,
                         std::memory_order_relaxed);
    return same;
}

std::optional<token> prepared_statement::token_of(partitioner scheme, bytes_view values) const {
    if (key_indexes_.empty()) return std::nullopt;
    if (key_indexes_.size() == 1) {
        const cell key = nth_value(values, key_indexes_.front());
        if (is_on_change_log_) [[unlikely]]
            return token_of_stream(key.bytes());
        return key.is_null() ? std::nullopt : token::of(scheme, key.bytes());
    }
    byte_buffer composite;
    for (const std::uint16_t index : key_indexes_) {
        const cell part = nth_value(values, index);
        if (part.is_null() || part.size > UINT16_MAX) return std::nullopt;
        composite.write_short_bytes(part.bytes());
        composite.write(std::uint8_t{0});
    }
    return token::of(scheme, composite.view());
}

}  // namespace cql::detail
