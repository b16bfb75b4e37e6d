// The program and a shared cqlpp each have a copy of Asio's code, and must have one of its variables.
#include <string>

#include <cql/asio.hpp>
#include <cql/cql.hpp>
#include <cql/testing.hpp>

namespace {

cql::future<void> read_key(cql::config config, std::string& key) {
    const cql::session db = co_await cql::connect(config);
    const cql::result found = co_await db.execute("SELECT key FROM system.local");
    key = found.one<std::string>();
    co_await db.close();
}

}  // namespace

int main() {
    const cql::testing::cluster cluster;
    boost::asio::io_context context;
    std::string key;
    auto done = read_key(cluster.config().runtime(cql::asio_runtime(context)), key);
    context.run();
    done.get();
    return key == "local" ? 0 : 1;
}
