#include <algorithm>
#include <limits>

#include "server/engine/read/scan.hpp"
#include "server/engine/read/selection.hpp"
#include "server/engine/trace.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using role = table_column::role;

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

std::uint64_t evaluate_limit(const std::optional<operand>& term, const scope& in) {
    const auto limit = integer_option<std::int32_t>(term, in);
    if (limit && *limit <= 0) reject_invalid("LIMIT must be strictly positive");
    return limit ? static_cast<std::uint64_t>(*limit) : unlimited;
}

bool belongs_to_partition(const table_column& column) noexcept {
    return column.kind == role::partition_key || column.is_static();
}

class select_plan final : public plan {
public:
    select_plan(compilation& unit, const ast::select& statement)
        : table_{unit.open(statement.table)},
          selection_{unit, statement.selectors},
          where_{unit, statement.where},
          distinct_{statement.distinct},
          per_partition_limit_{
              option_operand(unit, statement.per_partition_limit, "[per_partition_limit]", type_id::int_)},
          limit_{option_operand(unit, statement.limit, "[limit]", type_id::int_)} {
        const bool uses_index = where_.check_read(statement.allow_filtering);
        if (!statement.order.empty()) set_order(statement.order, uses_index);
        if (distinct_) check_distinct();
        if (where_.restricts(role::clustering_key) && selects_only_statics()) {
            reject_invalid("Cannot restrict clustering columns when selecting only static columns");
        }
        if (per_partition_limit_ && (distinct_ || selection_.aggregates())) {
            reject_invalid("PER PARTITION LIMIT is not allowed with SELECT DISTINCT or aggregate queries");
        }
    }

    answer run(database& db, const execution& call) const override {
        if (call.consistency == consistency::any) {
            reject_invalid("ANY ConsistencyLevel is only supported for writes");
        }
        if (table_->source) {
            table_->data().clear();
            table_->source(*table_, call.coordinator);
        }
        const scope in{db, call, call.values};
        const std::uint64_t limit = evaluate_limit(limit_, in);
        scan::manner how{reversed_, distinct_ ? 1 : evaluate_limit(per_partition_limit_, in)};
        if (call.paging_state) how.resume = paging_state::decode(*call.paging_state, *table_);
        const std::uint64_t rows_so_far = how.resume ? how.resume->rows_so_far : 0;
        const scan rows{in, *table_, where_, std::move(how)};

        const bool merges = !sorted_by_.empty();
        if (merges && call.page_size != 0) {
            reject_invalid(
                "Cannot page queries with both ORDER BY and a IN restriction on the partition key; you must "
                "either remove the ORDER BY or the IN and sort client side, or disable paging for this "
                "query");
        }
        page result = selection_.aggregates() ? aggregate(rows, in)
                      : merges                ? merge_partitions(rows, in, limit)
                                              : fill_page(rows, in, rows_so_far, limit);
        if (call.trace) call.trace->note(fmt::format("Read {} live rows and 0 tombstone cells", result.rows));
        return result;
    }

private:
    void set_order(std::span<const ast::ordering> order, bool uses_index) {
        if (uses_index) reject_invalid("ORDER BY with 2ndary indexes is not supported.");
        if (!where_.names_partitions()) {
            reject_invalid(
                "ORDER BY is only supported when the partition key is restricted by an EQ or an IN.");
        }
        std::size_t next = 0;
        for (const ast::ordering& each : order) {
            table_column column = table_->column(each.column);
            if (column.kind != role::clustering_key) {
                reject_invalid(
                    "Order by is currently only supported on the clustered columns of the PRIMARY KEY, got "
                    "{}",
                    column.name);
            }
            while (next < column.position && where_.has_one_value(table_->clustering_key()[next])) ++next;
            if (column.position != next++) {
                reject_invalid(
                    "Order by currently only supports the ordering of columns following their declared order "
                    "in the PRIMARY KEY");
            }
            const bool reverses = each.descending != column.descending;
            if (&each != order.data() && reverses != reversed_)
                reject_invalid("Unsupported order by relation");
            reversed_ = reverses;
            column.descending = each.descending;
            if (where_.has_in(role::partition_key)) sorted_by_.push_back(std::move(column));
        }
    }

    [[nodiscard]] bool selects_only_statics() const {
        const auto read = selection_.columns();
        return std::ranges::any_of(read, &table_column::is_static) &&
               std::ranges::all_of(read, belongs_to_partition);
    }

