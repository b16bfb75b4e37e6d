#include <random>
#include <set>

#include "server/engine/script.hpp"
#include "unit/server_engine.hpp"

using namespace test::statements;

TEST_CASE("a syntax error says where it is and what was expected", "[server]") {
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"", "line 1:0 expected a statement but found the end of the statement"},
        {"SELEKT 1", "line 1:0 expected a statement but found 'SELEKT'"},
        {"SELECT a\n  /* note */ FORM t", "line 2:13 expected 'FROM' but found 'FORM'"},
        {"SELECT * FROM select", "line 1:14 expected a table name but found 'select'"},
        {"SELECT * FROM t WHERE a = 'open", "line 1:26 expected a value but found ''open'"},
        {"SELECT * FROM t; SELECT", "line 1:17 expected the end of the statement but found 'SELECT'"},
        {"USE ks -- end", "line 1:13 expected a line end behind the comment"},
        {"INSERT INTO t (a) VALUES (" + std::string(100'000, '['), "line 1:90 nested more than 64 deep"},
    }));
    const error thrown = engine{}.failure(text);
    CHECK(thrown.code() == errc::syntax_error);
    CHECK(thrown.server()->message == message);
}

TEST_CASE("what is not implemented is refused by name", "[server]") {
    engine e;
    e.fill();
    for (const auto& [text, name] : std::vector<std::pair<std::string, std::string>>{
             {"SELECT sum(c) FROM t", "sum()"},
             {"SELECT ttl(v[1]) FROM t", "ttl() of an element"},
             {"SELECT JSON * FROM t", "SELECT JSON"},
             {"SELECT p FROM t GROUP BY p", "GROUP BY"},
             {"SELECT c + 1 FROM t", "operator +"},
             {"SELECT CAST(c AS text) FROM t", "CAST"},
             {"SELECT * FROM t WHERE v LIKE 'a%'", "LIKE"},
             {"INSERT INTO t JSON '{}'", "INSERT JSON"},
             {"CREATE MATERIALIZED VIEW m AS SELECT * FROM t", "CREATE MATERIALIZED VIEW"},
             {"CREATE FUNCTION f ()", "CREATE FUNCTION"},
             {"CREATE CUSTOM INDEX ON t (v) USING 'mine'", "index class 'mine'"},
             {"GRANT ALL ON t TO me", "GRANT"},
         }) {
        const error thrown = e.failure(text);
        CHECK(thrown.code() == errc::invalid_query);
        CHECK_THAT(thrown.what(), contains(name) && contains("is not implemented"));
    }
}

TEST_CASE("what Cassandra rejects gets its error code", "[server]") {
    engine e;
    e.fill();
    const auto rejects = [&](errc code, const std::string& text, const std::string& message) {
        INFO(text);
        const error thrown = e.failure(text);
        CHECK(thrown.code() == code);
        CHECK_THAT(thrown.what(), contains(message));
    };
    rejects(errc::invalid_query, "USE absent", "does not exist");
    rejects(errc::config_error, "ALTER TABLE t WITH speculative_retry = '" + std::string(400, '9') + "ms'",
            "speculative_retry");
    rejects(errc::invalid_query, "SELECT * FROM absent", "table absent does not exist");
    rejects(errc::invalid_query, "SELECT absent FROM t", "Undefined column name absent");
    rejects(errc::invalid_query, "SELECT * FROM t WHERE c = 1", "use ALLOW FILTERING");
    rejects(errc::invalid_query, "SELECT * FROM t WHERE p = 1 AND d = 1", "preceding column");
    rejects(errc::invalid_query, "SELECT * FROM t WHERE p = ?", "1 markers(?) in CQL but 0 bound");
    rejects(errc::invalid_query, "SELECT * FROM t LIMIT 0", "strictly positive");
    rejects(errc::invalid_query, "INSERT INTO t (p, c) VALUES (1, 1)", "clustering keys are missing: d");
    rejects(errc::invalid_query, "INSERT INTO t (p, c, d) VALUES (null, 1, 1)", "Invalid null value");
    rejects(errc::invalid_query, "INSERT INTO t (p, c, d) VALUES ('1', 1, 1)", "Invalid constant (1)");
    rejects(errc::invalid_query, "INSERT INTO t (p, c, d) VALUES (2147483648, 1, 1)",
            "Invalid constant (2147483648)");
    rejects(errc::invalid_query, "CREATE TABLE u (a list<int> PRIMARY KEY)", "non-frozen");
    rejects(errc::invalid_query, "ALTER TABLE t ADD v int", "already exists");
    rejects(errc::already_exists, "CREATE TABLE t (a int PRIMARY KEY)", "already existing table");
    rejects(errc::syntax_error, "CREATE TABLE u (a int PRIMARY KEY) WITH speed = 1",
            "Unknown property 'speed'");
    rejects(errc::config_error,
            "CREATE KEYSPACE k WITH replication = {'class': 'NetworkTopologyStrategy', 'mars': 1}", "{mars}");
    rejects(errc::unauthorized, "DROP TABLE system.local", "not user-modifiable");
}

