#include "io/threads.hpp"

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <utility>

#include <openssl/crypto.h>
#include <pthread.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <cql/detail/executor.hpp>

namespace cql::io {
namespace {

/// Each thread that ends joins the one before it, so joining the last joins all.
struct ending_threads {
    std::mutex mutex;
    std::condition_variable changed;
    std::size_t expected = 0;
    std::thread last;
};

/// Never destroyed, because a loop may outlive `main`.
ending_threads& endings() {
    static auto* const only = new ending_threads;
    return *only;
}

/// A loop may be in a handshake when the program exits, so OpenSSL must not take itself apart then. Only the
/// process's first call of OpenSSL can say so.
[[maybe_unused]] const int openssl_stays = OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

constinit std::atomic<unsigned> forks{0};
constinit std::atomic<bool> exiting{false};

void join_ending_threads() {
    // A callback that blocks, or that is the caller, must not hang the program.
    constexpr std::chrono::seconds patience{2};
    if (detail::executor::current()) return;
    ending_threads& all = endings();
    std::unique_lock lock{all.mutex};
    all.changed.wait_for(lock, patience, [&] { return all.expected == 0; });
    std::thread last = std::move(all.last);
    lock.unlock();
    if (last.joinable()) last.join();
}

void forget_parents_threads() {
    ++forks;
    new (&endings()) ending_threads;
}

}  // namespace

std::thread start_thread(std::function<void()> body) {
    return std::thread{[body = std::move(body)] {
        sigset_t asynchronous;
        sigfillset(&asynchronous);
        for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGPROF})
            sigdelset(&asynchronous, fault);
        pthread_sigmask(SIG_BLOCK, &asynchronous, nullptr);
#ifdef __linux__
        pthread_setname_np(pthread_self(), "cqlpp-io");
        prctl(PR_SET_TIMERSLACK, 1000);  // The usual 50 µs are longer than some of a loop's rests.
#endif
        body();
    }};
}

unsigned fork_depth() noexcept { return forks.load(std::memory_order_relaxed); }

void watch_process() {
    [[maybe_unused]] static const int once = [] {
        endings();
        pthread_atfork(join_ending_threads, nullptr, forget_parents_threads);
        return std::atexit([] {
            join_ending_threads();
            exiting = true;
        });
    }();
}

bool is_exiting() noexcept { return exiting; }

void expect_thread_end() noexcept {
    const std::lock_guard lock{endings().mutex};
    ++endings().expected;
}

void end_thread(std::thread self) noexcept {
    ending_threads& all = endings();
    std::unique_lock lock{all.mutex};
    std::thread earlier = std::exchange(all.last, std::move(self));
    --all.expected;
    all.changed.notify_all();
    lock.unlock();
    if (earlier.joinable()) earlier.join();
}

}  // namespace cql::io
