#include <set>

#include "chaos/real_cluster.hpp"

using namespace chaos;

TEST_CASE("replicas are those that the server writes to, and one of them coordinates") {
    const cql::session db = connect();
    const auto [keyspace, replication, count] = GENERATE(table<std::string, std::string, std::size_t>(
        {{"one", "'class': 'SimpleStrategy', 'replication_factor': 1", 1},
         {"two", "'class': 'NetworkTopologyStrategy', 'dc1': 2", 2},
         {"three", "'class': 'NetworkTopologyStrategy', 'dc1': 3", 3}}));
    create_keyspace(db, "placed_" + keyspace, replication);
    const std::string table = "placed_" + keyspace + ".probe";
    db.execute("CREATE TABLE " + table + " (k int PRIMARY KEY)").get();

    std::vector<cql::execution_info> writes(40);
    for (int key = 0; key < std::ssize(writes); ++key) {
        const cql::statement insert{"INSERT INTO " + table + " (k) VALUES (?)", key};
        writes[key] =
            db.execute(cql::statement{insert}.consistency(cql::consistency::all).traced()).get().info();
    }
    for (int key = 0; key < std::ssize(writes); ++key) {
        const auto position =
            db.execute("SELECT token(k) FROM " + table + " WHERE k = ?", key).get().one<std::int64_t>();
        std::set<cql::inet> ours;
        const cql::token place = *cql::token::parse(cql::partitioner::murmur3, std::to_string(position));
        for (const cql::node& each : db.metadata().replicas("placed_" + keyspace, place))
            ours.insert(each.endpoint.address);

        // Other nodes may write their events after the coordinator has called the trace complete.
        std::set<cql::inet> written_to;
        cql::trace trace;
        for (int tries = 0; tries < 200 && written_to.size() < count; ++tries) {
            trace = db.fetch_trace(writes[key]).get();
            for (const cql::trace_event& each : trace.events) {
                if (each.activity == "Adding to probe memtable") written_to.insert(each.source);
            }
        }
        CHECK(written_to.size() == count);
        CHECK(ours == written_to);
        CHECK(written_to.contains(trace.coordinator));
    }
}
