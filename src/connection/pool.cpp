#include "connection/pool.hpp"

#include <algorithm>

namespace cql::detail {

pool::pool(io::reactor& loop, ref<node_record> record, connection_settings settings, pool_owner& owner)
    : loop_{loop}, owner_{owner}, record_{std::move(record)}, settings_{std::move(settings)} {
    connect();
}

pool::~pool() {
    for (ref<connection>& link : links_) {
        link->retire();
        owner_.keep_until_drained(std::move(link));
    }
}

connection* pool::ready() const noexcept {
    const auto found = std::ranges::find_if(links_, &connection::is_ready);
    return found == links_.end() ? nullptr : found->get();
}

void pool::connect() {
    retry_.cancel();
    while (links_.size() < settings_.per_node) {
        links_.push_back(make_ref<connection>(loop_, destination::of(member()), settings_,
                                              static_cast<connection_owner&>(*this), record_));
    }
}

/// A node is announced before its port opens, so the delays start over.
void pool::connect_now() {
    failures_ = 0;
    connect();
}

void pool::probe() {
    for (const ref<connection>& link : links_) link->probe();
}

void pool::on_ready(connection&) {
    failure_.reset();
    if (std::ranges::all_of(links_, &connection::is_ready) && links_.size() == settings_.per_node)
        failures_ = 0;
    owner_.on_pool_changed(*this, std::exchange(up_, true));
}

void pool::on_closed(connection& source, const error& cause) {
    std::erase(links_, &source);
    if (!retry_.pending()) loop_.schedule(retry_, owner_.reconnection_delay(++failures_));
    // What ended one connection has most likely ended the others.
    if (ready()) return probe();

    // Another try that finds nobody there is no news, but one that is turned away for a new reason is.
    const bool is_news =
        !failure_ || (failure_->code() != cause.code() && cause.code() != errc::connect_failed);
    failure_ = cause;
    const bool was_up = std::exchange(up_, false);
    if (is_news) owner_.on_pool_changed(*this, was_up);
}

void pool::on_worn_out(connection& source) {
    owner_.keep_until_drained(&source);
    std::erase(links_, &source);
    connect();
}

}  // namespace cql::detail
