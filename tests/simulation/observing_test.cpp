// The request observer, and what reaches the log.
#include <algorithm>

#include "simulation/world.hpp"
#include "support/certificates.hpp"

using namespace test;

namespace {

/// Keeps all that an observer hears.
struct recording {
    class watcher final : public cql::request_watcher {
    public:
        explicit watcher(lines& into) : into_{into} {}

        void on_attempt(const cql::finished_attempt& attempt) override {
            into_.push_back((attempt.speculative ? "speculation " : "attempt ") + name(attempt.error));
        }
        void on_end(const cql::expected<cql::result>& outcome, bool idempotent) override {
            into_.push_back((idempotent ? "idempotent end " : "end ") +
                            name(outcome ? nullptr : &outcome.error()));
        }

    private:
        static std::string name(const cql::error* failure) {
            return std::string{failure ? to_string(static_cast<cql::errc>(failure->code().value())) : "ok"};
        }

        lines& into_;
    };

    cql::request_observer observer() {
        return [this](const cql::request_summary& request) {
            last = request;
            calls.clear();
            return std::make_unique<watcher>(calls);
        };
    }

    cql::request_summary last;
    lines calls;
};

std::size_t line_count(const std::string& text) { return std::ranges::count(text, '\n'); }

}  // namespace

TEST_CASE("an observer hears of every attempt and of the end, however a request goes") {
    world w{3, 3};
    recording heard;
    const cql::session db = w.connect(w.config().observer(heard.observer()));

    w.on_execute(server_says(cql::errc::bootstrapping));
    w.on_execute(cql::testing::hold{});
    db.execute(select_text, 1).get();
    CHECK(heard.calls ==
          lines{"attempt bootstrapping", "speculation ok", "attempt timeout", "idempotent end ok"});

    w.on_execute(cql::testing::hold{});
    auto written = db.execute(insert_text, 1, "1");
    w.cluster.advance(1s);
    written.cancel();
    failure_of(std::move(written));
    CHECK(heard.calls == lines{"attempt cancelled", "end cancelled"});

    failure_of(db.execute(insert_text, "not a number", "1"));
    CHECK(heard.calls == lines{"end type_mismatch"});
    CHECK(heard.last.table == "t");
}

TEST_CASE("an observer gets what a span needs, and no value") {
    world w{1};
    recording heard;
    const cql::session db = w.connect(w.config().keyspace("ks").observer(heard.observer()));
    const auto summary_of = [&](auto request) {
        static_cast<void>(db.execute(std::move(request)).try_get());
        return lines{heard.last.operation, heard.last.keyspace, heard.last.table, heard.last.text};
    };
    CHECK(
        summary_of(cql::statement{
            " select v -- secret\r\n from \"T\" where k=-1.5e3 and u in (0x01, $$it's$$, true, 1h, P1Y)"}) ==
        lines{"SELECT", "ks", "T", "select v from \"T\" where k=-? and u in (?, ?, ?, ?, ?)"});
    CHECK(summary_of(db.prepare("UPDATE ks.T SET v = 'it''s' WHERE k = ?").get().bind(1)) ==
          lines{"UPDATE", "ks", "t", "UPDATE ks.T SET v = ? WHERE k = ?"});
    CHECK(summary_of(cql::statement{"CREATE ROLE ada WITH PASSWORD = secret"}) ==
          lines{"CREATE", "ks", "", "CREATE"});
    CHECK(summary_of(cql::statement{"secret"}) == lines{"", "ks", "", ""});
    CHECK(summary_of(cql::batch{}.add(insert_text, 1, "a").add(insert_text, 2, "b")) ==
          lines{"BATCH INSERT", "ks", "t", std::string{insert_text}});
    CHECK(summary_of(cql::batch{}
                         .add("DELETE FROM t WHERE k = 1")
                         .add("DELETE FROM t WHERE k = 2")
                         .add("UPDATE u SET v = 1")) ==
          lines{"BATCH", "ks", "", "DELETE FROM t WHERE k = ?; UPDATE u SET v = ?"});
    CHECK(heard.last.batch_size == 3);

    const cql::session within_span = db.with(cql::options{}.context(std::string{"parent"}));
    within_span.query<int>(cql::statement{"SELECT k FROM t"}.page_size(30).consistency(cql::consistency::one))
        .collect()
        .get();
    CHECK(std::any_cast<std::string>(heard.last.context) == "parent");
    CHECK(heard.last.page_size == 30);
    CHECK(heard.last.consistency == cql::consistency::one);
}

