#pragma once

#include <mutex>
#include <optional>

#include <boost/asio/dispatch.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>

#include "io/system_reactor.hpp"

namespace cql::io {

namespace asio = boost::asio;
using asio_error = boost::system::error_code;
/// Naming the executor's type spares each operation a polymorphic one.
using context_executor = asio::io_context::executor_type;

/// A completion handler whose operation lives in a recycled block.
template <class Function>
struct recycling : Function {
    using allocator_type = detail::block_allocator<void>;
    [[nodiscard]] allocator_type get_allocator() const noexcept { return {}; }
};
template <class Function>
recycling(Function) -> recycling<Function>;

[[nodiscard]] inet from_asio(const asio::ip::address& address);

/// A reactor on an `io_context`. A subclass says whose that is, and who runs it.
class asio_loop : public system_reactor {
public:
    std::unique_ptr<stream> connect(const endpoint& peer, std::uint16_t source_port,
                                    stream_listener& listener) final;
    std::unique_ptr<acceptor> listen(const endpoint& local, accept_handler on_accept) final;
    void resolve(const std::string& host, resolve_handler done) final;

    [[nodiscard]] asio::io_context& context() const noexcept { return context_; }
    /// For a read that has filled its buffer, and so may have left bytes behind.
    void note_full_read(std::size_t size) noexcept { fully_read_ += size; }

    /// A completion handler that calls `function` as part of this loop, which must not have stopped.
    template <class Function>
    auto on_loop(Function function) {
        return recycling{[self = detail::ref<asio_loop>{this}, strand = attachment_->strand,
                          function = std::move(function)](auto... results) mutable {
            // Whoever runs a context of our own is in the loop all the time.
            if (!strand) return function(std::move(results)...);
            asio::dispatch(*strand, recycling{[self = std::move(self), function = std::move(function),
                                               ... results = std::move(results)]() mutable {
                const activation inside{*self};
                function(std::move(results)...);
            }});
        }};
    }

protected:
    /// With `is_shared`, any number of threads may run `context`, and other handlers besides ours.
    asio_loop(asio::io_context& context, bool is_shared, detail::logger log);

    /// Lets go of the context.
    void shut_down() noexcept override;
    void set_alarm(instant due) noexcept override;
    void wake() noexcept final;

private:
    /// All that must not outlive the context, as the loop may.
    struct attachment {
        explicit attachment(asio::io_context& context)
            : keep_running{context.get_executor()}, alarm{context}, resolver{context} {}

        asio::executor_work_guard<context_executor> keep_running;
        asio::steady_timer alarm;
        asio::ip::tcp::resolver resolver;
        std::optional<asio::strand<context_executor>> strand;
    };

    void await_alarm(std::uint64_t setting, std::optional<std::uint64_t> read_when_due);

    asio::io_context& context_;
    std::mutex attachment_mutex_;  ///< Held by other threads to use it, and by the loop to end it.
    std::optional<attachment> attachment_;
    std::uint64_t alarm_setting_ = 0;
    std::uint64_t fully_read_ = 0;  ///< The bytes of all such reads.
};

}  // namespace cql::io
