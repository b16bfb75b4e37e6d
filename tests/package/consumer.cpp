#include <cql/cql.hpp>
#include <cql/testing.hpp>

int main() {
    const cql::testing::cluster cluster;
    const cql::session db = cql::connect(cluster.config()).get();
    const auto key =
        db.execute("SELECT key FROM system.local WHERE key = ?", "local").get().one<std::string>();
    db.close().get();
    return key == "local" ? 0 : 1;
}
