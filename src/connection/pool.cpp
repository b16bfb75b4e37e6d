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
    if (failure_) loop_.log().info("node {} is up", to_string(member_.endpoint));
    failure_.reset();
    failures_ = 0;
    owner_.on_pool_changed(*this, std::exchange(up_, true));
}

void pool::on_closed(connection&, const error& cause) {
    // One warning for an outage, unless its cause changes to one that waiting will not cure.
    if (!failure_ || (failure_->code() != cause.code() && cause.code() != errc::connect_failed)) {
        loop_.log().warn("node {} is down: {}", to_string(member_.endpoint), cause.redacted());
    }
    link_.reset();
    failure_ = cause;
    loop_.schedule(retry_, owner_.reconnection_delay(++failures_));
    owner_.on_pool_changed(*this, std::exchange(up_, false));
}

void pool::on_worn_out(connection&) {
    owner_.keep_until_drained(std::move(link_));
    connect();
}

}  // namespace cql::detail
