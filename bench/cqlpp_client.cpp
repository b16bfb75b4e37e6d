// cqlpp with its defaults, through its public API. Setting: protocol=4|5.
#include <string>
#include <vector>

#include <unistd.h>

#include <cql/cql.hpp>

#include "cqlpp_rows.hpp"
#include "meter.hpp"

namespace {

cql::session connect(const bench::options& options) {
    cql::config config;
    config.contact_points({"127.0.0.1:" + std::to_string(options.port)})
        .protocol(options.settings.at("protocol") == 4 ? cql::protocol_version::v4
                                                       : cql::protocol_version::v5);
    if (options.work == bench::workload::lz4) config.compression(cql::compression::lz4);
    return cql::connect(config).get();
}

class client {
public:
    explicit client(const bench::options& options)
        : work_{options.work},
          in_flight_{options.in_flight},
          db_{connect(options)},
          prepared_{db_.prepare(details_of(work_).cql).get()},
          meter_{options} {
        if (reads_page(work_)) prepared_.page_size(bench::page_size);
    }

    [[noreturn]] void run_futures() {
        std::vector<std::pair<bench::ticket, cql::future<cql::result>>> window(in_flight_);
        for (;;) {
            for (auto& [ticket, answer] : window) answer = submit(ticket = meter_.start());
            for (auto& [ticket, answer] : window) complete(ticket, answer.try_get());
        }
    }

    [[noreturn]] void run_callbacks() {
        // The meter belongs to one thread, so the first requests start from a callback too.
        db_.capacity().then([this](const cql::expected<void>&) {
            for (std::size_t i = 0; i < in_flight_; ++i) issue();
        });
        for (;;) pause();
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

}  // namespace

int main(int argc, char** argv) try {
    const bench::options options = bench::parse_options(argc, argv, {{"protocol", 4}});
    client measured{options};
    options.mode == bench::style::future ? measured.run_futures() : measured.run_callbacks();
} catch (const cql::error& failure) {
    bench::fail(failure.what());
}
