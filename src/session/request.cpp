// A request's way out: to a node that has room.
#include "session/request.hpp"

#include <algorithm>

#include "session/worker.hpp"

namespace cql::detail {

void request::proceed() noexcept {
    if (try_to_send() || is_in_flight()) return;
    keep_deadline();
    set_queued(true);
    worker_.wait_for_room(*this);
}

void request::set_queued(bool queued) noexcept {
    if (std::exchange(queued_, queued) != queued)
        queued ? ++worker_.counts().queued : --worker_.counts().queued;
}

bool request::try_to_send() noexcept {
    const bool was_queued = queued_;
    set_queued(false);
    if (detour()) [[unlikely]]
        return true;
    connection* link = nullptr;
    std::optional<io::duration> patience;
    const auto choose = [&] {
        link = choose_connection();
        if (link && may_speculate_) patience = speculation_delay();
    };
    if (!succeeds(choose)) return true;
    if (link) [[likely]] {
        send(*link, patience);
    } else {
        set_queued(was_queued);
    }
    return link != nullptr;
}

std::optional<io::duration> request::speculation_delay() {
    const std::size_t so_far =
        history_ ? history_->speculations + (history_->next == purpose::speculation ? 1 : 0) : 0;
    return worker_.routes().policies().speculation->delay(so_far, worker_.routes());
}

void request::send(connection& link, std::optional<io::duration> patience) noexcept {
    io::reactor& loop = worker_.loop();
    node_record& target = link.record();
    attempt& next = history_ ? further_attempt(target) : first_;
    next.link = &link;
    next.sent_at = loop.recent_time();
    next.consistency = consistency_;
    next.stream = write(next);
    ++in_flight_;
    target.count_attempt();
    loop.traffic().on_send();

    const io::instant alarm = patience ? std::min(io::after(next.sent_at, *patience), expiry()) : expiry();
    if (!pending() || due() != alarm) loop.schedule(*this, alarm);
}

request::attempt& request::further_attempt(node_record& target) {
    const purpose why = std::exchange(history_->next, purpose::ordinary);
    if (why == purpose::speculation) {
        worker_.retries().spend();
        ++history_->speculations;
        ++target.speculations;
        ++worker_.counts().speculations;
    }
    auto& more = history_->more_attempts;
    const auto idle = std::ranges::find(more, nullptr, &attempt::link);
    attempt& next = !first_.link ? first_ : idle != more.end() ? *idle : more.emplace_front(*this);
    next.sent_as = why;
    return next;
}

/// Null if the request has to wait. Throws if there is nothing to wait for.
connection* request::choose_connection() {
    router& routes = worker_.routes();
    if (!routes.is_open()) [[unlikely]] {
        worker_.check_can_wait();
        return nullptr;
    }
    // Whatever the plan, it would wait.
    if (worker_.is_saturated() && !history_ && !is_pinned()) return nullptr;
    routing_info where = route();
    routes.locate(where);

    if (!history_ && !is_pinned()) [[likely]] {
        if (connection* const first = routes.first_choice(where); first && !lack_of(*first)) [[likely]]
            return first;
    } else if (history_ && history_->target && history_->next != purpose::speculation) {
        pool* const target = routes.pool_of(*history_->target);
        if (target && target->ready() && !lack_of(*target->ready()) && !is_asking(*target))
            return routes.available(*target, where);
    }
    return follow_plan(where);
}

bool request::is_asking(const pool& candidate) noexcept {
    bool found = false;
    each_in_flight([&](const attempt& each) { found = found || &each.link->record() == candidate.record(); });
    return found;
}

const std::vector<pool*>& request::make_plan(const routing_info& where) {
    return is_pinned() ? worker_.routes().plan(*rare_->host_id) : worker_.routes().plan(where);
}

void request::fail_unsent() noexcept {
    bool all_are_down = false;
    const auto look = [&] {
        routing_info where = route();
        worker_.routes().locate(where);
        all_are_down = std::ranges::none_of(make_plan(where), &pool::is_up);
    };
    if (!worker_.routes().is_open() || succeeds(look)) fail(worker_.explain_wait(timeout_, all_are_down));
}

connection* request::follow_plan(const routing_info& where) {
    const router& routes = worker_.routes();
    const std::vector<pool*>& plan = make_plan(where);
    bool some_are_busy = false;
    bool local_is_busy = false;
    bool some_refused = false;
    const char* lack = nullptr;
    for (pool* const candidate : plan) {
        if (local_is_busy && routes.is_remote(*candidate)) continue;
        if (history_ && std::ranges::contains(history_->refused_by, candidate->record()->host_id)) {
            some_refused = true;
        } else if (candidate->ready() && lack_of(*candidate->ready())) {
            lack = lack_of(*candidate->ready());
        } else if (connection* const link = routes.available(*candidate, where);
                   link && !is_asking(*candidate)) {
            return link;
        } else if (candidate->is_up()) {
            some_are_busy = true;
            local_is_busy = local_is_busy || !routes.is_remote(*candidate);
        }
    }
    if (is_in_flight() || some_are_busy || (!plan.empty() && !some_refused && !lack)) return nullptr;
    if (history_ && !history_->failures.empty()) throw history_->failures.back().error;
    if (lack) throw error{errc::unsupported_protocol, lack};
    throw error{errc::no_node_available,
                is_pinned() ? "the session does not connect to the node given to route_to"
                            : "the load-balancing policy offers no node that the session connects to"};
}

}  // namespace cql::detail
