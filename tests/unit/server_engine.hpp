#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

#include <cql/error.hpp>

#include "base/text.hpp"
#include "server/engine/engine.hpp"
#include "server/system/system_keyspaces.hpp"
#include "support/catch.hpp"

/// The reference server's parser and engine, with no protocol in between.
namespace test::statements {

using namespace cql;

using strings = std::vector<std::string>;

/// Numbers and text as themselves, collections with their items, and anything else in hexadecimal.
inline std::string show(const type& of, bytes_view bytes) {
    if (of.id() == type_id::text) return std::string{detail::as_text(bytes)};
    if (of.id() == type_id::int_) return std::to_string(detail::byte_reader{bytes}.read<std::int32_t>());
    if (of.id() == type_id::bigint || of.id() == type_id::timestamp) {
        return std::to_string(detail::byte_reader{bytes}.read<std::int64_t>());
    }
    if (!server::is_collection(of)) return detail::to_hex(bytes);
    std::size_t index = 0;
    const auto show_item = [&](std::optional<bytes_view> item) {
        return show(detail::item_type(of, index++), *item);
    };
    return fmt::format("[{}]", detail::join(detail::split_items(of, bytes), show_item));
}

inline detail::cell bound(const blob& bytes) {
    return {bytes.data(), static_cast<std::int32_t>(bytes.size())};
}

/// Three nodes, of which the last is in another datacenter, and the keyspace `ks` on all of them.
class engine {
public:
    explicit engine(partitioner scheme = partitioner::murmur3)
        : db{{.name = "test", .partitioner = scheme}, 1} {
        for (const std::string place : {"1000", "2000", "3000"}) {
            db.members.join(
                {.node = {.endpoint = {inet::parse("127.0.0." + place.substr(0, 1)).value(), 9042},
                          .advertised = {inet::parse("127.0.0." + place.substr(0, 1)).value(), 9042},
                          .datacenter = place == "3000" ? "west" : "east"},
                 .tokens = {token::parse(scheme, place).value()}});
        }
        server::create_system_keyspaces(db);
        run("CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3}");
    }

    server::answer run(std::string_view text, const server::execution& call = {}) {
        return server::run(db, server::compile(db, text, "ks"), call);
    }

    /// Each row of every page, as its cells with spaces between.
    strings rows(std::string_view text, server::execution call = {}) {
        const auto statement = server::compile(db, text, "ks");
        strings found;
        for (std::optional<blob> resume;; call.paging_state = *resume) {
            const auto page = std::get<server::page>(server::run(db, statement, call));
            if (call.page_size != 0) REQUIRE(page.rows <= call.page_size);
            detail::byte_reader in{page.cells.view()};
            for (std::size_t i = 0; i < page.rows; ++i) {
                std::string row;
                for (const column& each : statement.signature.results) {
                    const detail::cell cell = in.read_cell();
                    row += (cell.is_null() ? "null" : show(each.type, cell.bytes())) + " ";
                }
                found.push_back(row.substr(0, row.size() - 1));
            }
            resume = page.paging_state;
            if (!resume) return found;
        }
    }

    error failure(std::string_view text, const server::execution& call = {}) {
        try {
            run(text, call);
        } catch (const error& thrown) {
            return thrown;
        }
        throw std::logic_error{"no error from: " + std::string{text}};
    }

    /// The table `t`, with two partitions of six rows each.
    void fill() {
        run("CREATE TABLE t (p int, c int, d int, v text, PRIMARY KEY (p, c, d)) WITH CLUSTERING ORDER BY (c "
            "DESC)");
        for (const int p : {-1, 1}) {
            for (const int c : {-1, 3, 2}) {
                for (const int d : {1, 0})
                    run(fmt::format("INSERT INTO t (p, c, d) VALUES ({}, {}, {})", p, c, d));
            }
        }
    }

    server::database db;
};

}  // namespace test::statements