TEST_CASE("literals become their wire form", "[server]") {
    const auto [of, literal, stored] = GENERATE(table<std::string, std::string, std::string>({
        {"text", "'it''s'", "it's"},
        {"blob", "0xCAfe", "cafe"},
        {"tinyint", "-128", "80"},
        {"tinyint", "0x80", "80"},
        {"varint", "(bigint) 1", "01"},
        {"float", "-1.5", "bfc00000"},
        {"double", "-Infinity", "fff0000000000000"},
        {"inet", "'10.0.0.1'", "0a000001"},
        {"timestamp", "'2023-02-03 04:05:06.7+0130'", "1675391706700"},
        {"timestamp", "'1969-12-31'", "-86400000"},
        {"timestamp", "'1970-02-30'", "5011200000"},
        {"set<int>", "{3, -1, 3}", "[-1, 3]"},
        {"map<text, frozen<list<int>>>", "{'b': [2, 1], 'a': []}", "[a, [], b, [2, 1]]"},
        {"map<int, int>", "{}", "null"},
        {"frozen<set<int>>", "{}", "[]"},
    }));
    engine e;
    e.run(fmt::format("CREATE TABLE t (k int PRIMARY KEY, v {})", of));
    e.run(fmt::format("INSERT INTO t (k, v) VALUES (1, {})", literal));
    CHECK(e.rows("SELECT v FROM t") == strings{stored});
}

TEST_CASE("bound values are checked against their type", "[server]") {
    using namespace std::string_literals;
    const auto [of, bytes] = GENERATE(table<std::string, std::string>({
        {"int", "123"},
        {"smallint", ""},
        {"ascii", "\xC3\xA9"},
        {"text", "\xC0\x80"},
        {"text", "\xE2\x82"},
        {"inet", "12345"},
        {"timeuuid", std::string(16, '\x40')},
        {"list<int>", "\x7F\xFF\xFF\xFF"},
        {"list<int>", "\0\0\0\1\xFF\xFF\xFF\xFF"s},
        {"list<int>", "\0\0\0\1\0\0\0\1x"s},
    }));
    engine e;
    e.run(fmt::format("CREATE TABLE t (k int PRIMARY KEY, v {})", of));
    const blob value = server::encode_text(bytes);
    const std::array values{bound(value)};
    CHECK(e.failure("INSERT INTO t (k, v) VALUES (1, ?)", {.values = values}).code() == errc::invalid_query);
    CHECK(e.rows("SELECT k FROM t").empty());
}

