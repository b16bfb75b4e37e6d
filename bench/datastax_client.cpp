// The DataStax C++ driver as a peer, through its public C API, with one I/O thread.
//
// Settings: reuse=0|1 (rebind one statement per slot), delay=MICROSECONDS (write coalescing),
// ratio=1..100 (time given to new requests) and queue=N. They start as the driver's defaults.
#include <memory>
#include <string_view>
#include <thread>
#include <vector>

#include <cassandra.h>
#include <unistd.h>

#include "meter.hpp"

namespace {

struct release {
    void operator()(CassCluster* handle) const { cass_cluster_free(handle); }
    void operator()(CassFuture* handle) const { cass_future_free(handle); }
    void operator()(CassIterator* handle) const { cass_iterator_free(handle); }
    void operator()(CassSession* handle) const { cass_session_free(handle); }
    void operator()(CassStatement* handle) const { cass_statement_free(handle); }
    void operator()(const CassPrepared* handle) const { cass_prepared_free(handle); }
    void operator()(const CassResult* handle) const { cass_result_free(handle); }
};

template <class T>
using owned = std::unique_ptr<T, release>;

void check(CassError code) {
    if (code != CASS_OK) bench::fail(cass_error_desc(code));
}

template <class T>
T column(const CassRow* row, std::size_t index, CassError (*get)(const CassValue*, T*)) {
    T value{};
    check(get(cass_row_get_column(row, index), &value));
    return value;
}

std::string_view text_column(const CassRow* row, std::size_t index) {
    const char* data = nullptr;
    std::size_t size = 0;
    check(cass_value_get_string(cass_row_get_column(row, index), &data, &size));
    return {data, size};
}

void read_point(const CassResult* result, std::int64_t key) {
    if (cass_result_row_count(result) != 1) bench::fail("a select did not get one row");
    const CassRow* row = cass_result_first_row(result);
    bench::check_point(key, column(row, 0, cass_value_get_int64), text_column(row, 1));
}

struct wide_row {
    cass_int64_t id;
    cass_int64_t ts;
    cass_double_t score;
    cass_bool_t flag;
    std::string_view name;
    CassUuid tag;
};

void read_page(const CassResult* result) {
    bench::page_check page;
    const owned<CassIterator> rows(cass_iterator_from_result(result));
    while (cass_iterator_next(rows.get()) == cass_true) {
        const CassRow* row = cass_iterator_get_row(rows.get());
        page.row(wide_row{.id = column(row, 0, cass_value_get_int64),
                          .ts = column(row, 1, cass_value_get_int64),
                          .score = column(row, 2, cass_value_get_double),
                          .flag = column(row, 3, cass_value_get_bool),
                          .name = text_column(row, 4),
                          .tag = column(row, 5, cass_value_get_uuid)});
    }
    page.end();
}

owned<CassSession> connect(const bench::options& options) {
    const bench::setting_map& settings = options.settings;
    const owned<CassCluster> cluster(cass_cluster_new());
    check(cass_cluster_set_contact_points(cluster.get(), "127.0.0.1"));
    check(cass_cluster_set_port(cluster.get(), options.port));
    check(cass_cluster_set_protocol_version(cluster.get(), CASS_PROTOCOL_VERSION_V4));
    check(cass_cluster_set_consistency(cluster.get(), CASS_CONSISTENCY_LOCAL_QUORUM));
    check(cass_cluster_set_num_threads_io(cluster.get(), 1));
    check(cass_cluster_set_coalesce_delay(cluster.get(), settings.at("delay")));
    check(cass_cluster_set_new_request_ratio(cluster.get(), settings.at("ratio")));
    check(cass_cluster_set_queue_size_io(cluster.get(), static_cast<unsigned>(settings.at("queue"))));

    owned<CassSession> session(cass_session_new());
    const owned<CassFuture> connected(cass_session_connect(session.get(), cluster.get()));
    check(cass_future_error_code(connected.get()));
    return session;
}

owned<const CassPrepared> prepare(CassSession* session, std::string_view cql) {
    const owned<CassFuture> prepared(cass_session_prepare_n(session, cql.data(), cql.size()));
    check(cass_future_error_code(prepared.get()));
    return owned<const CassPrepared>(cass_future_get_prepared(prepared.get()));
}

class client {
public:
    explicit client(const bench::options& options)
        : work_(options.work),
          reuse_(options.settings.at("reuse") != 0),
          session_(connect(options)),
          prepared_(prepare(session_.get(), bench::cql_of(work_))),
          slots_(options.in_flight),
          meter_(options) {
        for (slot& each : slots_) each.owner = this;
    }

