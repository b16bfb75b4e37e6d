#include "integration/server.hpp"

using namespace std::chrono_literals;
using cql::named;
using test::check_error;
using test::db;
using test::failure_of;

namespace {

struct account {
    int id = 0;
    std::string owner;
    std::optional<std::int64_t> balance;

    bool operator==(const account&) const = default;
};
BOOST_DESCRIBE_STRUCT(account, (), (id, owner, balance))

std::string accounts() { return test::create_table("id int PRIMARY KEY, owner text, balance bigint"); }

}  // namespace

TEST_CASE("values can be given by name, and from a struct") {
    const std::string table = accounts();
    const auto stored = [&](int id) {
        return db()
            .execute("SELECT * FROM " + table + " WHERE id = :key", named("Key", id))
            .get()
            .one<account>();
    };
    const cql::prepared insert =
        db().prepare("INSERT INTO " + table + " (balance, id, owner) VALUES (?, ?, ?)").get();

    const account ada{1, "Ada", 10};
    db().execute(insert.bind(cql::fields_of(ada))).get();
    CHECK(stored(1) == ada);
    db().execute(insert.bind(named("owner", "Grace"), named("id", 2), named("balance", std::nullopt))).get();
    CHECK(stored(2) == account{2, "Grace"});
    db().execute(insert.bind(cql::fields_of(ada), named("id", 3))).get();
    CHECK(stored(3) == account{3, "Ada", 10});

    // Text that is not prepared yet copies names and values; one name can feed two markers; fields may go
    // unused.
    auto updating =
        db().execute("UPDATE " + table + " USING TTL :ttl SET owner = :owner, balance = :id WHERE id = :id",
                     cql::fields_of(account{3, std::string(40, 'x')}), named(std::string{"ttl"}, 500));
    updating.get();
    CHECK(stored(3) == account{3, std::string(40, 'x'), 3});
    CHECK(db().execute("SELECT ttl(owner) FROM " + table + " WHERE id = 3").get().one<int>() > 400);

    check_error(failure_of(db().execute(insert.bind(named("id", 1), named("owner", "x")))),
                cql::errc::wrong_value_count, {"\"balance\"", "id, owner"});
    check_error(failure_of(db().execute(insert.bind(cql::fields_of(ada), cql::fields_of(ada)))),
                cql::errc::wrong_value_count, {"several values"});
    check_error(failure_of(db().execute(insert.bind(cql::fields_of(ada), named("ownr", "x")))),
                cql::errc::wrong_value_count, {"\"ownr\""});
    check_error(failure_of(db().execute(insert.bind(cql::fields_of(ada), named("owner", 5)))),
                cql::errc::type_mismatch, {"\"owner\" (text)"});
}

TEST_CASE("a batch takes text, text with values and bound statements, and goes to a replica") {
    const std::string table = test::create_table("p int, c int, v text, PRIMARY KEY (p, c)");
    const std::string insert = "INSERT INTO " + table + " (p, c, v) VALUES (?, ?, ?)";
    const cql::prepared prepared = db().prepare(insert).get();
    const auto type = GENERATE(cql::batch_type::logged, cql::batch_type::unlogged);

    for (int p = 0; p < 8; ++p) {
        cql::batch writes{type};
        writes.add("INSERT INTO " + table + " (p, c, v) VALUES (" + std::to_string(p) + ", 0, 'text')")
            .add("UPDATE " + table + " SET v = ? WHERE p = ? AND c = 1", "values", p)
            .add(prepared.bind(p, 2, "bound"));
        const cql::result done = db().execute(writes).get();

        const auto rows = db().query<std::tuple<std::string, std::int64_t, std::int64_t>>(
                                  "SELECT v, writetime(v), token(p) FROM " + table + " WHERE p = ?", p)
                              .collect()
                              .get();
        REQUIRE(rows.size() == 3);
        CHECK(std::get<0>(rows[0]) + std::get<0>(rows[1]) + std::get<0>(rows[2]) == "textvaluesbound");
        CHECK(std::get<1>(rows[0]) == std::get<1>(rows[2]));
        test::check_came_from_replica(done, std::get<2>(rows[0]));
    }

    db().execute(cql::batch{type}).get();
    const auto sound = cql::batch{type}.add(insert, 100, 0, "never");
    check_error(failure_of(db().execute(cql::batch{sound}.add(insert, 100, "1", "x"))),
                cql::errc::type_mismatch);
    check_error(failure_of(db().execute(cql::batch{sound}.add(prepared.bind(100, 1, "x").timestamp({})))),
                cql::errc::invalid_argument, {"USING TIMESTAMP"});
    check_error(failure_of(db().execute(cql::batch{sound}.add("SELECT * FROM " + table))),
                cql::errc::invalid_query);
    CHECK(db().execute("SELECT * FROM " + table + " WHERE p = 100").get().size() == 0);
}

TEST_CASE("counters are updated alone and in a counter batch") {
    const std::string table = test::create_table("k int PRIMARY KEY, n counter");
    const std::string add = "UPDATE " + table + " SET n = n + ? WHERE k = ?";
    db().execute(add, 5, 1).get();
    db().execute(cql::batch{cql::batch_type::counter}.add(add, -2, 1).add(add, 7, 2)).get();
    CHECK(db().query<std::int64_t>("SELECT n FROM " + table + " WHERE k IN (1, 2)").collect().get() ==
          std::vector<std::int64_t>{3, 7});
    check_error(failure_of(db().execute(cql::batch{}.add(add, 1, 1))), cql::errc::invalid_query);
}

