#include "integration/server.hpp"

namespace {

/// Routes as the default does, and shows what the driver tells it of each request.
class spy final : public cql::load_balancing_policy {
public:
    explicit spy(std::optional<cql::token>* last_token) : last_token_{last_token} {}

    void update(const cql::metadata& cluster, cql::policy_context& context) override {
        child_->update(cluster, context);
    }
    void plan(const cql::routing_info& request, cql::policy_context& context,
              std::vector<const cql::node*>& nodes) override {
        *last_token_ = request.token;
        child_->plan(request, context, nodes);
    }

private:
    std::optional<cql::token>* last_token_;
    std::unique_ptr<cql::load_balancing_policy> child_ = cql::token_aware(cql::dc_aware())();
};

class routed_session {
public:
    routed_session() = default;
    routed_session(const routed_session&) = delete;
    routed_session& operator=(const routed_session&) = delete;
    ~routed_session() { static_cast<void>(db.close().try_get()); }

    /// Checks the routing of the last request, whose only column is the server's own `token()`.
    void check(const cql::result& answer) const {
        REQUIRE(last_token);
        CHECK(to_string(*last_token) == std::to_string(answer.one<std::int64_t>()));
        test::check_came_from_replica(answer, answer.one<std::int64_t>());
    }

    std::optional<cql::token> last_token;
    const cql::session db =
        cql::connect(test::config().load_balancing(cql::make_policy<spy>(&last_token))).get();
};

}  // namespace

TEST_CASE("the token of a key of any length, with high bytes anywhere, is the server's") {
    const std::string table = test::create_table("k blob PRIMARY KEY");
    routed_session routed;
    for (std::size_t size = 1; size <= 64; ++size) {
        for (const std::size_t low_every : {2, 100}) {
            cql::blob key(size);
            for (std::size_t i = 0; i < size; ++i)
                key[i] = static_cast<std::byte>((i + 1) % low_every == 0 ? i : 0x80 | (i * 37 + size));
            routed.db.execute("INSERT INTO " + table + " (k) VALUES (?)", key).get();
            routed.check(routed.db.execute("SELECT token(k) FROM " + table + " WHERE k = ?", key).get());
        }
    }
}

TEST_CASE("a composite key is routed in the table's order, whatever that of the markers") {
    const std::string table =
        test::create_table("a text, b bigint, c uuid, n int, v int, PRIMARY KEY ((a, b, c), n)");
    routed_session routed;
    for (std::int64_t b = -5; b < 5; ++b) {
        const std::string a(b + 5, 'x');
        const cql::uuid c = cql::uuid::random();
        routed.db.execute("INSERT INTO " + table + " (c, v, a, n, b) VALUES (?, ?, ?, ?, ?)", c, 1, a, 2, b)
            .get();
        const auto written_to = routed.last_token;
        routed.check(
            routed.db
                .execute("SELECT token(a, b, c) FROM " + table + " WHERE b = ? AND n = ? AND c = ? AND a = ?",
                         b, 2, c, a)
                .get());
        CHECK(written_to == routed.last_token);
    }
}
