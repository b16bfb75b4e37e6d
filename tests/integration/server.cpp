#include "integration/server.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <optional>

#include <cql/testing.hpp>

#include "support/hosts.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;

std::string environment(const char* name) {
    const char* const value = std::getenv(name);
    return value ? value : "";
}

class server {
public:
    server() {
        const std::string choice = environment("CQLPP_TEST_SERVER");
        const bool is_sharded = choice == "sharded";
        const std::string external =
            choice == "reference" || is_sharded ? "" : environment("CQLPP_TEST_CLUSTER");
        if (choice == "external" && external.empty()) {
            std::cout << "skipped: CQLPP_TEST_CLUSTER names no cluster; ./dev test starts one"
                      << std::endl;  // NOLINT
            std::_Exit(77);
        }
        const cql::testing::cluster_options three{
            .nodes = {{}, {}, {}},
            .max_protocol = is_sharded ? cql::protocol_version::v4 : cql::protocol_version::v5,
            .shards = is_sharded ? 3U : 0,
            .tablets_per_table = is_sharded ? 8U : 0};
        config = external.empty() ? embedded.emplace(three).config() : cql::config{external};
        if (const std::string version = environment("CQLPP_TEST_PROTOCOL"); !version.empty()) {
            config.protocol(static_cast<cql::protocol_version>(std::stoi(version)));
        }
        if (const std::string loop = environment("CQLPP_TEST_LOOP"); !loop.empty())
            config.runtime(loop == "uv" ? libuv_on_a_thread() : asio_on_four_threads());
        // A JVM that shares two cores with a sanitized client is slow.
        config.timeout(120s).schema_agreement_timeout(60s);

        const cql::session admin = cql::connect(config).get();
        is_scylla = admin.execute("SELECT * FROM system_schema.scylla_keyspaces").try_get().has_value();
        if (!config.values().protocol &&
            !cql::connect(cql::config{config}.protocol(cql::protocol_version::v5)).try_get())
            config.protocol(cql::protocol_version::v4);
        const std::size_t replicas = std::min<std::size_t>(admin.metadata().nodes().size(), 2);
        admin
            .execute("CREATE KEYSPACE " + keyspace +
                     " WITH replication = {'class': 'NetworkTopologyStrategy', " +
                     "'replication_factor': " + std::to_string(replicas) + "}")
            .get();
        db = cql::connect(config.keyspace(keyspace)).get();
    }

    server(const server&) = delete;
    server& operator=(const server&) = delete;

    ~server() {
        if (const auto dropped = db->execute("DROP KEYSPACE " + keyspace).try_get(); !dropped) {
            std::cout << "could not drop " << keyspace << ": " << dropped.error().what() << '\n';
        }
        db->close().get();
        std::cout << left_out << " test(s) left out on this server\n";
    }

    bool runs_if(bool suitable, std::string_view needs) {
        if (suitable) return true;
        ++left_out;
        std::cout << "left out, as it needs " << needs << ": "
                  << Catch::getResultCapture().getCurrentTestName() << '\n';
        return false;
    }

    std::optional<cql::testing::cluster> embedded;
    std::string keyspace = "cqlpp_test_" + to_string(cql::uuid::random()).substr(0, 8);
    cql::config config;
    std::optional<cql::session> db;
    int tables = 0;
    int left_out = 0;
    bool is_scylla = false;
};

server& instance() {
    static server shared;
    return shared;
}

}  // namespace

const std::string& keyspace() { return instance().keyspace; }
cql::config config() { return instance().config; }
const cql::session& db() { return *instance().db; }

std::string create_table(std::string_view columns) {
    std::string name = "t" + std::to_string(++instance().tables);
    db().execute("CREATE TABLE " + name + " (" + std::string{columns} + ")").get();
    return name;
}

bool speaks(cql::protocol_version version) {
    return config().values().protocol.value_or(cql::protocol_version::v5) >= version;
}

bool is_scylla() { return instance().is_scylla; }

bool needs_cassandra() {
    return instance().runs_if(!instance().embedded && !instance().is_scylla, "Cassandra");
}

bool needs_restart() {
    return instance().runs_if(instance().embedded || !environment("CQLPP_TEST_RESTART").empty(),
                              "CQLPP_TEST_RESTART");
}

bool needs_vectors() {
    const auto release = db().execute("SELECT release_version FROM system.local").get().one<std::string>();
    return instance().runs_if(std::stoi(release) >= 5, "the type vector of Cassandra 5");
}

void check_came_from_replica(const cql::result& answer, std::int64_t position) {
    const cql::metadata cluster = db().metadata();
    const auto replicas =
        cluster.replicas(keyspace(), *cql::token::parse(cluster.partitioner(), std::to_string(position)));
    CHECK(std::ranges::count(replicas, answer.info().coordinator, &cql::node::endpoint) ==
          (cluster.keyspace(keyspace())->uses_tablets ? 0 : 1));
}

void restart_cluster() {
    if (auto& cluster = instance().embedded) {
        for (std::size_t node = 0; node < cluster->size(); ++node) cluster->stop(node);
        for (std::size_t node = 0; node < cluster->size(); ++node) cluster->start(node);
    } else {
        REQUIRE(std::system(environment("CQLPP_TEST_RESTART").c_str()) == 0);
    }
}

}  // namespace test
