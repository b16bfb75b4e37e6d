// cqlpp with its defaults, through its public API.
//
// Settings: protocol=4|5, tls=0|1, and loop=0|1|2 (its own thread, an io_context, a libuv loop).
#include <string>
#include <vector>

#include <unistd.h>

#include <cql/asio.hpp>
#include <cql/cql.hpp>
#include <cql/uv.hpp>

#include "cqlpp_rows.hpp"
#include "meter.hpp"

namespace {

cql::config config_for(const bench::options& options) {
    cql::config config;
    config.contact_points({"127.0.0.1:" + std::to_string(options.port)})
        .protocol(options.settings.at("protocol") == 4 ? cql::protocol_version::v4
                                                       : cql::protocol_version::v5);
    if (options.work == bench::workload::lz4) config.compression(cql::compression::lz4);
    if (options.settings.at("tls") != 0) config.tls({.verify = cql::tls_verification::none});
    return config;
}

class client {
public:
    client(const bench::options& options, const cql::session& db, const cql::prepared& statement)
        : work_{options.work}, in_flight_{options.in_flight}, db_{db}, prepared_{statement}, meter_{options} {
        if (reads_page(work_)) prepared_.page_size(bench::page_size);
    }

    [[noreturn]] void run_futures() {
        std::vector<std::pair<bench::ticket, cql::future<cql::result>>> window(in_flight_);
        for (;;) {
            for (auto& [ticket, answer] : window) answer = submit(ticket = meter_.start());
            for (auto& [ticket, answer] : window) complete(ticket, answer.try_get());
        }
    }

    void start_callbacks() {
        // The meter belongs to one thread, so the first requests start from a callback too.
        db_.capacity().then([this](const cql::expected<void>&) {
            for (std::size_t i = 0; i < in_flight_; ++i) issue();
        });
    }

private:
    cql::future<cql::result> submit(bench::ticket ticket) {
        if (work_ == bench::workload::insert)
            return db_.execute(prepared_.bind(ticket.key, bench::insert_text));
        if (work_ != bench::workload::batch) return db_.execute(prepared_.bind(ticket.key));
        cql::batch inserts{cql::batch_type::unlogged};
        for (std::size_t i = 0; i < bench::batch_size; ++i)
            inserts.add(prepared_.bind(ticket.key, bench::insert_text));
        return db_.execute(std::move(inserts));
    }

    void issue() {
        const bench::ticket ticket = meter_.start();
        submit(ticket).then([this, ticket](const cql::expected<cql::result>& answer) {
            complete(ticket, answer);
            issue();
        });
    }

    void complete(bench::ticket ticket, const cql::expected<cql::result>& answer) try {
        const cql::result& result = answer.value();
        if (!is_write(work_)) read_rows(work_, result, ticket.key);
        meter_.finish(ticket);
    } catch (const cql::error& failure) {
        bench::fail(failure.what());
    }

    bench::workload work_;
    std::size_t in_flight_;
    cql::session db_;
    cql::prepared prepared_;
    bench::meter meter_;
};

cql::future<client*> make_client(bench::options options, cql::config config) {
    const cql::session db = co_await cql::connect(config);
    const cql::prepared statement = co_await db.prepare(details_of(options.work).cql);
    co_return new client{options, db, statement};  // The meter ends the process.
}

void start_callbacks(const bench::options& options, const cql::config& config) {
    make_client(options, config).then([](const cql::expected<client*>& made) {
        made ? (*made)->start_callbacks() : bench::fail(made.error().what());
    });
}

}  // namespace

int main(int argc, char** argv) try {
    const bench::options options =
        bench::parse_options(argc, argv, {{"protocol", 4}, {"tls", 0}, {"loop", 0}});
    cql::config config = config_for(options);
    const int loop = options.settings.at("loop");
    if (options.mode == bench::style::future) {
        if (loop != 0) bench::fail("futures cannot be waited for on an attached loop");
        make_client(options, config).get()->run_futures();
    } else if (loop == 1) {
        boost::asio::io_context context;
        start_callbacks(options, config.runtime(cql::asio_runtime(context)));
        context.run();
    } else if (loop == 2) {
        start_callbacks(options, config.runtime(cql::uv_runtime(*uv_default_loop())));
        uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    } else {
        start_callbacks(options, config);
        for (;;) pause();
    }
} catch (const std::exception& failure) {
    bench::fail(failure.what());
}
