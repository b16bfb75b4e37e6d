#pragma once

#include "server/language/ast.hpp"
#include "server/storage/schema.hpp"

namespace cql::server {

struct resolved_type {
    cql::type type;
    bool multi_cell = false;
};

/// The type that `written` means in `space`. Throws `errc::invalid_query` if Cassandra has no such type.
[[nodiscard]] resolved_type resolve_type(const keyspace& space, const ast::type_name& written);

/// Throws `errc::invalid_query` if user types have made `whole` deeper or larger than the limits.
void check_extent(const type& whole);

}  // namespace cql::server
