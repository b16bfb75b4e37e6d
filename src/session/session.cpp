#include <cql/session.hpp>

#include "session/execution.hpp"
#include "session/session_core.hpp"

namespace cql {

future<session> connect(const config& settings) {
    try {
        return detail::session_core::connect(settings);
    } catch (...) {
        return detail::ready_future<session>(nullptr, error::from_current_exception());
    }
}

future<session> connect(std::string_view connection_string) {
    try {
        return connect(config{connection_string});
    } catch (const error& bad_string) {
        return detail::ready_future<session>(nullptr, bad_string);
    }
}

future<result> session::execute(statement&& query) const {
    return detail::execution::start(core_->choose_worker(), std::move(query));
}

future<prepared> session::prepare(std::string_view text) const {
    return detail::start_prepare(core_->choose_worker(), text);
}

detail::ref<const detail::bind_target> session::find_prepared(std::string_view text) const {
    return core_->find_prepared(text);
}

metadata session::metadata() const { return core_->metadata(); }

subscription session::on_event(std::function<void(const event&)> handler) const {
    return core_->is_forked() ? subscription{} : core_->listeners().add(std::move(handler));
}

future<void> session::capacity() const {
    detail::promise<void> waiter{&core_->choose_worker().loop()};
    future<void> has_room = waiter.get_future();
    core_->is_forked() ? waiter.set(core_->closed_error()) : core_->memory().wait_for_room(std::move(waiter));
    return has_room;
}

future<void> session::close(std::chrono::nanoseconds grace) const { return core_->close(grace); }

}  // namespace cql
