// User activity: a time series with the newest first, written to two tables at once. One keeps a day for the
// user's own page; the other keeps everything, in a partition for each day so that none grows without end.
#include <chrono>

#include <cql/builder.hpp>

#include "example.hpp"

namespace {

using namespace std::chrono_literals;
using cql::col;
using cql::marker;
using texts = std::vector<std::string>;

void create_tables(const cql::session& db) {
    cql::table_definition table{.name = "recent_activity",
                                .partition_key = {{"user", "text"}},
                                .clustering_key = {{"at", "timeuuid", cql::sort_order::descending}},
                                .columns = {{"action", "text"}},
                                .options = {.compaction = {{"class", "TimeWindowCompactionStrategy"},
                                                           {"compaction_window_unit", "HOURS"}}}};
    db.execute(cql::create_table(table)).get();

    table.name = "activity_history";
    table.partition_key.push_back({"day", "date"});
    table.options = {};
    db.execute(cql::create_table(table)).get();
}

void track(const cql::session& db) {
    create_tables(db);
    const auto insert = [](const char* table) {
        return cql::insert_into(table).value("user", marker).value("at", marker).value("action", marker);
    };
    const cql::prepared_query to_recent = insert("recent_activity").ttl(24h).prepare(db).get();
    const cql::prepared_query to_history = insert("activity_history").value("day", marker).prepare(db).get();

    // A logged batch reaches both tables or neither. Its id is made here, so sending it again is harmless.
    const auto record = [&](std::string_view user, std::chrono::sys_seconds when, std::string_view action) {
        const cql::uuid at = cql::uuid::from_time(when, std::hash<cql::uuid>{}(cql::uuid::random()));
        const auto day = std::chrono::floor<std::chrono::days>(when);
        db.execute(
              cql::batch{}.add(to_recent.bind(user, at, action)).add(to_history.bind(user, at, action, day)))
            .get();
    };
    constexpr std::chrono::sys_days monday = 2025y / 3 / 3;
    record("ada", monday + 9h, "logged in");
    record("ada", monday + 10h, "searched");
    record("bob", monday + 11h, "logged in");
    record("ada", monday + 12h, "bought");
    record("ada", monday + 25h, "reviewed");

    const auto actions = [&](const cql::select_query& query) {
        return db.query<std::string>(cql::select_query{query}.columns({"action"})).collect().get();
    };
    const auto recent = cql::select_from("recent_activity").where(col("user") == "ada").limit(2);
    const auto history =
        cql::select_from("activity_history").where(col("user") == "ada").where(col("day") == monday);
    example::check(actions(recent) == texts{"reviewed", "bought"}, "the newest come first");
    example::check(
        actions(
            cql::select_query{history}.where(col("at") < cql::uuid::min_at(monday + 12h)).order_by("at")) ==
            texts{"logged in", "searched"},
        "the history gives a morning in order");

    const auto seconds_left = [&](cql::select_query query) {
        return db.execute(query.columns({cql::ttl_of("action")}).limit(1)).get().one<std::optional<int>>();
    };
    example::check(seconds_left(recent) > 80'000 && !seconds_left(history), "only the recent copy expires");
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, track); }
