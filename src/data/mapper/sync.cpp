#include <algorithm>

#include <cql/builder.hpp>
#include <cql/mapper/sync.hpp>
#include <cql/when_all.hpp>

#include "data/mapper/comparison.hpp"

namespace cql::detail {
namespace {

/// Makes one change at a time and then looks again, so that it gets on with another process doing the same.
struct sync_run {
    using handle = std::unique_ptr<sync_run>;

    static void await_plan(handle self, future<sync_report> planning) {
        self->done.follow(planning);
        planning.then([self = std::move(self)](const expected<sync_report>& plan) mutable {
            advance(std::move(self), plan);
        });
    }

    static void advance(handle self, const expected<sync_report>& plan) {
        if (!plan) return self->fail(plan.error());
        if (plan->statements.empty()) return self->done.set(sync_report{self->applied, plan->unmapped});
        if (self->done.cancel_requested()) return self->fail(was_cancelled());

        const std::string& next = plan->statements.front();
        if (std::ranges::contains(self->tried, next)) {
            return self->fail(self->last_failure.value_or(
                error{errc::timeout,
                      "not every node shows a change to the schema yet; sync again once they agree"}));
        }
        self->tried.push_back(next);
        future<result> changing = self->db.execute(next);
        self->done.follow(changing);
        changing.then([self = std::move(self)](const expected<result>& change) mutable {
            self->note(change);
            future<sync_report> planning = plan_sync(self->db, self->table);
            await_plan(std::move(self), std::move(planning));
        });
    }

    void note(const expected<result>& change) {
        last_failure = change ? std::nullopt : std::optional{change.error()};
        if (change) applied.push_back(tried.back());
        may_have_changed = may_have_changed || change || change.error().outcome() == outcome::unknown;
    }

    void fail(const error& cause) {
        done.set(cause.with_outcome(may_have_changed ? outcome::unknown : outcome::not_executed));
    }

    session db;
    table_model table;
    promise<sync_report> done;
    std::vector<std::string> tried;
    std::vector<std::string> applied;
    std::optional<error> last_failure;
    bool may_have_changed = false;
};

}  // namespace

/// It asks a node, as `metadata()` may lag behind another client's change, or leave the keyspace out.
future<sync_report> plan_sync(const session& db, const table_model& table) {
    const qualified_name& name = table.name;
    const auto schema_rows = [&](select_query query) {
        query.where(col("keyspace_name") == name.keyspace);
        return db.query<row>(query.bind().consistency(consistency::local_one)).collect();
    };
    std::array reading{
        schema_rows(select_from({"system_schema", "columns"}).where(col("table_name") == name.name)),
        schema_rows(select_from({"system_schema", "types"}))};

    return transform(when_all(reading), [table](const std::vector<expected<std::vector<row>>>& found) {
        if (table.name.keyspace.empty()) {
            throw error{
                errc::invalid_argument,
                "neither the model nor the session names a keyspace; give the model {keyspace, table}"};
        }
        return compare_schema(table.definition(), *found[0], *found[1]);
    });
}

future<sync_report> run_sync(const session& db, const table_model& table) {
    future<sync_report> planning = plan_sync(db, table);
    auto run =
        std::make_unique<sync_run>(db, table, promise<sync_report>{future_access::state(planning).home()});
    future<sync_report> outcome = run->done.get_future();
    sync_run::await_plan(std::move(run), std::move(planning));
    return outcome;
}

}  // namespace cql::detail
