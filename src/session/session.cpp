#include <cql/session.hpp>

#include "session/execution.hpp"
#include "session/session_core.hpp"

namespace cql {
namespace {

/// A default keyspace yields to that of a prepared statement, but one set on the request must not be ignored.
void refuse_other_keyspace(const detail::session_core& core, const detail::option_values& own,
                           std::span<detail::statement_body> parts) {
    if (!own.rare || !own.rare->keyspace) [[likely]]
        return;
    for (detail::statement_body& part : parts) {
        if (!part.target || target_of(part)->prepared_in == core.keyspace_override(own)) continue;
        part.bind_error = std::make_shared<const error>(errc::invalid_argument,
                                                        "a prepared statement keeps its keyspace; prepare it "
                                                        "with session.with(cql::options{}.keyspace(name))");
    }
}

}  // namespace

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

session session::with(const options& defaults) const {
    detail::option_values values = defaults.values();
    if (defaults_) values.inherit(*defaults_);
    session view = *this;
    view.defaults_ = std::make_shared<const detail::option_values>(std::move(values));
    return view;
}

std::string session::keyspace() const {
    const std::string_view own = defaults_ ? core_->keyspace_override(*defaults_) : std::string_view{};
    return std::string{own.empty() ? core_->values().keyspace : own};
}

std::uint64_t session::schema_epoch() const noexcept { return core_->statements().epoch(); }

statement&& session::with_defaults(statement&& query) const {
    detail::option_values& options = detail::statement_access::options(query);
    refuse_other_keyspace(*core_, options, {&detail::statement_access::body(query), 1});
    if (defaults_) options.inherit(*defaults_);
    return std::move(query);
}

future<result> session::execute(statement&& query) const {
    detail::worker& owner = core_->choose_worker({&detail::statement_access::body(query), 1});
    return detail::execution::start(owner, with_defaults(std::move(query)));
}

detail::page_cursor session::pages_of(statement&& query) const {
    return {core_, with_defaults(std::move(query))};
}

future<result> session::execute(batch writes) const {
    detail::option_values& options = detail::statement_access::options(writes);
    refuse_other_keyspace(*core_, options, detail::statement_access::body(writes).parts);
    if (defaults_) options.inherit(*defaults_);
    detail::worker& owner = core_->choose_worker(detail::statement_access::body(writes).parts);
    return detail::execution::start(owner, std::move(writes));
}

future<prepared> session::prepare(std::string_view text) const {
    return detail::start_prepare(core_->choose_worker(), text,
                                 defaults_ ? *defaults_ : detail::option_values{});
}

detail::ref<const detail::bind_target> session::find_prepared(std::string_view text) const {
    return core_->find_prepared(
        {text, defaults_ ? core_->keyspace_override(*defaults_) : std::string_view{}});
}

future<trace> session::fetch_trace(const execution_info& info) const {
    detail::worker& home = core_->choose_worker();
    if (info.trace_id) return detail::fetch_trace(core_, home, *info.trace_id);
    return detail::ready_future<trace>(
        &home.loop(), error{errc::not_traced, "this request has no trace; send it with traced()"});
}

statement_info session::inspect(statement& query) const {
    const detail::option_values& own = detail::statement_access::options(query);
    detail::option_values options = own;
    if (defaults_) options.inherit(*defaults_);
    detail::statement_body& body = detail::statement_access::body(query);
    const detail::statement_traits traits = admit(body, *core_, core_->keyspace_override(options));

    using kind = detail::statement_traits::kind;
    const bool is_write = traits.is == kind::write;
    const bool may_count = traits.counter || (is_write && !body.target && body.text->has_values);
    const bool is_plain = !traits.conditional && !may_count;
    statement_info info{
        .is_write = is_write,
        .is_conditional = traits.conditional,
        .is_idempotent = !may_count && traits.is_idempotent(options.idempotent, core_->values().idempotent),
        .has_timestamp = options.timestamp.has_value(),
        .fits_batch = is_write && is_plain && !traits.many_partitions && !own.timestamp &&
                      !(own.rare && own.rare->keyspace),
        .size = part_size(body)};
    if (body.target && !traits.many_partitions)
        info.partition = target_of(body)->token_of(core_->partitioner(), body.values.view());
    return info;
}

std::chrono::system_clock::time_point session::next_timestamp(
    const std::optional<token>& partition) const noexcept {
    const auto wall_time = core_->clock().wall_time();
    detail::write_clock& clock = core_->timestamps();
    return partition ? clock.next(*partition, wall_time) : clock.next(wall_time);
}

std::chrono::steady_clock::time_point session::now() const noexcept { return core_->clock().now(); }

future<void> session::after(std::chrono::nanoseconds delay) const {
    detail::worker& home = core_->choose_worker();
    const auto alarm = std::make_shared<std::optional<detail::promise<void>>>();
    const auto on_cancel = [pending = std::weak_ptr{alarm}] {
        if (const auto waiting = pending.lock()) (*waiting)->set(detail::was_cancelled());
    };
    future<void> rung = alarm->emplace(&home.loop(), on_cancel).get_future();
    const auto ring = [&home, alarm] {
        (*alarm)->set(home.is_stopped() ? expected<void>{detail::session_closed()} : expected<void>{});
    };
    const auto wind = [&home, ring, delay] {
        home.is_stopped() ? ring() : home.later(std::max(delay, std::chrono::nanoseconds::zero()), ring);
    };
    if (!home.loop().post(wind)) (*alarm)->set(core_->closed_error());
    return rung;
}

detail::ref<detail::executor> detail::loop_of(const session& db) { return &db.core_->choose_worker().loop(); }

metadata session::metadata() const { return core_->metadata(); }

subscription session::on_event(std::function<void(const event&)> handler) const {
    return core_->is_forked() ? subscription{} : core_->listeners().add(std::move(handler));
}

metrics session::metrics() const { return core_->metrics(); }

bool session::is_ready() const noexcept { return core_->takes_requests() && core_->readiness().is_ready(); }

future<void> session::ready() const {
    detail::executor& home = core_->choose_worker().loop();
    return core_->takes_requests() ? core_->readiness().wait(home)
                                   : detail::ready_future<void>(&home, core_->closed_error());
}

future<void> session::capacity() const {
    detail::executor& home = core_->choose_worker().loop();
    return core_->takes_requests() ? core_->memory().wait_for_room(home)
                                   : detail::ready_future<void>(&home, core_->closed_error());
}

future<void> session::close(std::chrono::nanoseconds grace) const { return core_->close(grace); }

}  // namespace cql
