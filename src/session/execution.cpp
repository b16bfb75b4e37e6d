#include "session/execution.hpp"

#include <fmt/core.h>

#include "protocol/requests.hpp"
#include "session/schema_wait.hpp"
#include "session/session_core.hpp"
#include "session/settings.hpp"

namespace cql::detail {
namespace {

using kind = statement_traits::kind;

/// How often one node is told a statement that it keeps forgetting, before that counts as its failure.
constexpr std::size_t max_preparations = 3;

}  // namespace

execution::execution(worker& owner, statement&& query) noexcept
    : future_state{&owner.loop()},
      request{owner, query.options().timeout.value_or(owner.core().values().timeout)},
      query_{std::move(query)} {
    consistency_ = query_.options().consistency.value_or(owner.core().values().consistency);
}

future<result> execution::start(worker& owner, statement&& query) {
    auto* const self = new execution{owner, std::move(query)};
    future<result> outcome = future_access::adopt<result>(self);
    try {
        self->admit();
    } catch (...) {
        self->fail(error::from_current_exception().with_outcome(outcome::not_executed));
        return outcome;
    }
    const statement& held = self->query_;
    self->submit(sizeof *self + held.values_.size() +
                 (held.text_ ? held.text_->text.size() + held.text_->values_size : 0) +
                 (held.paging_state_ ? held.paging_state_->size() : 0));
    return outcome;
}

/// All that can be done on the caller's thread.
void execution::admit() {
    session_core& core = worker_.core();
    if (query_.bind_error_) [[unlikely]]
        throw *query_.bind_error_;
    if (const char* const problem = find_problem(query_.options())) [[unlikely]]
        throw error{errc::invalid_argument, problem};

    if (const prepared_statement* const bound = target()) [[likely]] {
        if (bound->session != core.statements().session_id()) [[unlikely]] {
            throw error{errc::invalid_argument,
                        "this statement was prepared by another session; prepare it on this one"};
        }
        learn(bound->traits);
        token_ = bound->token_of(core.partitioner(), query_.values_.view());
    } else if (!query_.text_) {
        throw error{errc::invalid_argument, "this statement is empty, because it was moved from"};
    } else if (const auto known = query_.text_->has_values ? core.find_prepared(text()) : nullptr) {
        bind_to(known);
    } else {
        learn(classify(text()));
        if (traits_.is == kind::use) throw use_is_refused();
        if (traits_.markers != 0 && !query_.text_->has_values) {
            throw error{
                errc::wrong_value_count,
                fmt::format("the statement has {} marker(s), but no values were given", traits_.markers)};
        }
    }
    if (traits_.is == kind::write) take_timestamp();
}

void execution::bind_to(const ref<const prepared_statement>& prepared) {
    query_.values_.truncate(0);
    query_.text_->encode(*prepared, query_.values_);
    query_.target_ = prepared;
    learn(prepared->traits);
    token_ = prepared->token_of(worker_.core().partitioner(), query_.values_.view());
}

void execution::learn(const statement_traits& traits) noexcept {
    traits_ = traits;
    idempotent_ = query_.options().idempotent.value_or(traits.is == kind::select) && !traits.conditional &&
                  !traits.counter;
}

/// Taken once, so that a retry cannot overwrite a later write. The clock is read anew for every write: a time
/// kept from earlier in the turn could be older than a write of another client that this one must follow.
void execution::take_timestamp() noexcept {
    if (const auto& chosen = query_.options().timestamp) {
        timestamp_ = chosen->time_since_epoch().count();
        return;
    }
    write_clock& clock = worker_.core().timestamps();
    const auto now = worker_.loop().wall_time();
    timestamp_ = token_ && !traits_.many_partitions ? clock.next(*token_, now) : clock.next(now);
}

bool execution::detour() noexcept {
    const prepared_statement* const bound = target();
    if (bound ? bound->is_checked(worker_.core().statements().epoch()) : !query_.text_->has_values)
        return false;
    worker_.preparing().join(text(), std::nullopt, *this);
    return true;
}

void execution::on_prepared(const ref<const prepared_statement>& fresh) noexcept {
    try {
        if (!target() || !target()->confirm(*fresh)) {
            if (!query_.text_) {
                throw error{
                    errc::statement_changed,
                    "the types of the statement's markers have changed since its values were bound, as when "
                    "a table is dropped and made anew; run the text again, or prepare it again"};
            }
            bind_to(fresh);
        }
    } catch (...) {
        return fail(error::from_current_exception().with_outcome(outcome::not_executed));
    }
    proceed();
}

routing_info execution::route() const noexcept {
    const bool names_keyspace = target() && !target()->keyspace.empty();
    return {.keyspace = names_keyspace ? target()->keyspace : worker_.core().values().keyspace,
            .token = token_,
            .consistency = consistency_,
            .conditional = traits_.conditional};
}

protocol::stream_id execution::write(connection& via) noexcept {
    const option_values& options = query_.options();
    const settings& defaults = worker_.core().values();
    const std::uint8_t flags = options.traced ? protocol::frame_flag::tracing : 0;
    protocol::query_parameters parameters{
        .consistency = consistency_,
        .serial_consistency = options.serial_consistency.value_or(defaults.serial_consistency),
        .page_size = traits_.is == kind::write ? 0 : options.page_size.value_or(defaults.page_size),
        .paging_state = query_.paging_state_ ? *query_.paging_state_ : bytes_view{},
        .timestamp = timestamp_};