    void check_distinct() const {
        if (!sorted_by_.empty()) reject_invalid("SELECT DISTINCT queries cannot order several partitions");
        if (where_.restricts(role::clustering_key) || where_.restricts(role::regular)) {
            reject_invalid(
                "SELECT DISTINCT with WHERE clause only supports restriction by partition key and/or static "
                "columns.");
        }
        const auto read = selection_.columns();
        for (const table_column& column : read) {
            if (belongs_to_partition(column)) continue;
            reject_invalid(
                "SELECT DISTINCT queries must only request partition key columns and/or static columns (not "
                "{})",
                column.name);
        }
        if (where_.names_partitions()) return;
        for (const table_column& part : table_->partition_key()) {
            if (std::ranges::contains(read, part.name, &table_column::name)) continue;
            reject_invalid("SELECT DISTINCT queries must request all the partition key columns (missing {})",
                           part.name);
        }
    }

    /// As in Cassandra, a full page has a paging state even when no row is left.
    [[nodiscard]] page fill_page(const scan& rows, scope in, std::uint64_t rows_so_far,
                                 std::uint64_t limit) const {
        page result;
        if (rows_so_far >= limit) return result;
        rows.run([&](const found_row& row, std::uint64_t of_partition) {
            in.row = &row;
            selection_.write(result.cells, in);
            ++result.rows;
            if (++rows_so_far == limit) return false;
            if (result.rows != in.call.page_size) return true;
            paging_state reached{row.partition.key, std::nullopt, rows_so_far, of_partition};
            if (row.clustering_key) reached.clustering_key = *row.clustering_key;
            result.paging_state = reached.encode();
            return false;
        });
        return result;
    }

    /// Sorts the rows of several partitions into one order.
    [[nodiscard]] page merge_partitions(const scan& rows, scope in, std::uint64_t limit) const {
        struct entry {
            key order;  ///< Empty for static columns alone, which come before the rows in clustering order.
            std::size_t start;  ///< Of its cells in `unsorted`.
            std::size_t end;
        };
        detail::byte_buffer unsorted;
        std::vector<entry> found;
        rows.run([&](const found_row& row, std::uint64_t /*of_partition*/) {
            entry& added = found.emplace_back();
            if (row.clustering_key) {
                for (const table_column& column : sorted_by_)
                    added.order.push_back((*row.clustering_key)[column.position]);
            }
            in.row = &row;
            added.start = unsorted.size();
            selection_.write(unsorted, in);
            added.end = unsorted.size();
            return true;
        });
        const auto before = [&, by_value = key_order{sorted_by_}](const key& a, const key& b) {
            return a.empty() == b.empty() ? by_value(a, b) : a.empty() != reversed_;
        };
        std::ranges::stable_sort(found, before, &entry::order);
        page result{.rows = std::min<std::size_t>(found.size(), limit)};
        for (const entry& each : std::span{found}.first(result.rows))
            result.cells.append(unsorted.view().subspan(each.start, each.end - each.start));
        return result;
    }

    [[nodiscard]] page aggregate(const scan& rows, scope in) const {
        if (!where_.names_partitions() && !where_.has_token() && !where_.restricts(role::partition_key)) {
            in.call.warn("Aggregation query used without partition key");
        } else if (where_.has_in(role::partition_key)) {
            in.call.warn("Aggregation query used on multiple partition keys (IN restriction)");
        }
        selection::totals sums = selection_.start_totals();
        rows.run([&](const found_row& row, std::uint64_t /*of_partition*/) {
            in.row = &row;
            selection_.add_to(sums, in);
            return true;
        });
        page result{.rows = 1};
        for (const value& each : sums.cells) write_value(result.cells, each);
        return result;
    }

    std::shared_ptr<table> table_;
    selection selection_;
    restrictions where_;
    bool distinct_;
    std::optional<operand> per_partition_limit_;
    std::optional<operand> limit_;
    bool reversed_ = false;
    /// The columns of ORDER BY with their directions, if there may be several partitions to merge.
    std::vector<table_column> sorted_by_;
};

}  // namespace

std::unique_ptr<plan> make_plan(compilation& unit, const ast::select& statement) {
    if (statement.has_timeout && !unit.db.identity.is_scylla)
        reject(errc::syntax_error, "USING TIMEOUT is known only to ScyllaDB");
    return std::make_unique<select_plan>(unit, statement);
}

}  // namespace cql::server
