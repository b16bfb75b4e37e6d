#include "server/front/canned.hpp"

#include <algorithm>
#include <bit>

#include "server/engine/engine.hpp"
#include "server/front/responses.hpp"

namespace cql::server {
namespace {

constexpr std::int64_t only_key = 42;
constexpr std::int64_t wide_rows = 5000;

}  // namespace

void create_benchmark_tables(database& db) {
    for (const std::string_view text : {
             "CREATE KEYSPACE bench WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
             "CREATE TABLE bench.kv (k bigint PRIMARY KEY, v text)",
             "CREATE TABLE bench.wide (p bigint, id bigint, ts timestamp, score double, flag boolean, "
             "name text, tag uuid, PRIMARY KEY (p, id))",
         }) {
        run(db, compile(db, text));
    }
    db.table_named("bench", "kv")
        ->put({{"k", encode_integer(only_key)}, {"v", encode_text(std::string(64, 'v'))}});
    const auto wide = db.table_named("bench", "wide");
    for (std::int64_t id = 0; id < wide_rows; ++id) {
        wide->put({
            {"p", encode_integer(only_key)},
            {"id", encode_integer(id)},
            {"ts", encode_integer(1'700'000'000'000 + id)},
            {"score", encode_integer(std::bit_cast<std::uint64_t>(static_cast<double>(id) / 2))},
            {"flag", encode_boolean(id % 2 == 1)},
            {"name", encode_text(std::string(24, static_cast<char>('a' + id % 26)))},
            {"tag", encode_uuid(db.new_uuid())},
        });
    }
}

std::optional<canned_answer> can_answer(database& db, const compiled_statement& statement) {
    const signature& described = statement.signature;
    if (described.keyspace != "bench" || (described.table != "kv" && described.table != "wide"))
        return std::nullopt;
    answer result;
    if (!described.results.empty()) {
        const auto is_bigint = [](const column& marker) { return marker.type.id() == type_id::bigint; };
        if (!std::ranges::all_of(described.markers, is_bigint)) return std::nullopt;
        const blob bound = encode_integer(only_key);
        const std::vector values(described.markers.size(), detail::cell{bound.data(), sizeof only_key});
        result = run(db, statement, {.values = values});
    }
    canned_answer canned;
    write_result(canned.with_metadata, result, {.columns = described.results});
    write_result(canned.without_metadata, result, {.columns = described.results, .skip = true});
    return canned;
}

}  // namespace cql::server
