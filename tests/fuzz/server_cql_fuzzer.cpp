// The reference server's parser, and the engine behind it. Each line of the input is a statement.
#include <cql/error.hpp>

#include "base/text.hpp"
#include "fuzz.hpp"
#include "server/engine/engine.hpp"
#include "server/engine/script.hpp"
#include "server/system/system_keyspaces.hpp"

namespace {

using namespace cql;

constexpr std::chrono::system_clock::time_point now{std::chrono::seconds{1'700'000'000}};

constexpr std::string_view schema = R"(
    CREATE KEYSPACE k WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
    CREATE TYPE k.u (a int, b text);
    CREATE TABLE k.t (p int, c int, d text, s int STATIC, v text, l list<int>, e set<int>, m map<int, text>,
                      u u, PRIMARY KEY (p, c, d)) WITH CLUSTERING ORDER BY (c DESC);
    INSERT INTO k.t (p, c, d, s, v, l, e, m, u) VALUES (1, 1, 'a', 1, 'a', [1], {1}, {1: 'a'}, {a: 1});
)";

/// Making the system tables takes far longer than a statement, so they are made once.
server::database& fresh_database() {
    static server::database db{{.name = "fuzz"}, 1};
    if (db.keyspaces.empty()) {
        db.members.join(
            {.node = {.datacenter = "dc1"}, .tokens = {token::parse(partitioner::murmur3, "0").value()}});
        server::create_system_keyspaces(db);
    }
    std::string drops;
    for (const auto& [name, space] : db.keyspaces) {
        if (space.owned_by == server::keyspace::owner::user) drops += "DROP KEYSPACE \"" + name + "\";";
    }
    server::run_script(db, drops.append(schema), now);
    return db;
}

/// Reads every page, with each marker bound to the `int` 1.
void run_to_the_end(server::database& db, std::string_view text) {
    const server::compiled_statement statement = server::compile(db, text, "k");
    const blob one = server::encode_integer(1);
    const std::vector values(statement.signature.markers.size(), detail::cell{one.data(), sizeof(int)});
    server::execution call{.values = values, .page_size = 2, .now = now};
    for (blob resume;; call.paging_state = resume) {
        const server::answer result = server::run(db, statement, call);
        const auto* const rows = std::get_if<server::page>(&result);
        if (!rows || !rows->paging_state) return;
        fuzz::require(*rows->paging_state != resume);
        resume = *rows->paging_state;
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view input{reinterpret_cast<const char*>(data), size};
    if (!detail::is_utf8(input)) return 0;  // The front lets nothing else through.
    server::database& db = fresh_database();
    for (const std::string_view line : detail::split(input, '\n')) {
        try {
            run_to_the_end(db, line);
        } catch (const error& rejected) {
            fuzz::require(rejected.server() && rejected.code() != errc::server_error);
        }
    }
    return 0;
}
