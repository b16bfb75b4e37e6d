#pragma once

#include <cql/detail/page.hpp>
#include <cql/metadata.hpp>
#include <cql/statement.hpp>

namespace cql::detail {

/// Sets `page::scylla_conditions` of the answer to the conditional write or batch `parts`.
///
/// ScyllaDB gives the columns in the table's order, so a tuple would get other values than from Cassandra.
void order_as_cassandra(page& answer, std::span<const statement_body> parts, const metadata& cluster);

}  // namespace cql::detail
