#pragma once

#include <boost/intrusive/list.hpp>

#include "io/reactor.hpp"
#include "session/prepared_statement.hpp"

namespace cql::detail {

class worker;

/// Something that a loop does for a caller, and that ends exactly once, by its deadline. Until then it is in
/// at most one list, a queue of its loop or the waiters of a preparation, and may be on connections.
class job
    : public task,
      protected io::deadline,
      public boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
public:
    /// Ends it with `cause`.
    virtual void fail(const error& cause) noexcept = 0;
    /// The preparation that it waited for has succeeded.
    virtual void on_prepared(const ref<const prepared_statement>& fresh) noexcept = 0;
    virtual void on_not_prepared(const error& cause) noexcept { fail(cause); }
    /// Starts, or goes on after a wait.
    virtual void proceed() noexcept = 0;

    /// Charges the budget for itself and the `content` that it will send, and goes to its loop, or fails. Any
    /// thread may call it.
    void submit(std::size_t own_size, std::size_t content) noexcept;

    [[nodiscard]] io::duration timeout() const noexcept { return timeout_; }
    /// For whoever makes it wait.
    void keep_deadline() noexcept;

protected:
    job(worker& owner, io::duration timeout) noexcept : worker_{owner}, timeout_{timeout} {}
    ~job() = default;

    /// On its loop.
    void start() noexcept;
    [[nodiscard]] io::instant expiry() const noexcept { return io::after(started_, timeout_); }
    /// Fails it as cancelled, unless it has yet to start, or is past that.
    void fail_if_under_way() noexcept;
    /// Leaves its list and its deadline, as it must before it ends.
    void withdraw() noexcept {
        unlink();
        cancel();
    }
    /// Corrects what `submit` charged, upwards and past the budget if need be. Throws if it is now too large.
    void recharge(std::size_t own_size, std::size_t content);
    /// Gives back what `submit` charged. The session may close as a result, but not before this turn ends.
    void return_budget() noexcept;
    /// Fails it as one that ran out of time without being sent.
    void on_deadline() override;

    worker& worker_;
    io::duration timeout_;
    io::instant started_;

private:
    void run() noexcept final { start(); }

    std::size_t charge_ = 0;
};

[[nodiscard]] error use_is_refused();

using job_list = boost::intrusive::list<job, boost::intrusive::constant_time_size<false>>;

}  // namespace cql::detail
