#include "io/asio/asio_loop.hpp"

#include <boost/asio/post.hpp>

namespace cql::io {

inet from_asio(const asio::ip::address& address) {
    const auto convert = [](const auto& raw) { return *inet::from_bytes(std::as_bytes(std::span{raw})); };
    return address.is_v4() ? convert(address.to_v4().to_bytes()) : convert(address.to_v6().to_bytes());
}

asio_loop::asio_loop(asio::io_context& context, bool is_shared, detail::logger log)
    : system_reactor{std::move(log)}, context_{context}, attachment_{context} {
    if (is_shared) attachment_->strand.emplace(context.get_executor());
}

void asio_loop::resolve(const std::string& host, resolve_handler done) {
    using resolver = asio::ip::tcp::resolver;
    attachment_->resolver.async_resolve(
        host, "", resolver::numeric_service,
        on_loop(
            [this, host, done = std::move(done)](asio_error failure, const resolver::results_type& found) {
                std::vector<inet> addresses;
                for (const auto& entry : found) addresses.push_back(from_asio(entry.endpoint().address()));
                if (attachment_) done(resolution(host, std::move(addresses), failure.message()));
            }));
}

void asio_loop::wake() noexcept {
    std::unique_lock lock{attachment_mutex_, std::defer_lock};
    if (current() != this) lock.lock();
    if (attachment_) asio::post(context_, on_loop([this] { run_turn(); }));
}

void asio_loop::set_alarm(instant due) noexcept {
    attachment_->alarm.expires_at(due);
    await_alarm(++alarm_setting_, std::nullopt);
}

/// Asio completes a wait only from its poll of the sockets, behind the reads that the poll found. If one
/// of those may have left bytes behind, it waits for another poll.
void asio_loop::await_alarm(std::uint64_t setting, std::optional<std::uint64_t> read_when_due) {
    attachment_->alarm.async_wait(on_loop([this, setting, read_when_due, before = fully_read_](asio_error) {
        if (setting != alarm_setting_ || !attachment_) return;
        const std::uint64_t start = read_when_due.value_or(fully_read_);
        const bool may_have_more = fully_read_ != before;
        if (may_have_more && fully_read_ - start < most_read_at_once) return await_alarm(setting, start);
        on_alarm();
    }));
}

void asio_loop::shut_down() noexcept {
    const std::lock_guard lock{attachment_mutex_};
    attachment_.reset();
}

}  // namespace cql::io
