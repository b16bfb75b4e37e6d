#pragma once

#include <cql/detail/page.hpp>
#include <cql/statement.hpp>

namespace cql::detail {

class session_core;

/// Sets `page::scylla_conditions` of the answer to the conditional write or batch `parts`, unless that was
/// applied.
///
/// ScyllaDB gives the columns in the table's order, so a tuple would get other values than from Cassandra.
void order_as_cassandra(page& answer, std::span<const statement_body> parts, const session_core& core);

}  // namespace cql::detail
