// What one request of the cqlpp client is. A job has `send(key)`, and `check(answer, key)` for what that
// gives.
#pragma once

#include <cql/builder.hpp>
#include <cql/cql.hpp>
#include <cql/mapper.hpp>

#include "cqlpp_rows.hpp"

namespace bench {

struct point_view {
    std::int64_t k;
    std::string_view v;
};
BOOST_DESCRIBE_STRUCT(point_view, (), (k, v))

struct point {
    std::int64_t k;
    std::string v;
};
BOOST_DESCRIBE_STRUCT(point, (), (k, v))

inline const cql::qualified_name point_table{"bench", "kv"};

/// Every kind of work but the mapper's. Any number of threads may share it.
class statement_job {
public:
    /// `asked` must outlive the job.
    static cql::future<statement_job> connect(const options& asked, cql::config config) {
        const cql::session db = co_await cql::connect(config);
        const cql::prepared parsed = co_await db.prepare(asked.cql);
        statement_job job{asked, db, parsed};
        if (asked.what == work::builder) {
            const auto query = select_point();
            job.built_ = co_await query.prepare(db);
        }
        co_return job;
    }

    [[nodiscard]] const cql::session& db() const { return db_; }

    [[nodiscard]] cql::statement insert(std::int64_t key) const { return prepared_.bind(key, insert_text); }

    [[nodiscard]] cql::future<cql::result> send(std::int64_t key) const {
        switch (asked_->what) {
            case work::insert: return db_.execute(insert(key));
            case work::upload: return db_.execute(prepared_.bind(key, upload_));
            case work::batch: return send_batch(key);
            case work::text: return db_.execute(asked_->cql, key);
            case work::builder: return db_.execute(built_->bind(key));
            default: return db_.execute(prepared_.bind(key));
        }
    }

    void check(const cql::result& answer, std::int64_t key) const {
        if (asked_->what == work::page) {
            check_page(*asked_, answer.size(), read_page_(answer));
        } else if (!asked_->is_write()) {
            const auto row = answer.one<point_view>();
            check_point(key, row.k, row.v);
        }
    }

private:
    statement_job(const options& asked, const cql::session& db, const cql::prepared& parsed)
        : asked_{&asked},
          db_{db},
          prepared_{parsed},
          upload_(asked.bytes),
          read_page_{reader_of(asked.shape)} {
        if (asked.what == work::page) prepared_.page_size(page_size);
    }

    static auto select_point() -> decltype(cql::select_from(point_table)) {
        return cql::select_from(point_table).columns({"k", "v"}).where(cql::col("k") == cql::marker);
    }

    [[nodiscard]] cql::future<cql::result> send_batch(std::int64_t key) const {
        cql::batch inserts{cql::batch_type::unlogged};
        for (std::size_t i = 0; i < batch_size; ++i) inserts.add(insert(key));
        return db_.execute(std::move(inserts));
    }

    const options* asked_;
    cql::session db_;
    cql::prepared prepared_;
    std::optional<cql::prepared_query> built_;
    cql::blob upload_;
    page_reader read_page_;
};

class mapper_job {
public:
    explicit mapper_job(const cql::session& db) : points_{db, model{point_table}} {}

    [[nodiscard]] auto send(std::int64_t key) const { return points_.get(key); }

    static void check(const std::optional<point>& row, std::int64_t key) {
        if (!row) fail("the mapper found no row");
        check_point(key, row->k, row->v);
    }

private:
    using model = cql::model<point, cql::partition_key<&point::k>>;

    cql::mapper<model> points_;
};

}  // namespace bench