    [[noreturn]] void run_futures() {
        for (;;) {
            for (slot& each : slots_) each.answer = submit(each);
            for (slot& each : slots_) {
                complete(each, each.answer.get());
                each.answer.reset();
            }
        }
    }

    [[noreturn]] void run_callbacks() {
        hop_to_io_thread();
        for (;;) pause();
    }

private:
    struct slot {
        client* owner = nullptr;
        bench::ticket ticket;
        owned<CassStatement> statement;
        owned<CassFuture> answer;
    };

    owned<CassFuture> submit(slot& request) {
        request.ticket = meter_.start();
        if (!request.statement) {
            request.statement.reset(cass_prepared_bind(prepared_.get()));
            if (work_ == bench::workload::scan) {
                check(cass_statement_set_paging_size(request.statement.get(), bench::scan_page_size));
            }
        }
        CassStatement* statement = request.statement.get();
        check(cass_statement_bind_int64(statement, 0, request.ticket.key));
        if (work_ == bench::workload::insert) {
            check(cass_statement_bind_string_n(statement, 1, bench::insert_text.data(),
                                               bench::insert_text.size()));
        }
        owned<CassFuture> answer(cass_session_execute(session_.get(), statement));
        if (!reuse_) request.statement.reset();
        return answer;
    }

    /// Waits for the answer unless it has come, and reads it.
    void complete(const slot& request, CassFuture* answer) {
        if (work_ == bench::workload::insert) {
            check(cass_future_error_code(answer));
        } else if (const owned<const CassResult> result{cass_future_get_result(answer)}; !result) {
            bench::fail(cass_error_desc(cass_future_error_code(answer)));
        } else if (work_ == bench::workload::select) {
            read_point(result.get(), request.ticket.key);
        } else {
            read_page(result.get());
        }
        meter_.finish(request.ticket);
    }

    void issue(slot& request) {
        const auto on_answer = [](CassFuture* answer, void* data) {
            slot& same = *static_cast<slot*>(data);
            same.owner->complete(same, answer);
            same.owner->issue(same);
        };
        check(cass_future_set_callback(submit(request).get(), on_answer, &request));
    }

    // The meter belongs to one thread, so the slots start from a callback. A callback runs on the
    // caller if its answer has already come; then this tries again.
    void hop_to_io_thread() {
        const auto on_answer = [](CassFuture* answer, void* data) {
            client& self = *static_cast<client*>(data);
            check(cass_future_error_code(answer));
            if (std::this_thread::get_id() == self.main_thread_) {
                self.hop_to_io_thread();
            } else {
                for (slot& each : self.slots_) self.issue(each);
            }
        };
        slot first;
        check(cass_future_set_callback(submit(first).get(), on_answer, this));
    }

    bench::workload work_;
    bool reuse_;
    std::thread::id main_thread_ = std::this_thread::get_id();
    owned<CassSession> session_;
    owned<const CassPrepared> prepared_;
    std::vector<slot> slots_;
    bench::meter meter_;
};

}  // namespace

int main(int argc, char** argv) {
    const bench::options options =
        bench::parse_options(argc, argv, {{"reuse", 0}, {"delay", 200}, {"ratio", 50}, {"queue", 8192}});
    cass_log_set_level(CASS_LOG_ERROR);
    client peer(options);
    if (options.mode == bench::style::future) peer.run_futures();
    peer.run_callbacks();
}
