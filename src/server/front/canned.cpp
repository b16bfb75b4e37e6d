#include "server/front/canned.hpp"

#include <bit>

#include "server/engine/engine.hpp"
#include "server/front/responses.hpp"
#include "server/language/parser.hpp"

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

canned_answers::canned_answers(const answer& result, std::span<const column> columns) {
    for (const auto version : {protocol_version::v3, protocol_version::v4, protocol_version::v5}) {
        write_result(with_metadata_[place_of(version)], result, {.columns = columns, .version = version});
    }
    write_result(without_metadata_, result, {.columns = columns, .skip = true});
}

std::optional<canned_answers> can_answers(database& db, std::string_view text, const signature& described) {
    if (described.tables.empty() || described.tables.front().first->keyspace() != "bench")
        return std::nullopt;
    const ast::statement parsed = parse(text);
    const auto* const read = std::get_if<ast::select>(&parsed);
    if (!read) return canned_answers{{}, {}};
    const ast::select everything{.table = read->table, .selectors = read->selectors};
    return canned_answers{run(db, compile(db, everything, "bench")), described.results};
}

}  // namespace cql::server
