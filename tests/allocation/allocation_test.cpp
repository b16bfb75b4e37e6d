// A program of its own, because it replaces the global allocation functions.
#include <cstdlib>
#include <future>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

#include "support/catch.hpp"

namespace {

thread_local std::size_t allocations = 0;

constexpr int in_flight = 64;
constexpr int warm_up = 5'000;
constexpr int measured = 5'000;

/// Keeps requests going from callbacks, and counts what the loop's thread allocates once it is warm.
class steady_load {
public:
    steady_load(const cql::session& db, std::function<cql::future<cql::result>(int)> request)
        : db_{db}, request_{std::move(request)} {}

    std::size_t count_allocations() {
        db_.capacity().then([this](const cql::expected<void>&) {
            for (int i = 0; i < in_flight; ++i) issue();
        });
        done_.get_future().get();
        CHECK(failed_ == 0);
        return at_end_ - at_start_;
    }

private:
    void issue() {
        request_(started_++).then([this](const cql::expected<cql::result>& answer) {
            if (!answer || (answer->size() == 1 && answer->one<std::string_view>() != "value")) ++failed_;
            ++finished_;
            if (finished_ == warm_up) at_start_ = allocations;
            if (finished_ == warm_up + measured) at_end_ = allocations;
            if (finished_ < warm_up + measured) return issue();
            if (finished_ == started_) done_.set_value();
        });
    }

    cql::session db_;
    std::function<cql::future<cql::result>(int)> request_;
    int started_ = 0;
    int finished_ = 0;
    int failed_ = 0;
    std::size_t at_start_ = 0;
    std::size_t at_end_ = 0;
    std::promise<void> done_;
};

}  // namespace

void* operator new(std::size_t size) {
    ++allocations;
    if (void* const block = std::malloc(size)) return block;
    throw std::bad_alloc{};
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t) noexcept { std::free(block); }

TEST_CASE("a small request made on the loop allocates nothing") {
    const cql::testing::cluster cluster{3};
    const auto version = GENERATE(cql::protocol_version::v4, cql::protocol_version::v5);
    const cql::session db = cql::connect(cluster.config().protocol(version)).get();
    db.execute("CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2}")
        .get();
    db.execute("CREATE TABLE ks.t (k int PRIMARY KEY, v text)").get();
    // The events of those changes make the session read the schema again, which allocates.
    const cql::session quiet = cql::connect(cluster.config().protocol(version)).get();
    const cql::prepared select = quiet.prepare("SELECT v FROM ks.t WHERE k = ?").get();
    const auto insert = [&](int k) {
        return quiet.execute("INSERT INTO ks.t (k, v) VALUES (?, ?)", k, "value");
    };

    // Buffers and tables grow to fit the largest burst, so a larger one than any measured comes first.
    insert(0).get();
    quiet.capacity().then([&](const cql::expected<void>&) {
        for (int k = 0; k < 8 * in_flight; ++k) {
            static_cast<void>(insert(k));
            static_cast<void>(quiet.execute(select.bind(k)));
        }
    });

    CHECK(steady_load{quiet, insert}.count_allocations() == 0);
    CHECK(steady_load{quiet, [&](int k) { return quiet.execute(select.bind(k)); }}.count_allocations() == 0);
    const auto allocating = [&](int k) { return quiet.execute(std::string{select.text()}, k); };
    CHECK(steady_load{quiet, allocating}.count_allocations() >= measured - 1);
}