TEST_CASE("an observer that throws or declines changes nothing") {
    struct throwing final : cql::request_watcher {
        void on_attempt(const cql::finished_attempt&) override { throw std::runtime_error{"secret"}; }
        void on_end(const cql::expected<cql::result>&, bool) override { throw std::runtime_error{"secret"}; }
    };
    world w{1};
    int calls = 0;
    read_all(w.connect(w.config().observer([&](const cql::request_summary&) {
        if (++calls % 3 == 0) throw std::runtime_error{"secret"};
        return calls % 3 == 1 ? std::make_unique<throwing>() : nullptr;
    })));
    CHECK_THAT(w.log.text(), contains("the request observer threw") && !contains("secret"));
}

TEST_CASE("a slow request is logged with its shape") {
    world w{1};
    const cql::session db = w.connect(w.config().slow_query_threshold(100ms));
    CHECK_THAT(w.log.text(), !contains("slow"));
    w.on_execute(cql::testing::delay{150ms});
    db.execute("INSERT INTO ks.t (k, v) VALUES (?, 'secret')", 1).get();
    CHECK_THAT(w.log.text(), contains("slow request, 15") &&
                                 contains("at attempt 1: INSERT INTO ks.t (k, v) VALUES (?, ?)"));
}

TEST_CASE("one kind of line is rate-limited, and the next says how many were left out") {
    world w{1};
    const cql::session db = w.connect(w.config().io_threads(2));
    const std::size_t before = line_count(w.log.text());
    for (int i = 0; i < 500; ++i) static_cast<void>(db.execute("nonsense"));
    w.cluster.advance(11s);
    CHECK(line_count(w.log.text()) == before + 20);
    static_cast<void>(db.execute("nonsense"));
    w.cluster.advance(1s);
    CHECK_THAT(w.log.text(), contains("(480 lines like this were left out)"));
}

TEST_CASE("no secret or value reaches the log at its most verbose") {
    const certificate root = certificate::authority();
    const certificate client = root.issue("DNS:client");
    cql::testing::cluster cluster{
        {.nodes = {{}, {}},
         .simulation_seed = 1,
         .init_script =
             "CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2};"
             "CREATE TABLE ks.t (k int PRIMARY KEY, v text)",
         .tls = root.issue("IP:127.0.0.1,IP:127.0.0.2").shown(root.as_ca()),
         .login = cql::credentials{"ada", "secret"}}};
    const captured_log log;
    auto config = cluster.config().logger(log.logger()).credentials("ada", "secret").slow_query_threshold(0s);
    config.retry(cql::logging_retry(cql::default_retry()));
    config.tls({.ca = root.as_ca(),
                .certificate = client.as_ca(),
                .key = cql::pem::text(client.key_under("secret")),
                .key_password = "secret"});
    const cql::session db = cql::connect(config).get();

    cluster.add_fault({{.kind = request_kind::execute, .times = 2},
                       server_says(cql::errc::server_error, {.message = "secret"})});
    cluster.add_fault(
        {{.kind = request_kind::execute, .times = 1}, cql::testing::decorate_reply{{"secret"}}});
    static_cast<void>(db.execute(select_text, 987654));
    static_cast<void>(db.execute(insert_text, 987654, "secret"));
    static_cast<void>(db.execute(insert_text, "secret", 987654));
    static_cast<void>(
        db.execute(cql::batch{}.add("INSERT INTO ks.t (k, v) VALUES (987654, $$secret$$) /* secret */")));
    for (const char* const text :
         {"INSERT INTO ks.t (k, v) VALUES (987654, secret)", "UPDATE ks.t SET v = \"secret\" WHERE k = 1",
          "SELECT 'secret", "secret", "CREATE ROLE r WITH PASSWORD = 'secret'"})
        static_cast<void>(db.execute(text));
    db.execute(select_text, 987654).then([](const auto&) { throw std::runtime_error{"secret"}; });
    cluster.advance(1s);
    cluster.set_login(cql::credentials{"ada", "another secret"});
    cluster.stop(1);
    cluster.start(1);
    cluster.advance(1min);
    db.close().get();

    CHECK(line_count(log.text()) > 20);
    CHECK_THAT(log.text() + to_string(config),
               !contains("secret") && !contains("987654") && !contains("BEGIN"));
}
