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
    return detail::execution::start(core_->choose_worker(), with_defaults(std::move(query)));
}

future<result> session::execute(batch writes) const {
    detail::option_values& options = detail::statement_access::options(writes);
    refuse_other_keyspace(*core_, options, detail::statement_access::body(writes).parts);
    if (defaults_) options.inherit(*defaults_);
    return detail::execution::start(core_->choose_worker(), std::move(writes));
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
