// A web service on Boost.Beast whose session runs on its own io_context, and which pages with cursors.
//
//   CURSOR_SECRET=$(openssl rand -hex 32) inbox-service cql://127.0.0.1 8080
//   curl -d 'Hello' localhost:8080/ada     adds a message
//   curl -i localhost:8080/ada             gives the ten newest, and a Link to the next ten
#include <csignal>
#include <cstdlib>
#include <iostream>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include <cql/asio.hpp>
#include <cql/cql.hpp>

namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using request = http::request<http::string_body>;
using response = http::response<http::string_body>;

/// Gives the value, or throws the `cql::error`.
template <class T>
asio::awaitable<T> await(cql::future<T> pending) {
    cql::expected<T> outcome = co_await cql::async(std::move(pending), asio::use_awaitable);
    co_return *std::move(outcome);
}

struct inbox {
    asio::awaitable<response> add(std::string owner, std::string subject) const {
        cql::statement insert{"INSERT INTO mail.inbox (owner, sent, subject) VALUES (?, ?, ?)", owner,
                              cql::uuid::now(), subject};
        co_await await(db.execute(insert.idempotent()));
        co_return response{http::status::created, 11};
    }

    asio::awaitable<response> list(std::string owner, cql::cursor after) const {
        const cql::statement select{"SELECT subject FROM mail.inbox WHERE owner = ?", owner};
        const cql::filled_page<std::string> page =
            co_await await(db.fill_page<std::string>(select, 10, key, after));
        response listing{http::status::ok, 11};
        for (const std::string& subject : page.rows) listing.body() += subject + '\n';
        if (!page.next.empty())
            listing.set(http::field::link, "<?after=" + std::string{page.next.text()} + ">; rel=next");
        co_return listing;
    }

    asio::awaitable<response> answer(const request& asked) const try {
        constexpr std::string_view separator = "?after=";
        const std::string target{asked.target().substr(1)};
        const std::size_t query = target.find(separator);
        const std::string owner = target.substr(0, query);
        if (asked.method() == http::verb::post) co_return co_await add(owner, asked.body());
        const cql::cursor after{query == std::string::npos ? "" : target.substr(query + separator.size())};
        co_return co_await list(owner, after);
    } catch (const cql::error& failure) {
        const bool is_clients_fault =
            failure.code() == cql::errc::bad_cursor || failure.code() == cql::errc::invalid_query;
        co_return response{is_clients_fault ? http::status::bad_request : http::status::service_unavailable,
                           11, failure.redacted() + '\n'};
    }

    cql::session db;
    cql::cursor_key key;
};

asio::awaitable<void> converse(inbox service, tcp::socket client) {
    boost::beast::flat_buffer buffer;
    for (request asked; asked.keep_alive();) {
        asked = {};
        co_await http::async_read(client, buffer, asked, asio::use_awaitable);
        response reply = co_await service.answer(asked);
        reply.prepare_payload();
        co_await http::async_write(client, reply, asio::use_awaitable);
    }
}

asio::awaitable<void> serve(cql::config config, cql::cursor_key key, tcp::acceptor door) {
    const cql::session db = co_await await(cql::connect(config));
    co_await await(
        db.execute("CREATE KEYSPACE IF NOT EXISTS mail WITH replication = {'class': 'SimpleStrategy', "
                   "'replication_factor': 1}"));
    co_await await(
        db.execute("CREATE TABLE IF NOT EXISTS mail.inbox (owner text, sent timeuuid, subject text, "
                   "PRIMARY KEY (owner, sent)) WITH CLUSTERING ORDER BY (sent DESC)"));
    const inbox service{db, key};
    std::cout << "http://" << door.local_endpoint() << '\n' << std::flush;
    for (;;) {
        tcp::socket client = co_await door.async_accept(asio::use_awaitable);
        asio::co_spawn(door.get_executor(), converse(service, std::move(client)), asio::detached);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    const char* const secret = std::getenv("CURSOR_SECRET");
    if (argc != 3 || !secret)
        throw std::invalid_argument{"usage: CURSOR_SECRET=... inbox-service CONNECTION_STRING PORT"};

    asio::io_context context;
    const tcp::endpoint address{asio::ip::address_v4::loopback(),
                                static_cast<std::uint16_t>(std::stoi(argv[2]))};
    const cql::config config = cql::config{argv[1]}.runtime(cql::asio_runtime(context));
    asio::co_spawn(context, serve(config, cql::cursor_key{secret}, tcp::acceptor{context, address}),
                   [](const std::exception_ptr& failure) { std::rethrow_exception(failure); });

    // The session closes with the context.
    asio::signal_set endings{context, SIGINT, SIGTERM};
    endings.async_wait([&](auto, int) { context.stop(); });
    context.run();
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return EXIT_FAILURE;
}
