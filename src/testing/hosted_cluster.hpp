#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include "server/cluster.hpp"

namespace cql::testing {

/// A reference server on a loop of its own, for use from outside that loop.
class hosted_cluster {
public:
    /// Returns once the nodes are listening; throws what `server::cluster` does.
    hosted_cluster(io::runtime& host, const cluster_options& options,
                   server::benchmark_options benchmark = {});
    hosted_cluster(const hosted_cluster&) = delete;
    hosted_cluster& operator=(const hosted_cluster&) = delete;
    /// Returns once the ports are free, unless it is called on a loop, which cannot wait.
    ~hosted_cluster();

    /// Runs `work(server)` on the loop, waits, and returns or throws what it does.
    /// On any loop, throws `errc::would_deadlock`.
    template <std::invocable<server::cluster&> Work>
    auto call(Work work) {
        using result = std::invoke_result_t<Work, server::cluster&>;
        if constexpr (std::is_void_v<result>) {
            run([&] { work(**server_); });
        } else {
            std::optional<result> returned;
            run([&] { returned = work(**server_); });
            return std::move(*returned);
        }
    }

    [[nodiscard]] endpoint contact_point() { return call(std::mem_fn(&server::cluster::contact_point)); }
    [[nodiscard]] std::string connection_string() { return scheme_ + to_string(contact_point()); }

private:
    void run(const std::function<void()>& work);
    void shut_down() noexcept;

    std::string scheme_;
    detail::ref<io::reactor> loop_;
    /// Shared with the task that destroys the server, which may run after this object is gone.
    std::shared_ptr<std::optional<server::cluster>> server_ =
        std::make_shared<std::optional<server::cluster>>();
};

}  // namespace cql::testing