TEST_CASE("a conditional write says whether it was applied, and what it found") {
    const std::string table = accounts();
    const cql::prepared open =
        db().prepare("INSERT INTO " + table + " (id, owner, balance) VALUES (?, ?, ?) IF NOT EXISTS").get();
    const cql::result opened = db().execute(open.bind(1, "Ada", 10)).get();
    CHECK(opened.applied());
    CHECK(!opened.current<account>());

    const cql::result taken =
        db().execute(open.bind(1, "Eve", 0).serial_consistency(cql::consistency::local_serial)).get();
    CHECK(!taken.applied());
    CHECK(taken.current<account>() == account{1, "Ada", 10});

    const std::string withdraw = "UPDATE " + table + " SET balance = ? WHERE id = ? IF balance = ?";
    CHECK(db().execute(withdraw, 0, 1, 99).get().current<std::int64_t>() == 10);
    CHECK(db().execute(withdraw, 4, 1, 10).get().applied());
    const cql::result no_row = db().execute(withdraw, 0, 2, 10).get();
    CHECK(!no_row.applied());
    CHECK(!no_row.current<std::int64_t>());

    const cql::result read =
        db().execute(cql::statement{"SELECT balance FROM " + table + " WHERE id = 1"}.consistency(
                         cql::consistency::serial))
            .get();
    CHECK(read.one<int>() == 4);
    check_error(failure_of([&] { return read.applied(); }), cql::errc::not_conditional);
}

TEST_CASE("a conditional batch reports each row that stood in its way") {
    const std::string table = test::create_table("p int, c int, v int, PRIMARY KEY (p, c)");
    const std::string claim = "INSERT INTO " + table + " (p, c, v) VALUES (1, ?, ?) IF NOT EXISTS";
    CHECK(db().execute(cql::batch{}.add(claim, 1, 10).add(claim, 2, 20)).get().applied());

    const cql::result refused =
        db().execute(cql::batch{}.add(claim, 1, 0).add(claim, 2, 0).add(claim, 3, 0)).get();
    CHECK(!refused.applied());
    int sum = 0;
    for (const auto& [p, c, v] : refused.current_values().value().rows<std::tuple<int, int, int>>())
        sum += c * v;
    CHECK(sum == 50);
}

TEST_CASE("on v5 a statement can have its own keyspace and its own idea of now") {
    const std::string table = accounts();
    const cql::session anywhere =
        cql::connect(test::config().keyspace("")).get().with(cql::options{}.keyspace(test::keyspace()));
    const std::string insert = "INSERT INTO " + table + " (id, owner) VALUES (?, ?) USING TTL 100";
    if (!test::speaks(cql::protocol_version::v5)) {
        check_error(failure_of(anywhere.execute(insert, 1, "Ada")), cql::errc::unsupported_protocol, {"v5"});
        return;
    }
    anywhere.execute(insert, 1, "Ada").get();
    anywhere.execute(cql::batch{}.add(insert, 2, "Grace").add("INSERT INTO " + table + " (id) VALUES (3)"))
        .get();

    const cql::statement count{"SELECT count(*) FROM " + table + " WHERE id IN (1, 2, 3)"};
    CHECK(anywhere.execute(count).get().one<int>() == 3);
    CHECK(anywhere.execute(cql::statement{count}.now_in_seconds(std::chrono::system_clock::now() + 200s))
              .get()
              .one<int>() == 1);
}

TEST_CASE("a server takes a custom payload") {
    const auto tagged = cql::statement{"SELECT key FROM system.local WHERE key = ?", "local"}.custom_payload(
        {{"tenant", {std::byte{1}}}});
    CHECK(db().execute(tagged).try_get().has_value() == test::speaks(cql::protocol_version::v4));
}

TEST_CASE("compressed messages of any size and content pass intact") {
    const auto method = GENERATE(cql::compression::lz4, cql::compression::snappy);
    auto config = test::config().compression(method);
    if (method == cql::compression::snappy && config.values().protocol == cql::protocol_version::v5) {
        check_error(failure_of(cql::connect(config)), cql::errc::bad_config, {"no Snappy"});
        return;
    }
    const std::string table = test::create_table("k int PRIMARY KEY, v blob");
    const cql::session compressing = cql::connect(config).get();
    std::uint32_t noise = 1;
    for (const std::size_t size : {0, 1, 700, 131'071, 1'000'000}) {
        for (const unsigned mask : {0x03U, 0xFFU}) {
            cql::blob value(size);
            for (std::byte& each : value)
                each = static_cast<std::byte>((noise = noise * 1'664'525 + 1'013'904'223) >> 24 & mask);
            compressing.execute("INSERT INTO " + table + " (k, v) VALUES (1, ?)", value).get();
            CHECK((compressing.execute("SELECT v FROM " + table).get().one<cql::blob>() == value));
        }
    }
}

TEST_CASE("a request above the server's limit fails alone") {
    const std::string insert =
        "INSERT INTO " + test::create_table("k int PRIMARY KEY, v blob") + " (k, v) VALUES (?, ?)";
    const cql::blob too_much(17 << 20);
    check_error(failure_of(db().execute(insert, 1, too_much)), cql::errc::request_too_large,
                {"max_request_size", "16777216"});

    // With the driver's own limit out of the way, it is the server that refuses.
    const cql::session trusting = cql::connect(test::config().max_request_size(32 << 20)).get();
    const cql::prepared prepared = trusting.prepare(insert).get();
    auto before = trusting.execute(prepared.bind(1, cql::blob(1)));
    auto large = trusting.execute(prepared.bind(1, too_much));
    auto after = trusting.execute(prepared.bind(1, cql::blob(2)));
    check_error(failure_of(std::move(large)), cql::errc::invalid_query);
    CHECK(before.try_get().has_value());
    CHECK(after.try_get().has_value());
}
