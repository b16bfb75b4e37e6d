#pragma once

#include <cql/statement.hpp>

#include "session/prepared_statement.hpp"

/// What the session needs to know of, and do to, one statement: a request's own, or one of a batch.
namespace cql::detail {

class session_core;

/// Null for text.
[[nodiscard]] inline const prepared_statement* target_of(const statement_body& part) noexcept {
    return part.target ? &prepared_statement::of(*part.target) : nullptr;
}

/// `keyspace` is that of the request, which counts only for text.
[[nodiscard]] inline statement_key preparation_key(const statement_body& part,
                                                   std::string_view keyspace) noexcept {
    return part.target ? target_of(part)->key() : statement_key{part.text->text, keyspace};
}

[[nodiscard]] inline bool needs_preparing(const statement_body& part, std::uint64_t epoch) noexcept {
    return part.target ? !target_of(part)->is_checked(epoch) : part.text->has_values;
}

/// About how many bytes it takes, in memory and on the wire.
[[nodiscard]] inline std::size_t part_size(const statement_body& part) noexcept {
    return part.target ? part.values.size() : part.text->text.size() + part.text->values_size;
}

/// Checks it, and binds its text if that is in the cache. Returns what kind of statement it is, and throws if
/// it cannot be run.
[[nodiscard]] statement_traits admit(statement_body& part, session_core& core, std::string_view keyspace);

/// Moves it on to `fresh`, a new preparation of its text. Throws if its values do not suit that.
void adopt(statement_body& part, const ref<const prepared_statement>& fresh);

/// Makes it fail if it is a write, which whatever reads pages might otherwise run more than once.
void refuse_write(statement_body& part);

[[nodiscard]] bool has_unset_value(const statement_body& part);

}  // namespace cql::detail
