// Fails unless cqlpp works as it was packaged. Given a connection string, it also queries that server.
#include <iostream>
#include <string>

#include <cql/cql.hpp>
#include <cql/testing.hpp>
#ifdef WITH_UV
#include <cql/uv.hpp>
#endif

namespace {

constexpr const char* query = "SELECT key FROM system.local WHERE key = ?";

bool answers(const cql::config& config) {
    const cql::session db = cql::connect(config).get();
    const auto key = db.execute(query, "local").get().one<std::string>();
    db.close().get();
    return key == "local";
}

#ifdef WITH_UV
/// The loop is in one library and the refusal in another, so it takes their sharing a thread-local.
bool refuses_to_block_on_libuv(cql::config config) {
    uv_loop_t loop;
    uv_loop_init(&loop);
    bool refused = false;
    cql::connect(config.runtime(cql::uv_runtime(loop))).then([&](cql::expected<cql::session> db) {
        const auto answer = db->execute(query, "local").try_get();
        refused = !answer && answer.error().code() == cql::errc::would_deadlock;
    });
    uv_run(&loop, UV_RUN_DEFAULT);
    return uv_loop_close(&loop) == 0 && refused;
}
#endif

bool throws_its_own_error(const cql::config& config) {
    try {
        cql::connect(config).get().execute("SELEKT").get();
    } catch (const cql::error& failure) {
        return failure.server() != nullptr;
    }
    return false;
}

}  // namespace

int main(int argc, char** argv) {
    int failures = 0;
    const auto check = [&](const char* what, bool held) {
        if (held) return;
        std::cerr << "failed: " << what << '\n';
        ++failures;
    };
    const cql::testing::cluster cluster;
    check("LZ4", answers(cluster.config().compression(cql::compression::lz4)));
    check("an exception", throws_its_own_error(cluster.config()));
    const cql::testing::cluster simulated{{.simulation_seed = 1}};
    check("virtual time", answers(simulated.config()));
#ifdef WITH_UV
    check("libuv", refuses_to_block_on_libuv(cluster.config()));
#endif
    if (argc > 1) check("the server", answers(cql::config{argv[1]}));
    return failures;
}
