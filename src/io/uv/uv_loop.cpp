#include "io/uv/uv_loop.hpp"

#include <cql/uv.hpp>

namespace cql::io {
namespace {

/// A request to libuv's thread pool, with what to do on the loop when it ends.
template <class Request, class... Results>
struct errand {
    static void finish(Request* done, Results... results) {
        const std::unique_ptr<errand> self{static_cast<errand*>(done->data)};
        self->on_done(results...);
    }

    std::function<void(Results...)> on_done;
    std::function<void()> work;
    Request request{};
};

class attached_runtime final : public runtime {
public:
    explicit attached_runtime(uv_loop_t& host) noexcept : host_{host} {}

    detail::ref<reactor> start_loop(detail::logger log) override {
        return detail::make_ref<uv_loop>(host_, std::move(log));
    }

private:
    uv_loop_t& host_;
};

}  // namespace

uv_loop::uv_loop(uv_loop_t& host, detail::logger log)
    : system_reactor{std::move(log)},
      host_{host},
      doorbell_{open_handle(uv_async_init, host, this, call<&uv_loop::on_wake, uv_async_t>)},
      next_turn_{open_handle(uv_idle_init, host, this)},
      alarm_{open_handle(uv_timer_init, host, this)},
      no_waiting_{open_handle(uv_idle_init, host, this)},
      after_poll_{open_handle(uv_check_init, host, this)} {
    self_ = this;
}

/// On its own thread an idle handle does it without a system call.
void uv_loop::wake() noexcept {
    if (current() == this) {
        if (next_turn_) uv_idle_start(next_turn_.get(), call<&uv_loop::on_idle>);
        return;
    }
    const std::lock_guard lock{doorbell_mutex_};
    if (doorbell_) uv_async_send(doorbell_.get());
}

void uv_loop::on_idle() noexcept {
    uv_idle_stop(next_turn_.get());
    run_turn();
}

void uv_loop::set_alarm(instant due) noexcept {
    uv_idle_stop(no_waiting_.get());
    uv_check_stop(after_poll_.get());
    uv_update_time(&host_);
    const instant time = now();
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(
        std::min<duration>(std::max(due, time) - time, std::chrono::hours{24}));
    uv_timer_start(alarm_.get(), call<&uv_loop::on_timer>, static_cast<std::uint64_t>(wait.count()), 0);
}

/// libuv may run a timer with no poll since it was started.
void uv_loop::on_timer() noexcept {
    uv_idle_start(no_waiting_.get(), [](uv_idle_t*) {});
    uv_check_start(after_poll_.get(), call<&uv_loop::after_poll>);
}

void uv_loop::after_poll() {
    uv_idle_stop(no_waiting_.get());
    uv_check_stop(after_poll_.get());
    on_alarm();
}

void uv_loop::resolve(const std::string& host, resolve_handler done) {
    using lookup = errand<uv_getaddrinfo_t, int, addrinfo*>;
    auto* const pending = new lookup{
        [self = detail::ref<uv_loop>{this}, host, done = std::move(done)](int status, addrinfo* found) {
            std::vector<inet> addresses;
            for (const addrinfo* each = found; each; each = each->ai_next) {
                if (const auto address = from_socket_address(*each->ai_addr))
                    addresses.push_back(address->address);
            }
            uv_freeaddrinfo(found);
            const char* const problem = status < 0 ? uv_strerror(status) : "it has no address";
            if (self->self_) self->enter([&] { done(resolution(host, std::move(addresses), problem)); });
        }};
    pending->request.data = pending;
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    if (const int status =
            uv_getaddrinfo(&host_, &pending->request, lookup::finish, host.c_str(), nullptr, &hints);
        status < 0)
        post([pending, status] { lookup::finish(&pending->request, status, nullptr); });
}

void uv_loop::run_elsewhere(std::function<void()> work, std::function<void()> done) {
    using job = errand<uv_work_t, int>;
    auto* const pending = new job{[this, done = std::move(done)](int) { post(done); }, std::move(work)};
    pending->request.data = pending;
    const auto on_pool = [](uv_work_t* request) {
        std::exchange(static_cast<job*>(request->data)->work, nullptr)();
    };
    uv_queue_work(&host_, &pending->request, on_pool, job::finish);
}

void uv_loop::shut_down() noexcept {
    thread_ = std::thread::id{};
    next_turn_.reset();
    alarm_.reset();
    no_waiting_.reset();
    after_poll_.reset();
    self_.reset();  // `enter` holds another reference.
    const std::lock_guard lock{doorbell_mutex_};
    doorbell_.reset();
}

}  // namespace cql::io

std::shared_ptr<cql::io::runtime> cql::uv_runtime(uv_loop_t& loop) {
    return std::make_shared<io::attached_runtime>(loop);
}