    const prepared_statement* const bound = target();
    if (!bound) {
        return via.send(*this, protocol::opcode::query, flags, [&](byte_buffer& out) {
            protocol::write_query(out, via.version(), text(), parameters);
        });
    }
    const prepared_statement::revision& revision = *(sent_revision_ = &bound->current());
    expected_columns = revision.columns.get();
    parameters.value_count = static_cast<std::uint16_t>(bound->parameters.size());
    parameters.values = query_.values_.view();
    // Without a metadata id the server cannot tell that ours is stale.
    parameters.skip_metadata = via.version() >= protocol_version::v5 && traits_.is == kind::select &&
                               expected_columns && !revision.metadata_id.empty();
    return via.send(*this, protocol::opcode::execute, flags, [&](byte_buffer& out) {
        protocol::write_execute(out, via.version(), revision.id, revision.metadata_id, parameters);
    });
}

void execution::conclude_attempt(protocol::answer& answer, const connection& via) noexcept {
    if (auto* const done = std::get_if<protocol::executed>(&answer)) [[likely]]
        return on_result(*done, via);
    on_error(std::get<error>(answer), via.peer());
}

void execution::on_error(const error& cause, const endpoint& node) noexcept {
    if (cause.code() == errc::unprepared && target() && count_preparation() <= max_preparations) {
        aim_at(node);
        return worker_.preparing().join(text(), node, *this);
    }
    // A conditional write can find too few replicas to commit what it has already won the right to.
    const bool may_be_decided =
        traits_.conditional && cause.code() == errc::unavailable && !is_serial(cause.server()->consistency);
    retry_or_fail(may_be_decided ? cause.with_outcome(outcome::unknown) : cause, node);
}

void execution::on_result(protocol::executed& done, const connection& via) noexcept {
    withdraw();
    page& content = *done.page;
    content.info.coordinator = via.peer();
    content.info.attempts = static_cast<std::uint32_t>(failure_count() + 1);
    content.asked_for_page = query_.options().page_size || query_.paging_state_;

    // Only a SELECT's columns are worth remembering: those of a conditional write vary with its outcome.
    if (sent_revision_ && traits_.is == kind::select && content.columns &&
        (content.columns != expected_columns || !done.new_metadata_id.empty())) [[unlikely]] {
        target()->revise({sent_revision_->id, to_blob(done.new_metadata_id), content.columns});
    }
    if (!done.changed) [[likely]]
        return finish(result{std::move(done.page)});

    await_schema(worker_, via.peer(), *done.changed, due(),
                 [this, answer = std::move(done.page)](bool agreed) {
                     answer->info.schema_agreed = agreed;
                     finish(result{answer});
                 });
}

void execution::finish(expected<result> ending) noexcept {
    // The future may be kept for long, and the budget no longer counts these.
    query_.values_ = {};
    query_.text_.reset();
    return_budget();
    complete(std::move(ending));
}

}  // namespace cql::detail
