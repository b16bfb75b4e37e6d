#include <algorithm>
#include <limits>

#include "server/engine/paging_state.hpp"
#include "server/engine/restrictions.hpp"
#include "server/engine/selection.hpp"
#include "server/engine/trace.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

/// Takes a row, and says whether it wants another.
using row_visitor = std::function<bool(const found_row&)>;

/// One pass over the rows that a request picks, from the start or from where a page ended.
class scan {
public:
    scan(database& db, table& source, const restrictions& where, const execution& call,
         const std::optional<paging_state>& resume)
        : members_{db.members},
          space_{db.keyspace_named(source.keyspace())},
          source_{source},
          where_{where},
          call_{call},
          resume_{resume},
          slices_{where.slices(call.values)} {}

    void run(const row_visitor& visit) const {
        where_.names_partitions() ? read_named_partitions(visit) : read_all_partitions(visit);
    }

private:
    void read_named_partitions(const row_visitor& visit) const {
        const key_order before = order_of(source_.partition_key());
        const store::partition_map& partitions = source_.data().partitions();
        for (const key& wanted : where_.partition_keys(call_.values)) {
            if (resume_ && before(wanted, resume_->partition_key)) continue;
            const auto position = partition_position::of(source_.scheme(), wanted);
            members_.require_replicas(space_, position.token, call_.consistency, call_.coordinator);
            if (call_.trace) {
                call_.trace->note_on_replicas(space_, position.token,
                                              "Executing single-partition query on " + source_.name());
            }
            const auto found = partitions.find(position);
            if (found != partitions.end() && !read_partition(found->second, visit)) return;
        }
    }

    void read_all_partitions(const row_visitor& visit) const {
        if (call_.trace) call_.trace->note("Computing ranges to query");
        members_.require_all_ranges(space_, call_.consistency, call_.coordinator);
        const store::partition_map& partitions = source_.data().partitions();
        auto next =
            resume_ ? partitions.lower_bound(partition_position::of(source_.scheme(), resume_->partition_key))
                    : partitions.begin();
        while (next != partitions.end() && read_partition(next->second, visit)) ++next;
    }

    [[nodiscard]] bool read_partition(const partition& from, const row_visitor& visit) const {
        const key_order& before = source_.data().clustering();
        const bool resumes = resume_ && resume_->partition_key == from.key;
        for (const slice& wanted : slices_) {
            auto next = resumes && !before(resume_->clustering_key, wanted.start)
                            ? from.rows.upper_bound(resume_->clustering_key)
                            : from.rows.lower_bound(wanted.start);
            for (; next != from.rows.end() && before(next->first, wanted.end); ++next) {
                if (!visit({from.key, next->first, next->second})) return false;
            }
        }
        return true;
    }

    const membership& members_;
    const keyspace& space_;
    table& source_;
    const restrictions& where_;
    const execution& call_;
    const std::optional<paging_state>& resume_;
    std::vector<slice> slices_;
};

class select_plan final : public plan {
public:
    select_plan(compilation& unit, const ast::select& statement)
        : table_{unit.open(statement.table)},
          selection_{unit, *table_, statement.selectors},
          where_{unit, *table_, statement.where, statement.allow_filtering} {
        if (statement.limit) limit_.emplace(unit, *statement.limit, "[limit]", type_id::int_);
    }

    answer run(database& db, const execution& call) const override {
        if (call.consistency == consistency::any) {
            reject_invalid("ANY ConsistencyLevel is only supported for writes");
        }
        if (!table_->source) return read(db, *table_, call);
        table as_seen_here = *table_;
        table_->source(as_seen_here, call.coordinator);
        return read(db, as_seen_here, call);
    }

private:
    page read(database& db, table& source, const execution& call) const {
        const std::uint64_t limit = evaluate_limit(call.values);
        std::optional<paging_state> resume;
        if (call.paging_state) resume = paging_state::decode(*call.paging_state, source);
        const scan rows{db, source, where_, call, resume};
        page result = selection_.aggregates()
                          ? aggregate(rows)
                          : fill_page(rows, call.page_size, resume ? resume->rows_so_far : 0, limit);
        if (call.trace) call.trace->note(fmt::format("Read {} live rows and 0 tombstone cells", result.rows));
        return result;
    }

    /// As in Cassandra, a full page has a paging state even when no row is left.
    [[nodiscard]] page fill_page(const scan& rows, std::size_t page_size, std::uint64_t rows_so_far,
                                 std::uint64_t limit) const {
        page result;
        if (rows_so_far >= limit) return result;
        rows.run([&](const found_row& row) {
            selection_.write(result.cells, &row);
            ++result.rows;
            if (++rows_so_far == limit) return false;
            if (result.rows != page_size) return true;
            result.paging_state = paging_state{row.partition_key, row.clustering_key, rows_so_far}.encode();
            return false;
        });
        return result;
    }

    [[nodiscard]] page aggregate(const scan& rows) const {
        std::optional<found_row> first;
        std::size_t count = 0;
        rows.run([&](const found_row& row) {
            if (count++ == 0) first.emplace(row);
            return true;
        });
        page result{.rows = 1};
        selection_.write(result.cells, first ? &*first : nullptr, count);
        return result;
    }

    [[nodiscard]] std::uint64_t evaluate_limit(bound_values values) const {
        const auto limit = integer_option<std::int32_t>(limit_, values);
        if (limit && *limit <= 0) reject_invalid("LIMIT must be strictly positive");
        return limit ? static_cast<std::uint64_t>(*limit) : unlimited;
    }

    std::shared_ptr<table> table_;
    selection selection_;
    restrictions where_;
    std::optional<operand> limit_;
};

}  // namespace

std::unique_ptr<plan> make_plan(compilation& unit, const ast::select& statement) {
    return std::make_unique<select_plan>(unit, statement);
}

}  // namespace cql::server