TEST_CASE("rows come in the server's order of their type", "[server]") {
    const auto [of, sorted] = GENERATE(table<std::string, strings>({
        {"bigint", {"-300", "-1", "0", "256"}},
        {"double", {"-Infinity", "-2", "-1", "-0.0", "0.0", "3", "NaN"}},
        {"text", {"''", "'Z'", "'a'", "'\xC3\xA9'"}},
        {"frozen<list<int>>", {"[]", "[-1, 5]", "[1]", "[1, 0]"}},
        {"timeuuid",
         {"ffffffff-0000-1000-8000-000000000000", "00000000-0001-1000-80ff-000000000000",
          "00000000-0001-1000-8000-000000000000", "00000000-0001-1000-0000-000000000000"}},
        {"uuid",
         {"ffffffff-0000-1000-8000-000000000000", "00000000-0001-1000-8000-000000000000",
          "f0000000-0000-3000-8000-000000000000", "00000000-0000-4000-8000-000000000000"}},
    }));
    engine e;
    e.run(fmt::format("CREATE TABLE t (k int, c {}, place int, PRIMARY KEY (k, c))", of));
    strings places;
    for (std::size_t i = sorted.size(); i-- > 0;) {
        e.run(fmt::format("INSERT INTO t (k, c, place) VALUES (1, {}, {})", sorted[i], i));
        places.push_back(std::to_string(places.size()));
    }
    CHECK(e.rows("SELECT place FROM t") == places);
}

TEST_CASE("the last write to each cell wins", "[server]") {
    engine e;
    e.run("CREATE TABLE t (k int PRIMARY KEY, a text, b text)");
    const auto state = [&] { return e.rows("SELECT a, writetime(a), b FROM t").at(0); };
    e.run("INSERT INTO t (k, a) VALUES (1, 'new') USING TIMESTAMP 20", {.timestamp = 1});
    e.run("INSERT INTO t (k, a, b) VALUES (1, 'old', 'old')", {.timestamp = 10});
    CHECK(state() == "new 20 old");
    e.run("INSERT INTO t (k, a) VALUES (1, 'z') USING TIMESTAMP 20");
    e.run("INSERT INTO t (k, a) VALUES (1, 'y') USING TIMESTAMP 20");
    CHECK(state() == "z 20 old");
    const std::array null_and_unset{detail::cell{}, detail::cell{nullptr, detail::cell::unset_size}};
    e.run("INSERT INTO t (k, a, b) VALUES (1, ?, ?) USING TIMESTAMP 20", {.values = null_and_unset});
    CHECK(state() == "null null old");
}

TEST_CASE("restrictions pick the same rows at any page size", "[server]") {
    engine e;
    e.fill();
    const server::execution paged{.page_size = GENERATE(0U, 1U, 2U, 5U, 6U)};
    const auto picks = [&](const std::string& clause) {
        return e.rows("SELECT p, c, d FROM t " + clause, paged);
    };
    // The token of 1 is below that of -1.
    CHECK(picks("LIMIT 7") == strings{"1 3 0", "1 3 1", "1 2 0", "1 2 1", "1 -1 0", "1 -1 1", "-1 3 0"});
    CHECK(picks("").size() == 12);
    CHECK(picks("WHERE p = 1 AND c > -1 AND c <= 2") == strings{"1 2 0", "1 2 1"});
    CHECK(picks("WHERE p = 1 AND c < 2") == strings{"1 -1 0", "1 -1 1"});
    CHECK(picks("WHERE p IN (1, 7, -1, 1) AND c IN (-1, 3) AND d >= 1") ==
          strings{"-1 3 1", "-1 -1 1", "1 3 1", "1 -1 1"});
    CHECK(picks("WHERE p = 1 AND c > 3 AND c < 0").empty());
    CHECK(picks("WHERE p IN ()").empty());
    CHECK(e.rows("SELECT count(*) FROM t", paged) == strings{"12"});
    CHECK(e.rows("SELECT count(*), c FROM t WHERE p = 9", paged) == strings{"0 null"});
}

