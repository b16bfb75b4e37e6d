// CQL as the reference server and Cassandra both answer it. Each line of a transcript is a statement, and
// after
// `=>` its rows, with `|` between them, or the name of its error. Reads go in pages of two rows.
#include <map>
#include <sstream>

#include <cql/value.hpp>

#include "integration/server.hpp"

using test::db;

namespace {

std::string show(const cql::row& row) {
    std::string shown;
    for (std::size_t i = 0; i < row.size(); ++i)
        shown += (i == 0 ? "" : " ") + row.get<cql::value>(i).to_literal();
    return shown;
}

/// ScyllaDB's rows are other than Cassandra's, but what the driver makes of them is the same.
std::string show_verdict(const cql::result& answer) {
    std::string shown;
    if (const std::optional<cql::result> found = answer.current_values()) {
        for (const cql::row& row : found->rows<cql::row>())
            shown += (shown.empty() ? "false " : " | false ") + show(row);
    }
    return answer.applied() ? "true" : shown.empty() ? "false" : shown;
}

std::string outcome_of(const cql::statement& statement) {
    static const std::map<std::error_code, std::string> names{{cql::errc::invalid_query, "INVALID"},
                                                              {cql::errc::syntax_error, "SYNTAX"},
                                                              {cql::errc::config_error, "CONFIG"},
                                                              {cql::errc::already_exists, "EXISTS"}};
    try {
        std::string shown;
        for (cql::blob resume;;) {
            const cql::result page =
                db().execute(cql::statement{statement}.page_size(2).paging_state(resume)).get();
            if (page.columns().empty()) return shown;
            if (test::is_scylla() && page.columns().front().name == "[applied]") return show_verdict(page);
            for (const cql::row& row : page.rows<cql::row>())
                shown += (shown.empty() ? "" : " | ") + show(row);
            resume = page.paging_state();
            if (resume.empty()) return shown;
        }
    } catch (const cql::error& failure) {
        const bool is_left_out = std::string_view{failure.what()}.contains("not implemented");
        return names.contains(failure.code()) && !is_left_out ? names.at(failure.code()) : failure.what();
    }
}

void check_transcript(const std::string& transcript) {
    std::istringstream lines{transcript};
    for (std::string line; std::getline(lines >> std::ws, line);) {
        const std::size_t arrow = line.find(" => ");
        INFO(line);
        CHECK(outcome_of(cql::statement{line.substr(0, arrow)}) ==
              (arrow == std::string::npos ? "" : line.substr(arrow + 4)));
    }
}

}  // namespace

TEST_CASE("tables, types and indexes are made, changed and dropped") {
    check_transcript(R"(
        CREATE TYPE spot (x int, y int)
        CREATE TYPE spot (x int) => INVALID
        CREATE TABLE ddl (k int, c int, at frozen<spot>, v text, PRIMARY KEY (k, c)) WITH comment = 'a'
        CREATE TABLE ddl (k int PRIMARY KEY) => EXISTS
        CREATE TABLE wrong (k int PRIMARY KEY, s int STATIC) => INVALID
        CREATE TABLE wrong (k int PRIMARY KEY, v list<spot>) => INVALID
        CREATE TABLE wrong (k int PRIMARY KEY) WITH default_time_to_live = -1 => CONFIG
        CREATE TABLE wrong (k int PRIMARY KEY) WITH compaction = {'class': 'Tidy'} => CONFIG
        CREATE TABLE wrong (k int PRIMARY KEY) WITH speed = 1 => SYNTAX
        INSERT INTO ddl (k, c, at, v) VALUES (1, 1, {y: 2}, 'a') USING TIMESTAMP 1
        ALTER TYPE spot ADD z text
        ALTER TYPE spot RENAME x TO w
        ALTER TABLE ddl RENAME c TO d
        ALTER TABLE ddl RENAME v TO w => INVALID
        ALTER TABLE ddl ADD (s int STATIC, n int)
        SELECT * FROM ddl => 1 1 null {w: null, y: 2, z: null} null 'a'
        SELECT k FROM ddl WHERE n = 1 => INVALID
        CREATE INDEX ON ddl (n)
        CREATE INDEX other ON ddl (n) => INVALID
        ALTER TABLE ddl DROP n => INVALID
        DROP INDEX ddl_n_idx
        ALTER TABLE ddl DROP v
        ALTER TABLE ddl ADD v int => INVALID
        ALTER TABLE ddl ADD v text
        SELECT d, v FROM ddl => 1 null
        TRUNCATE ddl
        SELECT * FROM ddl
        DROP TYPE spot => INVALID
        DROP TABLE ddl
        DROP TYPE spot
        DROP TABLE ddl => INVALID
        DROP TABLE IF EXISTS ddl
    )");
}

