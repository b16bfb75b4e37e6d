// cqlpp with its defaults, through its public API, in each way of calling it.
//
// Settings: loop=own|asio|uv (its own thread, an io_context, a libuv loop), and config=KEY=VALUE&... for the
// connection string.
#include <utility>
#include <vector>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <cql/asio.hpp>
#include <cql/bulk.hpp>
#include <cql/uv.hpp>

#include "cqlpp_jobs.hpp"
#include "meter.hpp"

namespace bench {
namespace {

namespace asio = boost::asio;

/// Many pages even for the smallest table that is streamed.
constexpr std::int32_t stream_page_size = 500;

cql::config config_for(const options& asked) {
    cql::config config{"cql://127.0.0.1:" + std::to_string(asked.port) + "?" + asked.settings.at("config")};
    if (asked.lz4) config.compression(cql::compression::lz4);
    if (asked.tls) config.tls({.verify = cql::tls_verification::none});
    return config;
}

void check(const auto& job, const auto& answer, ticket request) try {
    job.check(answer.value(), request.key);
} catch (const cql::error& failure) {
    fail(failure.what());
}

/// For work that only the meter should end.
void fail_when_done(cql::future<void> endless) {
    endless.then([](const cql::expected<void>& end) { fail(end ? "the work ended" : end.error().what()); });
}

class client {
public:
    explicit client(const options& asked) : asked_{asked}, meter_{asked} {}

    /// For the ways that stay on the loop. Only Asio's coroutines need `context`.
    void start_on_loop(const cql::config& config, asio::io_context* context = nullptr) {
        statement_job::connect(asked_, config).then([this, context](cql::expected<statement_job> job) {
            if (!job) fail(job.error().what());
            adopt(*std::move(job));
            if (asked_.how == way::scanner) return fail_when_done(scan_tables());
            if (asked_.what == work::mapper) mapper_.emplace(job_->db());
            for (std::size_t i = 0; i < asked_.in_flight; ++i) start_chain(context);
        });
    }

    /// For the ways that call from application threads.
    [[noreturn]] void run_off_loop(const cql::config& config) {
        adopt(statement_job::connect(asked_, config).get());
        switch (asked_.how) {
            case way::idle: meter_.idle();
            case way::paced: meter_.pace([this](ticket request) { send_paced(request); });
            case way::bulk: write_in_bulk();
            case way::stream: stream_tables();
            default: run_on_threads(asked_.threads, [this] { wait_for_windows(); });
        }
    }

private:
    void adopt(statement_job job) {
        job_.emplace(std::move(job));
        meter_.connected();
    }

    /// Starts one request after another, for ever.
    void start_chain(asio::io_context* context) {
        if (asked_.how == way::coroutine) {
            fail_when_done(await_each());
        } else if (asked_.how == way::awaitable) {
            if (context == nullptr) fail("Asio's coroutines need loop=asio");
            asio::co_spawn(*context, await_each_in_asio(), asio::detached);
        } else if (mapper_) {
            call_back(*mapper_);
        } else {
            call_back(*job_);
        }
    }

    void call_back(const auto& job) {
        const ticket request = lane_.start();
        job.send(request.key).then([this, &job, request](const auto& answer) -> void {
            check(job, answer, request);
            lane_.finish(request);
            call_back(job);
        });
    }

    cql::future<void> await_each() {
        for (;;) {
            const ticket request = lane_.start();
            const cql::result answer = co_await job_->send(request.key);
            job_->check(answer, request.key);
            lane_.finish(request);
        }
    }

    asio::awaitable<void> await_each_in_asio() {
        for (;;) {
            const ticket request = lane_.start();
            const auto answer = co_await cql::async(job_->send(request.key), asio::use_awaitable);
            check(*job_, answer, request);
            lane_.finish(request);
        }
    }

    /// A page counts as a request. The canned server gives the whole table for each range of tokens.
    cql::future<void> scan_tables() {
        const cql::scan_options wanted{.concurrency = asked_.in_flight, .page_size = page_size};
        for (;;) {
            auto opening = cql::scanner<wide_row>::open(job_->db(), "bench", "wide", wanted);
            cql::scanner<wide_row> scanner = co_await opening;
            for (;;) {
                const ticket request = lane_.start();
                const auto page = co_await scanner.next_page();
                if (!page) break;
                check_page(asked_, page->size(), tally_rows(*page));
                page->done();
                lane_.finish(request);
            }
        }
    }

    [[noreturn]] void wait_for_windows() {
        lane own{meter_};
        std::vector<std::pair<ticket, cql::future<cql::result>>> window(own.window());
        for (;;) {
            for (auto& [request, answer] : window) answer = job_->send((request = own.start()).key);
            for (auto& [request, answer] : window) {
                check(*job_, answer.try_get(), request);
                own.finish(request);
            }
        }
    }

    void send_paced(ticket request) {
        job_->send(request.key).then([this, request](const cql::expected<cql::result>& answer) {
            check(*job_, answer, request);
            meter_.finish_paced(request);
        });
    }

    /// A write counts once it is stored.
    [[noreturn]] void write_in_bulk() {
        cql::bulk_writer writer{job_->db(), {.max_concurrency = asked_.in_flight}};
        for (std::uint64_t counted = 0;;) {
            for (std::int64_t key = 0; key < key_count; ++key) writer.add(job_->insert(key)).get();
            const cql::bulk_progress progress = writer.progress();
            if (progress.failed != 0) fail("the bulk writer lost a write");
            meter_.count(progress.stored - std::exchange(counted, progress.stored));
        }
    }

    /// All the pages together count as a request. Text without values is the one thing that the canned server
    /// runs, and so pages.
    [[noreturn]] void stream_tables() {
        for (;;) {
            std::size_t rows = 0;
            std::int64_t tally = 0;
            const auto query = cql::statement{asked_.cql}.page_size(stream_page_size);
            for (const wide_row& row : job_->db().query<wide_row>(query)) {
                keep(row);
                ++rows;
                tally += tally_of(row);
            }
            check_page(asked_, rows, tally);
            meter_.count(1);
        }
    }

    const options& asked_;
    meter meter_;
    lane lane_{meter_};  ///< That of the loop.
    std::optional<statement_job> job_;
    std::optional<mapper_job> mapper_;
};

bool stays_on_loop(way how) {
    return how == way::callback || how == way::coroutine || how == way::awaitable || how == way::scanner;
}

void run(const options& asked) {
    const std::string& loop = asked.settings.at("loop");
    if (asked.what == work::mapper && asked.how != way::callback) fail("the mapper needs way=callback");
    cql::config config = config_for(asked);
    client measured{asked};
    if (loop == "own") {
        if (!stays_on_loop(asked.how)) measured.run_off_loop(config);
        measured.start_on_loop(config);
        sleep_for_ever();
    }
    if (!stays_on_loop(asked.how)) fail("this way needs loop=own");
    if (loop == "asio") {
        asio::io_context context;
        measured.start_on_loop(config.runtime(cql::asio_runtime(context)), &context);
        context.run();
    } else if (loop == "uv") {
        measured.start_on_loop(config.runtime(cql::uv_runtime(*uv_default_loop())));
        uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    }
    fail("there is no such loop, or it ended");
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    bench::run({argc, argv, {{"loop", "own"}, {"config", "protocol=4"}}});
} catch (const std::exception& failure) {
    bench::fail(failure.what());
}