TEST_CASE("static columns alone sort before the rows of other partitions", "[server]") {
    engine e;
    e.run(
        "CREATE TABLE t (p int, c int, s int STATIC, PRIMARY KEY (p, c)) WITH CLUSTERING ORDER BY (c DESC)");
    e.run("INSERT INTO t (p, c) VALUES (1, 1)");
    e.run("INSERT INTO t (p, s) VALUES (2, 2)");
    CHECK(e.rows("SELECT p FROM t WHERE p IN (1, 2) ORDER BY c DESC") == strings{"2", "1"});
    CHECK(e.rows("SELECT p FROM t WHERE p IN (1, 2) ORDER BY c ASC") == strings{"1", "2"});
}

TEST_CASE("a paging state that is not the table's is a protocol error", "[server]") {
    engine e;
    e.fill();
    const blob forged = server::encode_text("nonsense");
    CHECK(e.failure("SELECT * FROM t", {.paging_state = forged}).code() == errc::protocol_error);
}

TEST_CASE("token() gives the partitioner's token", "[server]") {
    const auto [scheme, expected_token] = GENERATE(table<partitioner, std::string>({
        {partitioner::murmur3, "-6017608668500074083"},
        {partitioner::random, "098f6bcd4621d373cade4e832627b4f6"},  // The MD5 of "test", which is positive.
    }));
    engine e{scheme};
    e.run("CREATE TABLE t (k text PRIMARY KEY)");
    e.run("INSERT INTO t (k) VALUES ('test')");
    CHECK(e.rows("SELECT token(k) FROM t") == strings{expected_token});
}

TEST_CASE("a signature names the markers and the partition key's among them", "[server]") {
    engine e;
    e.run("CREATE TABLE t (a int, b text, c int, PRIMARY KEY ((a, b), c))");
    const auto spell = [](const column& each) { return each.name + " " + to_string(each.type); };
    const auto select =
        server::compile(e.db, "SELECT c AS n FROM ks.t WHERE b = ? AND c IN ? AND a = :x LIMIT ?");
    CHECK(detail::join(select.signature.markers, spell) == "b text, in(c) list<int>, x int, [limit] int");
    CHECK(detail::join(select.signature.results, spell) == "n int");
    CHECK(select.signature.key_markers == std::vector<std::uint16_t>{2, 0});
    CHECK(server::compile(e.db, "INSERT INTO ks.t (a, b, c) VALUES (1, ?, ?)").signature.key_markers.empty());
}

TEST_CASE("the system tables follow the schema, and differ by node", "[server]") {
    engine e;
    const std::string columns =
        "SELECT column_name, kind, position, clustering_order, type FROM system_schema.columns "
        "WHERE keyspace_name = 'ks'";
    const strings version = e.rows("SELECT schema_version FROM system.local");
    e.run("CREATE TABLE t (p int, c varchar, PRIMARY KEY (p, c)) WITH CLUSTERING ORDER BY (c DESC)");
    e.run("ALTER TABLE t ADD a frozen<list<set<int>>>");
    CHECK(e.rows(columns) == strings{"a regular -1 none frozen<list<frozen<set<int>>>>",
                                     "c clustering 0 desc text", "p partition_key 0 none int"});
    CHECK(e.rows("SELECT schema_version FROM system.local") != version);
    CHECK(std::holds_alternative<std::monostate>(e.run("CREATE TABLE IF NOT EXISTS t (a int PRIMARY KEY)")));

    CHECK(e.rows("SELECT rpc_address, tokens FROM system.local", {.coordinator = 2}) ==
          strings{"7f000003 [3000]"});
    const strings peers = e.rows("SELECT native_address FROM system.peers_v2", {.coordinator = 2});
    CHECK(std::set(peers.begin(), peers.end()) == std::set<std::string>{"7f000001", "7f000002"});

    e.run("DROP KEYSPACE ks");
    CHECK(e.rows(columns).empty());
    CHECK(e.rows("SELECT * FROM system_schema.keyspaces WHERE keyspace_name = 'ks'").empty());
}

