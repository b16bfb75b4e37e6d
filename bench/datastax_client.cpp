// The DataStax C++ driver as a peer, through its public C API, with one I/O thread.
//
// Settings: reuse=0|1 (rebind one statement or batch per slot), delay=MICROSECONDS (write coalescing),
// ratio=1..100 (time given to new requests) and queue=N. They start as the driver's defaults.
// Also tls=0|1.
#include <string_view>
#include <thread>
#include <vector>

#include <unistd.h>

#include "datastax.hpp"
#include "meter.hpp"

namespace {

using bench::check;
using bench::owned;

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

    if (settings.at("tls") != 0) {
        CassSsl* const tls = cass_ssl_new();
        cass_ssl_set_verify_flags(tls, CASS_SSL_VERIFY_NONE);
        cass_cluster_set_ssl(cluster.get(), tls);
        cass_ssl_free(tls);
    }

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
          prepared_(prepare(session_.get(), details_of(work_).cql)),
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
        std::vector<owned<CassStatement>> statements;
        owned<CassBatch> batch;
        owned<CassFuture> answer;
    };

    void make_statements(slot& request) const {
        if (work_ == bench::workload::batch) request.batch.reset(cass_batch_new(CASS_BATCH_TYPE_UNLOGGED));
        while (request.statements.size() < (request.batch ? bench::batch_size : 1)) {
            CassStatement* const made =
                request.statements.emplace_back(cass_prepared_bind(prepared_.get())).get();
            if (reads_page(work_)) check(cass_statement_set_paging_size(made, bench::page_size));
            if (request.batch) check(cass_batch_add_statement(request.batch.get(), made));
        }
    }

    owned<CassFuture> submit(slot& request) {
        request.ticket = meter_.start();
        if (request.statements.empty()) make_statements(request);
        for (const owned<CassStatement>& each : request.statements) {
            check(cass_statement_bind_int64(each.get(), 0, request.ticket.key));
            if (!is_write(work_)) continue;
            check(cass_statement_bind_string_n(each.get(), 1, bench::insert_text.data(),
                                               bench::insert_text.size()));
        }
        owned<CassFuture> answer(
            request.batch ? cass_session_execute_batch(session_.get(), request.batch.get())
                          : cass_session_execute(session_.get(), request.statements.front().get()));
        if (!reuse_) request.statements.clear();
        return answer;
    }

    /// Waits for the answer unless it has come, and reads it.
    void complete(const slot& request, CassFuture* answer) {
        if (is_write(work_)) {
            check(cass_future_error_code(answer));
        } else if (const owned<const CassResult> result{cass_future_get_result(answer)}; !result) {
            bench::fail(cass_error_desc(cass_future_error_code(answer)));
        } else {
            read_rows(work_, result.get(), request.ticket.key);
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
    const bench::options options = bench::parse_options(
        argc, argv, {{"reuse", 0}, {"delay", 200}, {"ratio", 50}, {"queue", 8192}, {"tls", 0}});
    cass_log_set_level(CASS_LOG_ERROR);
    client peer(options);
    if (options.mode == bench::style::future) peer.run_futures();
    peer.run_callbacks();
}
