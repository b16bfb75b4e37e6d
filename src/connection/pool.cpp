#include "connection/pool.hpp"

namespace cql::detail {

pool::pool(io::reactor& loop, node member, connection_settings settings, pool_owner& owner)
    : loop_{loop}, owner_{owner}, member_{std::move(member)}, settings_{std::move(settings)} {
    connect();
}

pool::~pool() {
    if (!link_) return;
    link_->retire();
    owner_.keep_until_drained(std::move(link_));
}

void pool::connect() {
    retry_.cancel();
    link_ = make_ref<connection>(loop_, member_.endpoint, settings_, static_cast<connection_owner&>(*this));
}

void pool::verify() { link_ ? link_->probe() : connect(); }

void pool::on_ready(connection&) {
    failure_.reset();
    failures_ = 0;
    owner_.on_pool_changed(*this, std::exchange(up_, true));
}

void pool::on_closed(connection&, const error& cause) {
    link_.reset();
    // Another try that finds nobody there is no news, but one that is turned away for a new reason is.
    const bool is_news =
        !failure_ || (failure_->code() != cause.code() && cause.code() != errc::connect_failed);
    failure_ = cause;
    loop_.schedule(retry_, owner_.reconnection_delay(++failures_));
    const bool was_up = std::exchange(up_, false);
    if (is_news) owner_.on_pool_changed(*this, was_up);
}

void pool::on_worn_out(connection&) {
    owner_.keep_until_drained(std::move(link_));
    connect();
}

}  // namespace cql::detail
