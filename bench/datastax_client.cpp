// The DataStax C++ driver as a peer, through its public C API, with one I/O thread.
//
// Settings: reuse=0|1 (rebind one statement or batch per slot), delay=MICROSECONDS (write coalescing),
// ratio=1..100 (time given to new requests) and queue=N. They start as the driver's defaults.
#include <string_view>
#include <thread>
#include <vector>

#include "datastax.hpp"
#include "meter.hpp"

namespace {

using bench::check;
using bench::owned;
using bench::work;

owned<CassSession> connect(const bench::options& options) {
    const owned<CassCluster> cluster(cass_cluster_new());
    check(cass_cluster_set_contact_points(cluster.get(), "127.0.0.1"));
    check(cass_cluster_set_port(cluster.get(), options.port));
    check(cass_cluster_set_protocol_version(cluster.get(), CASS_PROTOCOL_VERSION_V4));
    check(cass_cluster_set_consistency(cluster.get(), CASS_CONSISTENCY_LOCAL_QUORUM));
    check(cass_cluster_set_num_threads_io(cluster.get(), 1));
    check(cass_cluster_set_coalesce_delay(cluster.get(), options.number("delay")));
    check(cass_cluster_set_new_request_ratio(cluster.get(), options.number("ratio")));
    check(cass_cluster_set_queue_size_io(cluster.get(), static_cast<unsigned>(options.number("queue"))));

    if (options.tls) {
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
        : options_(options),
          reuse_(options.number("reuse") != 0),
          owns_(options.shape == "owned"),
          read_page_(bench::reader_of(options.shape)),
          upload_(options.bytes),
          meter_(options),
          session_(connect(options)),
          prepared_(prepare(session_.get(), options.cql)) {
        meter_.connected();
    }

    [[noreturn]] void run() {
        switch (options_.how) {
            case bench::way::idle: meter_.idle();
            case bench::way::paced: meter_.pace([this](bench::ticket due) { send_paced(due); });
            case bench::way::future: bench::run_on_threads(options_.threads, [this] { wait_for_windows(); });
            case bench::way::callback:
                slots_.resize(options_.in_flight);
                hop_to_io_thread();
                bench::sleep_for_ever();
            default: bench::fail("the DataStax driver has no such way");
        }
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
        if (options_.what == work::batch) request.batch.reset(cass_batch_new(CASS_BATCH_TYPE_UNLOGGED));
        while (request.statements.size() < (request.batch ? bench::batch_size : 1)) {
            CassStatement* const made =
                request.statements.emplace_back(cass_prepared_bind(prepared_.get())).get();
            if (options_.what == work::page) check(cass_statement_set_paging_size(made, bench::page_size));
            if (request.batch) check(cass_batch_add_statement(request.batch.get(), made));
        }
    }

    void bind(CassStatement* statement, std::int64_t key) const {
        using bench::insert_text;
        check(cass_statement_bind_int64(statement, 0, key));
        if (options_.what == work::upload) {
            check(cass_statement_bind_bytes(statement, 1, upload_.data(), upload_.size()));
        } else if (options_.is_write()) {
            check(cass_statement_bind_string_n(statement, 1, insert_text.data(), insert_text.size()));
        }
    }

    owned<CassFuture> submit(slot& request, bench::ticket ticket) {
        request.owner = this;
        request.ticket = ticket;
        if (request.statements.empty()) make_statements(request);
        for (const owned<CassStatement>& each : request.statements) bind(each.get(), ticket.key);
        owned<CassFuture> answer(
            request.batch ? cass_session_execute_batch(session_.get(), request.batch.get())
                          : cass_session_execute(session_.get(), request.statements.front().get()));
        if (!reuse_) request.statements.clear();
        return answer;
    }

    /// Waits for the answer unless it has come, and reads it.
    void read(const slot& request, CassFuture* answer) const {
        if (options_.is_write()) {
            check(cass_future_error_code(answer));
        } else if (const owned<const CassResult> result{cass_future_get_result(answer)}; !result) {
            bench::fail(cass_error_desc(cass_future_error_code(answer)));
        } else if (options_.what == work::page) {
            check_page(options_, cass_result_row_count(result.get()), read_page_(result.get()));
        } else {
            bench::read_point(result.get(), request.ticket.key, owns_);
        }
    }

    [[noreturn]] void wait_for_windows() {
        bench::lane own(meter_);
        std::vector<slot> window(own.window());
        for (;;) {
            for (slot& each : window) each.answer = submit(each, own.start());
            for (slot& each : window) {
                read(each, each.answer.get());
                each.answer.reset();
                own.finish(each.ticket);
            }
        }
    }

    void send_paced(bench::ticket due) {
        const auto on_answer = [](CassFuture* answer, void* data) {
            const std::unique_ptr<slot> request(static_cast<slot*>(data));
            request->owner->read(*request, answer);
            request->owner->meter_.finish_paced(request->ticket);
        };
        auto* const request = new slot;
        check(cass_future_set_callback(submit(*request, due).get(), on_answer, request));
    }

    void issue(slot& request) {
        const auto on_answer = [](CassFuture* answer, void* data) {
            slot& same = *static_cast<slot*>(data);
            same.owner->read(same, answer);
            same.owner->lane_.finish(same.ticket);
            same.owner->issue(same);
        };
        check(cass_future_set_callback(submit(request, lane_.start()).get(), on_answer, &request));
    }

    // A lane belongs to one thread, so the slots start from a callback. A callback runs on the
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
        check(cass_future_set_callback(submit(first, {}).get(), on_answer, this));
    }

    const bench::options& options_;
    bool reuse_;
    bool owns_;
    bench::page_reader read_page_;
    std::vector<cass_byte_t> upload_;
    std::thread::id main_thread_ = std::this_thread::get_id();
    bench::meter meter_;
    bench::lane lane_{meter_};  ///< That of the I/O thread, as are the slots.
    std::vector<slot> slots_;
    owned<CassSession> session_;
    owned<const CassPrepared> prepared_;
};

}  // namespace

int main(int argc, char** argv) {
    const bench::options options(argc, argv,
                                 {{"reuse", "0"}, {"delay", "200"}, {"ratio", "50"}, {"queue", "8192"}});
    if (options.lz4) bench::fail("the DataStax driver has no compression");
    cass_log_set_level(CASS_LOG_ERROR);
    client(options).run();
}
