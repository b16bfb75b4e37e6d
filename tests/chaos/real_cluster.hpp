#pragma once

#include <cstdlib>
#include <string>

#include <cql/cql.hpp>

#include "support/catch.hpp"

/// Three Cassandra nodes at 127.0.0.1 to 3, which the command in CQLPP_TEST_NODE controls.
namespace chaos {

using namespace std::chrono_literals;

/// With every setting at its default.
inline cql::session connect() { return cql::connect("cql://127.0.0.1").get(); }

/// `node` is the last byte of its address.
inline void act(int node, const std::string& action) {
    const char* const command = std::getenv("CQLPP_TEST_NODE");
    REQUIRE(command);
    REQUIRE(std::system((command + (' ' + std::to_string(node) + ' ' + action)).c_str()) == 0);
}

inline void create_keyspace(const cql::session& db, const std::string& name, const std::string& replication) {
    db.execute(
          cql::statement{"CREATE KEYSPACE " + name + " WITH replication = {" + replication + '}'}.timeout(
              1min))
        .get();
}

}  // namespace chaos