TEST_CASE("a consistency level needs its replicas to be up", "[server]") {
    engine e;
    e.run(
        "CREATE KEYSPACE two WITH replication = {'class': 'NetworkTopologyStrategy', 'east': 2, 'west': 1}");
    e.run("CREATE TABLE two.t (k int PRIMARY KEY)");
    e.db.members.at(2).is_up = false;
    const auto shortfall = [&](const std::string& text, consistency level) {
        const error thrown = e.failure(text, {.consistency = level});
        REQUIRE(thrown.code() == errc::unavailable);
        return fmt::format("{} of {}", thrown.server()->alive, thrown.server()->required);
    };
    const std::string insert = "INSERT INTO two.t (k) VALUES (1)";
    CHECK(shortfall(insert, consistency::all) == "2 of 3");
    CHECK(shortfall(insert, consistency::each_quorum) == "0 of 1");
    CHECK(e.rows("SELECT k FROM two.t", {.consistency = consistency::quorum}).empty());
    e.run(insert, {.consistency = consistency::local_quorum});

    e.db.members.at(1).is_up = false;
    CHECK(shortfall("SELECT k FROM two.t", consistency::local_quorum) == "1 of 2");
    CHECK(e.rows("SELECT k FROM two.t WHERE k = 1", {.consistency = consistency::local_one}) == strings{"1"});
}

TEST_CASE("indexes decide which reads need ALLOW FILTERING", "[server]") {
    engine e;
    e.run("CREATE TABLE t (k int PRIMARY KEY, a int, b int, c int, d int)");
    e.run("INSERT INTO t (k, a, b, c, d) VALUES (1, 1, 1, 1, 1)");
    for (const std::string index : {"(a)", "(b)", "(c) USING 'sai'", "(d) USING 'sai'"})
        e.run("CREATE INDEX ON t " + index);
    for (const std::string served : {"a = 1", "k = 1 AND b = 1", "c > 0 AND d = 1"}) {
        CHECK(e.rows("SELECT k FROM t WHERE " + served) == strings{"1"});
    }
    for (const std::string unserved : {"a > 0", "a = 1 AND b = 1", "a = 1 AND c = 1"}) {
        CHECK_THAT(e.failure("SELECT k FROM t WHERE " + unserved).what(), contains("ALLOW FILTERING"));
    }
}