TEST_CASE("the last write wins, also against each kind of tombstone") {
    check_transcript(R"(
        CREATE TABLE lww (k int, c int, s int STATIC, v text, PRIMARY KEY (k, c))
        UPDATE lww USING TIMESTAMP 10 SET v = 'new', s = 1 WHERE k = 1 AND c IN (1, 2, 3, 4)
        INSERT INTO lww (k, c, v) VALUES (1, 1, 'old') USING TIMESTAMP 9
        DELETE v FROM lww USING TIMESTAMP 10 WHERE k = 1 AND c IN (1, 2)
        SELECT c, v, writetime(v) FROM lww => 1 null null | 3 'new' 10 | 4 'new' 10
        DELETE FROM lww USING TIMESTAMP 20 WHERE k = 1 AND c = 1
        DELETE FROM lww USING TIMESTAMP 20 WHERE k = 1 AND c > 3 AND c <= 6
        UPDATE lww USING TIMESTAMP 20 SET v = 'late' WHERE k = 1 AND c IN (1, 6, 7)
        SELECT c, v FROM lww => 3 'new' | 7 'late'
        DELETE FROM lww USING TIMESTAMP 30 WHERE k = 1 AND c >= 0
        SELECT * FROM lww => 1 null 1 null
        SELECT * FROM lww WHERE k = 1 AND c > 0
        DELETE FROM lww USING TIMESTAMP 40 WHERE k = 1
        INSERT INTO lww (k, s) VALUES (1, 2) USING TIMESTAMP 39
        SELECT * FROM lww
        DELETE v FROM lww WHERE k = 1 AND c > 0 => INVALID
        UPDATE lww SET v = 'a' WHERE k = 1 => INVALID
        UPDATE lww SET s = 1 WHERE k = 1 AND c = 1 => INVALID
        UPDATE lww SET v = 1 WHERE k = 1 AND c = 1 => INVALID
        UPDATE lww USING TTL -1 SET s = 1 WHERE k = 1 => INVALID
    )");
    db().execute("INSERT INTO lww (k, c, v) VALUES (?, ?, ?) USING TTL ?", 2, 1, "brief", 5000).get();
    const int left = db().execute("SELECT ttl(v) FROM lww WHERE k = ?", 2).get().one<int>();
    CHECK((left > 4000 && left <= 5000));
}

