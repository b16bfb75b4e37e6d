#pragma once

#include <random>

#include <fmt/format.h>

#include "io/reactor.hpp"
#include "io/threads.hpp"

namespace cql::io {

/// How much is read before deadlines get their turn: enough to empty a socket's buffer, while a peer that
/// never pauses cannot hold them up.
inline constexpr std::size_t most_read_at_once = std::size_t{8} << 20;

/// What the reactors on real sockets have in common.
class system_reactor : public reactor {
public:
    [[nodiscard]] bool lost_in_fork() const noexcept final { return fork_depth() != born_at_depth_; }
    [[nodiscard]] instant now() const noexcept final { return std::chrono::steady_clock::now(); }
    [[nodiscard]] std::chrono::system_clock::time_point wall_time() const noexcept final {
        return std::chrono::system_clock::now();
    }
    std::uint64_t random_seed() final {
        std::random_device source;
        return std::uniform_int_distribution<std::uint64_t>{}(source);
    }

protected:
    explicit system_reactor(detail::logger log) : reactor{std::move(log)} { watch_process(); }

    /// What `resolve` gives. `problem` explains an empty list.
    static expected<std::vector<inet>> resolution(const std::string& host, std::vector<inet> addresses,
                                                  std::string_view problem) {
        if (!addresses.empty()) return addresses;
        return error{errc::unknown_host, fmt::format("cannot resolve \"{}\": {}", host, problem)};
    }

private:
    const unsigned born_at_depth_ = fork_depth();
};

}  // namespace cql::io
