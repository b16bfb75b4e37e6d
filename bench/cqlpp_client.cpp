// cqlpp with its defaults, through its public API. Setting: protocol=4|5.
#include <string>
#include <vector>

#include <unistd.h>

#include <cql/cql.hpp>

#include "meter.hpp"

namespace {

struct point_row {
    std::int64_t k;
    std::string_view v;
};
BOOST_DESCRIBE_STRUCT(point_row, (), (k, v))

struct wide_row {
    std::int64_t id;
    cql::timestamp ts;
    double score;
    bool flag;
    std::string_view name;
    cql::uuid tag;
};
BOOST_DESCRIBE_STRUCT(wide_row, (), (id, ts, score, flag, name, tag))

cql::session connect(const bench::options& options) {
    cql::config config;
    config.contact_points({"127.0.0.1:" + std::to_string(options.port)})
        .protocol(options.settings.at("protocol") == 4 ? cql::protocol_version::v4
                                                       : cql::protocol_version::v5);
    return cql::connect(config).get();
}

class client {
public:
    explicit client(const bench::options& options)
        : work_{options.work},
          in_flight_{options.in_flight},
          db_{connect(options)},
          prepared_{db_.prepare(bench::cql_of(work_)).get()},
          meter_{options} {
        if (work_ == bench::workload::scan) prepared_.page_size(bench::scan_page_size);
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
        return db_.execute(prepared_.bind(ticket.key));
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
        if (work_ == bench::workload::select) {
            const auto row = result.one<point_row>();
            bench::check_point(ticket.key, row.k, row.v);
        } else if (work_ == bench::workload::scan) {
            bench::page_check page;
            for (const wide_row& row : result.rows<wide_row>()) page.row(row);
            page.end();
        }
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
