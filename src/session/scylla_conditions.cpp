#include "session/scylla_conditions.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "session/session_core.hpp"
#include "session/statement_part.hpp"
#include "types/if_clauses.hpp"

namespace cql::detail {
namespace {

/// The tested columns by their rank, from 1; none if some clause tests a whole row. Within a clause,
/// Cassandra puts static columns last.
std::map<std::string, std::size_t> rank_tested_columns(std::span<const statement_body> parts,
                                                       const table_metadata* table) {
    const auto is_regular = [&](const std::string& name) {
        const column_metadata* const known = table ? table->column(name) : nullptr;
        return !known || known->kind != column_metadata::role::static_;
    };
    std::map<std::string, std::size_t> ranks;
    for (const statement_body& part : parts) {
        for (std::vector<std::string>& clause : if_clauses(preparation_key(part, {}).text)) {
            if (clause.empty()) return {};
            std::ranges::stable_partition(clause, is_regular);
            for (const std::string& name : clause) ranks.try_emplace(name, ranks.size() + 1);
        }
    }
    return ranks;
}

bool says_applied(const page& answer) noexcept {
    const std::byte* const first = byte_reader{answer.cells}.try_read_cell(1);
    return first && *first != std::byte{0};
}

}  // namespace

void order_as_cassandra(page& answer, std::span<const statement_body> parts, const session_core& core) {
    if (!answer.columns || answer.columns->columns.empty() || says_applied(answer)) return;
    const std::vector<column>& columns = answer.columns->columns;
    auto ranks = rank_tested_columns(
        parts, core.metadata().table(columns.front().keyspace, columns.front().table).get());
    std::vector<std::size_t> order(columns.size() - 1);
    std::iota(order.begin(), order.end(), 1);
    // Those that no clause tests, such as a batch's key, rank 0.
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return ranks[columns[index].name]; });
    answer.scylla_conditions = std::move(order);
}

}  // namespace cql::detail
