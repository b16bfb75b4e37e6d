#pragma once

#include <cstdlib>
#include <latch>

#include <cql/cql.hpp>

/// Reads a canned server's `bench.kv` with callbacks, 1,024 at a time, each with another key.
class point_reads {
public:
    explicit point_reads(const char* url) : db_{cql::connect(url).get()} {}

    void run(long count) {
        left_ = count;
        idle_.emplace(in_flight);
        db_.capacity().then([this](const cql::expected<void>&) {
            for (int lane = 0; lane < in_flight; ++lane) read();
        });
        idle_->wait();
    }

private:
    static constexpr int in_flight = 1024;

    void read() {
        if (left_-- <= 0) return idle_->count_down();
        db_.execute(select_.bind(++key_)).then([this](const cql::expected<cql::result>& answer) {
            if (!answer || answer->one<std::string_view>().empty()) std::abort();
            read();
        });
    }

    cql::session db_;
    cql::prepared select_ = db_.prepare("SELECT v FROM bench.kv WHERE k = ?").get();
    std::int64_t key_ = 0;
    long left_ = 0;
    std::optional<std::latch> idle_;
};
