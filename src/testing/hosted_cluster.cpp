#include "testing/hosted_cluster.hpp"

#include <cql/future.hpp>

namespace cql::testing {
namespace {

/// Posts `work`, and gives the future of its end.
future<void> hand_over(const detail::ref<io::reactor>& loop, std::function<void()> work) {
    const auto done = std::make_shared<detail::promise<void>>(loop);
    future<void> finished = done->get_future();
    loop->post([done, work = std::move(work)] {
        try {
            work();
            done->set({});
        } catch (...) {
            done->set(error::from_current_exception());
        }
    });
    return finished;
}

}  // namespace

hosted_cluster::hosted_cluster(io::runtime& host, const cluster_options& options,
                               server::benchmark_options benchmark)
    : scheme_{options.tls ? "cqls://" : "cql://"},
      loop_{host.start_loop(detail::logger{nullptr, "reference server: "})} {
    try {
        run([&] { server_->emplace(*loop_, options, benchmark); });
    } catch (...) {
        shut_down();
        throw;
    }
}

hosted_cluster::~hosted_cluster() { shut_down(); }

void hosted_cluster::run(const std::function<void()>& work) {
    // Checked before posting, because `work` refers to the caller's stack.
    if (detail::executor::current()) {
        throw error{errc::would_deadlock,
                    "cannot use a testing cluster inside a callback or coroutine, because the call blocks"};
    }
    hand_over(loop_, work).get();
}

void hosted_cluster::shut_down() noexcept {
    future<void> stopped = hand_over(loop_, [loop = loop_, server = server_] {
        server->reset();
        loop->stop();
    });
    [[maybe_unused]] const expected<void> refused_on_a_loop = stopped.try_get();
}

}  // namespace cql::testing