TEST_CASE("collections, user types and counters are changed in part") {
    check_transcript(R"(
        CREATE TYPE pair (a int, b text)
        CREATE TABLE parts (k int PRIMARY KEY, l list<int>, e set<text>, m map<int, text>, u pair)
        INSERT INTO parts (k, l, e, m) VALUES (1, [3, 4, 3], {'b', 'a'}, {1: 'one'})
        UPDATE parts SET l = [1, 2] + l, e = e + {'c'}, m = m + {2: 'two'}, u.b = 'x' WHERE k = 1
        UPDATE parts SET l += [5], e = e - {'a'}, m[3] = 'three', u.a = 7 WHERE k = 1
        SELECT l, e, m, u FROM parts => [1, 2, 3, 4, 3, 5] {'b', 'c'} {1: 'one', 2: 'two', 3: 'three'} {a: 7, b: 'x'}
        UPDATE parts SET l = l - [3], l[0] = 0, m = m - {1} WHERE k = 1
        DELETE l[1], e['b'], m[2], u.b FROM parts WHERE k = 1
        SELECT l, e, m[3], u.a, u.b FROM parts => [0, 4, 5] {'c'} 'three' 7 null
        SELECT k FROM parts WHERE l CONTAINS 4 AND m CONTAINS KEY 3 AND m[3] = 'three' ALLOW FILTERING => 1
        UPDATE parts SET l[3] = 1 WHERE k = 1 => INVALID
        UPDATE parts SET l = [null] WHERE k = 1 => INVALID
        UPDATE parts SET l = [], l = l + [1] WHERE k = 1 => SYNTAX
        UPDATE parts SET l = [], e = null WHERE k = 1
        SELECT l, e FROM parts => null null
        CREATE TABLE hits (k int PRIMARY KEY, n counter)
        UPDATE hits SET n = n + 5 WHERE k IN (1, 2)
        BEGIN COUNTER BATCH UPDATE hits SET n = n - 7 WHERE k = 1; UPDATE hits SET n += 1 WHERE k = 1 APPLY BATCH
        DELETE FROM hits WHERE k = 2
        SELECT * FROM hits => 1 -1
        UPDATE hits SET n = 1 WHERE k = 1 => INVALID
        INSERT INTO hits (k, n) VALUES (1, 1) => INVALID
        BEGIN BATCH UPDATE hits SET n = n + 1 WHERE k = 1 APPLY BATCH => INVALID
    )");
}

TEST_CASE("a conditional write answers with what it found") {
    check_transcript(R"(
        CREATE TABLE cas (k int, c int, s int STATIC, a int, b list<int>, PRIMARY KEY (k, c))
        UPDATE cas SET a = 1 WHERE k = 1 AND c = 1 IF EXISTS => false
        UPDATE cas SET a = 1 WHERE k = 1 AND c = 1 IF a = 0 => false
        INSERT INTO cas (k, c, a) VALUES (1, 1, 5) IF NOT EXISTS => true
        INSERT INTO cas (k, c, a) VALUES (1, 1, 6) IF NOT EXISTS => false 1 1 null 5 null
        UPDATE cas SET a = 6 WHERE k = 1 AND c = 1 IF a > 5 => false 5
        UPDATE cas SET b = [9], s = 1 WHERE k = 1 AND c = 1 IF a IN (4, 5) AND b = null => true
        UPDATE cas SET s = 2 WHERE k = 1 IF s != 1 => false 1
        BEGIN BATCH DELETE FROM cas WHERE k = 1 AND c = 1 IF b[0] = 8; UPDATE cas SET s = 3 WHERE k = 1 APPLY BATCH => false 1 1 [9]
        BEGIN BATCH DELETE FROM cas WHERE k = 1 AND c = 1 IF b[0] = 9; UPDATE cas SET s = 3 WHERE k = 1 APPLY BATCH => true
        SELECT * FROM cas => 1 null 3 null null
        BEGIN BATCH UPDATE cas SET s = 3 WHERE k = 1 IF s = 3; UPDATE cas SET s = 3 WHERE k = 2 APPLY BATCH => INVALID
        UPDATE cas SET a = 1 WHERE k = 1 AND c = 1 IF a < null => INVALID
        UPDATE cas SET a = 1 WHERE k = 1 AND c IN (1, 2) IF EXISTS => INVALID
        UPDATE cas USING TIMESTAMP 1 SET a = 1 WHERE k = 1 AND c = 1 IF EXISTS => INVALID
        DELETE FROM cas WHERE k = 1 IF EXISTS => INVALID
    )");
}