TEST_CASE("statements and types that are too large are refused", "[server]") {
    engine e;
    e.fill();
    std::string hundred = "0";
    for (int i = 1; i < 100; ++i) hundred += fmt::format(", {}", i);
    const auto refusal = [&](const std::string& text) { return std::string{e.failure(text).what()}; };
    CHECK_THAT(
        refusal(fmt::format("DELETE FROM t WHERE p IN ({0}, 100) AND c IN ({0}) AND d IN ({0})", hundred)),
        contains("100000"));
    std::string filters = "SELECT * FROM t WHERE p = 1";
    for (int i = 0; i < 1000; ++i) filters += " AND p = 1";
    CHECK_THAT(refusal(filters), contains("1000 relations"));

    const auto doubling = [](int n) {
        return fmt::format("CREATE TYPE u{0} (a frozen<u{1}>, b frozen<u{1}>)", n, n - 1);
    };
    e.run("CREATE TYPE u0 (a int)");
    for (int n = 1; n < 12; ++n) e.run(doubling(n));
    CHECK_THAT(refusal(doubling(12)), contains("10000 parts"));

    std::string columns;
    for (int i = 0; i < 10'000; ++i) columns += fmt::format(", c{} int", i);
    CHECK_THAT(refusal(fmt::format("CREATE TABLE wide (k int PRIMARY KEY{})", columns)),
               contains("10000 columns"));
}

TEST_CASE("a short statement cannot multiply a large value without bound", "[server]") {
    engine e;
    e.fill();
    const blob large(std::size_t{8} << 20, std::byte{'x'});
    const std::array values{bound(large)};
    const std::string update = "UPDATE t SET v = ? WHERE c = 0 AND d = 0 AND p IN ";
    CHECK_THAT(e.failure(update + "(1, 2, 3, 4, 5, 6, 7, 8)", {.values = values}).what(), contains("64 MiB"));
    e.run(update + "(9)", {.values = values});
    std::string select = "SELECT v";
    for (int i = 1; i < 32; ++i) select += ", v";
    CHECK_THAT(e.failure(select + " FROM t WHERE p = 9").what(), contains("256 MiB"));
}

TEST_CASE("overlapping range deletions stop the writes that are older than the latest", "[server]") {
    constexpr std::size_t rows = 24;
    std::mt19937 random{GENERATE(1U, 2U, 3U, 4U)};
    engine e;
    e.run("CREATE TABLE t (p int, c int, PRIMARY KEY (p, c))");
    std::array<std::size_t, rows> deleted_at{};
    for (int i = 0; i < 16; ++i) {
        const std::size_t from = random() % rows;
        const std::size_t to = std::min<std::size_t>(from + 1 + random() % 6, rows);
        const std::size_t timestamp = 1 + random() % 4;
        e.run(fmt::format("DELETE FROM t USING TIMESTAMP {} WHERE p = 0 AND c >= {} AND c < {}", timestamp,
                          from, to));
        for (std::size_t c = from; c < to; ++c) deleted_at.at(c) = std::max(deleted_at.at(c), timestamp);
    }
    for (std::size_t timestamp = 1; timestamp <= 5; ++timestamp) {
        strings expected;
        for (std::size_t c = 0; c < rows; ++c) {
            e.run(fmt::format("INSERT INTO t (p, c) VALUES (0, {}) USING TIMESTAMP {}", c, timestamp));
            if (timestamp > deleted_at.at(c)) expected.push_back(std::to_string(c));
        }
        CHECK(e.rows("SELECT c FROM t") == expected);
    }
}

TEST_CASE("an unset value does not excuse a wrong key or index", "[server]") {
    engine e;
    e.run("CREATE TABLE t (k int PRIMARY KEY, l list<int>, m map<int, int>)");
    e.run("INSERT INTO t (k, l) VALUES (1, [7])");
    const std::array unset{detail::cell{nullptr, detail::cell::unset_size}};
    e.run("UPDATE t SET l[0] = ? WHERE k = 1", {.values = unset});
    CHECK(e.rows("SELECT l FROM t") == strings{"[7]"});
    for (const std::string part : {"l[1]", "m[null]"})
        CHECK(e.failure("UPDATE t SET " + part + " = ? WHERE k = 1", {.values = unset}).code() ==
              errc::invalid_query);
}

TEST_CASE("a client's first write is later than all those of a script", "[server]") {
    engine e;
    const std::chrono::seconds now{1'700'000'000};
    server::run_script(e.db,
                       "USE ks; CREATE TABLE t (k int PRIMARY KEY, v text);"
                       "INSERT INTO t (k, v) VALUES (1, 'z') IF NOT EXISTS; UPDATE t SET v = 'y' WHERE k = 1",
                       std::chrono::system_clock::time_point{now});
    CHECK(e.rows("SELECT v FROM t") == strings{"y"});
    e.run("UPDATE t SET v = 'a' WHERE k = 1", {.timestamp = std::chrono::microseconds{now}.count()});
    CHECK(e.rows("SELECT v FROM t") == strings{"a"});
}

TEST_CASE("a change is announced for each object that it touches", "[server]") {
    engine e;
    e.run("CREATE TYPE a (f int)");
    e.run("CREATE TYPE b (f frozen<a>)");
    e.run("CREATE TABLE t (k int PRIMARY KEY, v frozen<b>)");
    const auto announced = [&](std::string_view text) {
        e.db.unannounced.clear();
        e.run(text);
        return detail::join(e.db.unannounced,
                            [](const schema_change& each) { return each.keyspace + "." + each.name; });
    };
    CHECK(announced("ALTER TYPE a ADD g int") == "ks.a, ks.b, ks.t");
    CHECK(announced("DROP KEYSPACE ks") == "ks.t, ks.a, ks.b, ks.");
}
