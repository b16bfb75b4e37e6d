#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <optional>

#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>

namespace cql::io {

/// Monotonic time, which may be virtual: get it from `reactor::now()`, never from the clock itself.
using instant = std::chrono::steady_clock::time_point;
using duration = std::chrono::nanoseconds;

/// `start + delay`, or the end of time if that is sooner.
[[nodiscard]] inline instant after(instant start, duration delay) noexcept {
    return delay > instant::max() - start ? instant::max() : start + delay;
}

/// Something that happens at a time given to `reactor::schedule`. Destroying it cancels it.
/// It belongs to one loop, and only that loop may touch it while it is pending.
class deadline {
public:
    deadline(const deadline&) = delete;
    deadline& operator=(const deadline&) = delete;

    [[nodiscard]] bool pending() const noexcept { return in_order_.is_linked() || out_of_order_.is_linked(); }
    /// When it is or was last due.
    [[nodiscard]] instant due() const noexcept { return due_; }
    void cancel() noexcept {
        in_order_.unlink();
        if (out_of_order_.is_linked()) out_of_order_.unlink();
    }

protected:
    deadline() = default;
    ~deadline() = default;

private:
    friend class deadline_queue;
    using unlinks_itself = boost::intrusive::link_mode<boost::intrusive::auto_unlink>;

    /// May destroy or schedule this or any other deadline.
    virtual void on_deadline() = 0;

    instant due_;
    boost::intrusive::list_member_hook<unlinks_itself> in_order_;
    boost::intrusive::set_member_hook<unlinks_itself, boost::intrusive::optimize_size<true>> out_of_order_;
};

/// A deadline that calls a function.
class timer final : public deadline {
public:
    explicit timer(std::function<void()> action) : action_{std::move(action)} {}

private:
    void on_deadline() override {
        const auto action = action_;  // It may destroy the timer.
        action();
    }

    std::function<void()> action_;
};

/// All the deadlines of one loop. Most requests share one of two delays, the timeout or that of speculation,
/// so theirs come in two orderly series and cost a list operation each; the rest go to a tree.
class deadline_queue {
public:
    /// Adds `entry`, or moves it if it is pending.
    void add(deadline& entry, instant due) noexcept;
    [[nodiscard]] std::optional<instant> earliest() noexcept;
    /// Fires, in order, all that are due at or before `limit`.
    void fire_until(instant limit);

private:
    struct by_due {
        bool operator()(const deadline& a, const deadline& b) const noexcept { return a.due_ < b.due_; }
    };
    template <auto Member>
    using hook = boost::intrusive::member_hook<
        deadline, std::remove_reference_t<decltype(std::declval<deadline&>().*Member)>, Member>;
    using uncounted = boost::intrusive::constant_time_size<false>;

    deadline* first() noexcept;

    std::array<boost::intrusive::list<deadline, hook<&deadline::in_order_>, uncounted>, 2> in_order_;
    boost::intrusive::multiset<deadline, hook<&deadline::out_of_order_>, boost::intrusive::compare<by_due>,
                               uncounted>
        out_of_order_;
};

}  // namespace cql::io