TEST_CASE("each clause of a SELECT picks its rows") {
    check_transcript(R"(
        CREATE TABLE sel (k int, c int, d int, v int, PRIMARY KEY (k, c, d)) WITH CLUSTERING ORDER BY (c DESC, d ASC)
        UPDATE sel SET v = 0 WHERE k IN (-1, 1) AND c IN (1, 2) AND d IN (1, 2)
        BEGIN UNLOGGED BATCH UPDATE sel SET v = 9 WHERE k = 1 AND c = 2 AND d = 2 DELETE FROM sel WHERE k = -1 AND c = 2 APPLY BATCH
        SELECT k, c, d FROM sel => 1 2 1 | 1 2 2 | 1 1 1 | 1 1 2 | -1 1 1 | -1 1 2
        SELECT c, d FROM sel WHERE k = 1 ORDER BY c ASC LIMIT 3 => 1 2 | 1 1 | 2 2
        SELECT c, d FROM sel WHERE k = 1 AND (c, d) > (1, 1) AND (c, d) <= (2, 1) => 2 1 | 1 2
        SELECT c, d FROM sel WHERE k = 1 AND (c, d) IN ((1, 2), (2, 2), (7, 7)) => 2 2 | 1 2
        SELECT k, c, d FROM sel PER PARTITION LIMIT 1 => 1 2 1 | -1 1 1
        SELECT DISTINCT k FROM sel => 1 | -1
        SELECT DISTINCT k, token(k) FROM sel WHERE token(k) > token(1) => -1 7297452126230313552
        SELECT k, c AS alias FROM sel WHERE v > 0 ALLOW FILTERING => 1 2
        SELECT count(*), count(v), min(c), max(v) FROM sel WHERE k = 1 => 4 4 1 9
        SELECT count(*), max(v) FROM sel WHERE k = 7 => 0 null
        SELECT * FROM sel WHERE v > 0 => INVALID
        SELECT * FROM sel WHERE k = 1 AND d = 1 => INVALID
        SELECT * FROM sel ORDER BY c => INVALID
        SELECT * FROM sel WHERE k = 1 ORDER BY c ASC, d ASC => INVALID
        SELECT * FROM sel WHERE k IN (1, 2) ORDER BY c ASC => INVALID
        SELECT DISTINCT c FROM sel => INVALID
        SELECT * FROM sel WHERE => SYNTAX
    )");
    const auto with_markers =
        "SELECT c, d FROM sel WHERE k IN ? AND (c, d) >= (?, ?) PER PARTITION LIMIT ? LIMIT ?";
    CHECK(outcome_of(cql::statement{with_markers, std::vector{1, -1}, 1, 2, 2, 3}) == "1 2 | 2 1 | 2 2");
}

TEST_CASE("the time and uuid functions agree with each other") {
    check_transcript(R"(
        CREATE TABLE fn (k int, at timeuuid, id uuid, day date, PRIMARY KEY (k, at))
        INSERT INTO fn (k, at, id, day) VALUES (1, now(), uuid(), currentDate())
        INSERT INTO fn (k, at, day) VALUES (1, 50554d6e-29bb-11e5-b345-feff819cdc9f, toDate('1970-01-03 12:00Z'))
        SELECT count(id) FROM fn WHERE k = 1 AND at > maxTimeuuid('2020-01-01') AND at < minTimeuuid('2100-01-01') => 1
        SELECT toUnixTimestamp(at), toDate(at), toUnixTimestamp(toTimestamp(day)) FROM fn LIMIT 1 => 1436832018805 '2015-07-14' 172800000
        SELECT blobAsBigint(bigintAsBlob((bigint) 3)) FROM fn LIMIT 1 => 3
        SELECT toDate(k) FROM fn => INVALID
        SELECT absent(k) FROM fn => INVALID
        INSERT INTO fn (k, at) VALUES (1, uuid()) => INVALID
    )");
}
