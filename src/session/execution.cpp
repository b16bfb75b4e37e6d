// An execution's way out: from the caller's statement to bytes on a connection.
#include "session/execution.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "protocol/notation.hpp"
#include "session/option_checks.hpp"
#include "session/session_core.hpp"

namespace cql::detail {
namespace {

using kind = statement_traits::kind;

/// What a statement adds to a BATCH besides its text or values: its kind, its id and a count.
constexpr std::size_t batch_entry_size = 21;

std::size_t rare_size(const rare_option_values& options) noexcept {
    return footprint(options.paging_state) + footprint(options.custom_payload);
}

}  // namespace

execution::execution(worker& owner, option_values&& options) noexcept
    : future_state{&owner.loop()},
      request{owner, options.timeout.value_or(owner.core().values().timeout)},
      options_{std::move(options)} {
    rare_ = options_.rare.get();
    consistency_ = options_.consistency.value_or(owner.core().values().consistency);
}

future<result> execution::start(worker& owner, statement&& query) {
    auto* const self = new execution{owner, std::move(statement_access::options(query))};
    self->single_ = std::move(statement_access::body(query));
    return self->begin();
}

future<result> execution::start(worker& owner, batch&& writes) {
    auto body = std::make_unique<batch_body>(std::move(statement_access::body(writes)));
    auto* const self = new execution{owner, std::move(statement_access::options(writes))};
    self->batch_ = std::move(body);
    return self->begin();
}

/// All that can be done on the caller's thread.
future<result> execution::begin() noexcept {
    future<result> outcome = future_access::adopt<result>(this);
    if (worker_.core().values().observer) [[unlikely]]
        start_watcher();
    const auto check = [this] {
        if (const char* const problem = find_problem(options_)) [[unlikely]]
            throw error{errc::invalid_argument, problem};
        examine();
    };
    if (!succeeds(check)) return outcome;
    if (traits_.is == kind::write) take_timestamp();
    submit(own_size(), content_size());
    return outcome;
}

std::size_t execution::own_size() const noexcept {
    return sizeof *this + (batch_ ? batch_->parts.capacity() * sizeof(statement_body) : 0);
}

std::size_t execution::content_size() const noexcept {
    std::size_t size =
        (rare_ ? rare_size(*rare_) : 0) + (batch_ ? batch_->parts.size() * batch_entry_size : 0);
    for (const statement_body& part : parts()) size += part_size(part);
    return size;
}

std::string_view execution::keyspace() const noexcept { return worker_.core().keyspace_override(options_); }

/// Works out what it is and where it belongs.
void execution::examine() {
    session_core& core = worker_.core();
    bool harmless = core.values().idempotent;
    if (batch_) {
        examine_batch();
        harmless = harmless || batch_->all_idempotent;
    } else {
        traits_ = admit(single_, core, keyspace());
        routed_by_ = target_of(single_);
        if (routed_by_) token_ = routed_by_->token_of(core.partitioner(), single_.values.view());
    }
    idempotent_ =
        traits_.is_idempotent(options_.idempotent, harmless) && !(batch_ && batch_->some_not_idempotent);
    // Two nodes that make the same schema change at once give it two identities.
    may_speculate_ = idempotent_ && (traits_.is == kind::select || traits_.is == kind::write);
}

void execution::examine_batch() {
    if (batch_->parts.size() > UINT16_MAX) {
        throw error{errc::request_too_large,
                    fmt::format("this batch has {} statements, and the protocol allows 65,535; split it",
                                batch_->parts.size())};
    }
    session_core& core = worker_.core();
    traits_ = {.is = kind::write, .counter = batch_->type == batch_type::counter};
    token_.reset();
    routed_by_ = nullptr;
    for (statement_body& part : batch_->parts) {
        const statement_traits own = admit(part, core, keyspace());
        traits_.conditional = traits_.conditional || own.conditional;
        traits_.counter = traits_.counter || own.counter;
        if (token_ && traits_.many_partitions) continue;

        const prepared_statement* const bound = target_of(part);
        const std::optional<token> position =
            bound ? bound->token_of(core.partitioner(), part.values.view()) : std::nullopt;
        if (!token_ && position) std::tie(token_, routed_by_) = std::pair{position, bound};
        traits_.many_partitions =
            traits_.many_partitions || own.many_partitions || !position || position != token_;
    }
}

/// Taken once, so that a retry cannot overwrite a later write. The clock is read anew for every write: a time
/// kept from earlier in the turn could be older than a write of another client that this one must follow.
void execution::take_timestamp() noexcept {
    if (options_.timestamp) return;
    write_clock& clock = worker_.core().timestamps();
    const auto now = worker_.loop().wall_time();
    options_.timestamp = token_ && !traits_.many_partitions ? clock.next(*token_, now) : clock.next(now);
}

bool execution::detour() noexcept {
    if (cancel_requested()) [[unlikely]] {
        fail(was_cancelled());
        return true;
    }
    if (!forgotten_.empty()) [[unlikely]] {
        const ref<const prepared_statement> next = std::move(forgotten_.front());
        forgotten_.pop_front();
        worker_.preparing().join(next->key(), aim(), *this);
        return true;
    }
    // A steady flow of schema changes must not keep it preparing for ever.
    const std::uint64_t epoch =
        preparing_for_ != 0 ? std::exchange(preparing_for_, 0) : worker_.core().statements().epoch();
    for (const statement_body& part : parts()) {
        if (!needs_preparing(part, epoch)) [[likely]]
            continue;
        preparing_for_ = epoch;
        worker_.preparing().join(preparation_key(part, keyspace()), std::nullopt, *this);
        return true;
    }
    return newly_prepared_ && !succeeds([this] { reexamine(); });
}

/// More is known of text once it is prepared, such as the true size of its values.
void execution::reexamine() {
    newly_prepared_ = false;
    examine();
    recharge(own_size(), content_size());
}

void execution::on_prepared(const ref<const prepared_statement>& fresh) noexcept {
    newly_prepared_ = true;
    routed_by_ = nullptr;
    if (is_in_flight()) replaced_.push_front(single_.target);
    const auto adopt_where_it_fits = [&] {
        for (statement_body& part : parts()) {
            const bool is_plain_text = !part.target && !part.text->has_values;
            if (!is_plain_text && preparation_key(part, keyspace()) == fresh->key()) adopt(part, fresh);
        }
    };
    if (succeeds(adopt_where_it_fits)) proceed();
}

const char* execution::unmet_need(protocol_version version) const noexcept {
    if (!rare_ && version > protocol_version::v3) [[likely]]
        return nullptr;
    const auto is_text = [](const statement_body& part) { return !part.target; };
    if (!keyspace().empty() && std::ranges::any_of(parts(), is_text)) return keyspace_needs_v5;
    if (rare_ && rare_->now) return "now_in_seconds needs protocol v5";
    if (version > protocol_version::v3) return nullptr;
    if (rare_ && rare_->custom_payload) return "a custom payload needs protocol v4";
    // It would be taken for null, and delete the value.
    return std::ranges::any_of(parts(), has_unset_value)
               ? "cql::unset needs protocol v4; leave the column out of the statement, or have a mapper "
                 "write_nulls"
               : nullptr;
}

routing_info execution::route() const noexcept {
    std::string_view name = routed_by_ ? routed_by_->keyspace : keyspace();
    if (name.empty()) name = worker_.core().values().keyspace;
    return {.keyspace = name,
            .table = routed_by_ ? routed_by_->table : std::string_view{},
            .token = rare_ && rare_->token ? rare_->token : token_,
            .consistency = consistency_,
            .serial_consistency =
                options_.serial_consistency.value_or(worker_.core().values().serial_consistency),
            .conditional = traits_.conditional || is_serial(consistency_)};
}

protocol::stream_id execution::write(attempt& next) noexcept {
    connection& link = *next.link;
    const settings& defaults = worker_.core().values();
    if (defaults.trace_fraction > 0 && !options_.traced) [[unlikely]]
        options_.traced = sampled_ = worker_.tracing().should_sample();

    std::uint8_t flags = options_.traced.value_or(false) ? protocol::frame_flag::tracing : 0;
    protocol::query_parameters parameters{
        .consistency = consistency_,
        .serial_consistency = options_.serial_consistency.value_or(defaults.serial_consistency),
        .page_size = traits_.is == kind::write ? 0 : options_.page_size.value_or(defaults.page_size)};
    if (traits_.is == kind::write) parameters.timestamp = options_.timestamp->time_since_epoch().count();
    if (rare_) [[unlikely]] {
        if (rare_->custom_payload) flags |= protocol::frame_flag::custom_payload;
        if (rare_->paging_state && !batch_) parameters.paging_state = *rare_->paging_state;
        if (rare_->now)
            parameters.now_in_seconds = static_cast<std::uint32_t>(rare_->now->time_since_epoch().count());
        if (!single_.target && link.version() >= protocol_version::v5) parameters.keyspace = keyspace();
    }

    using protocol::opcode;
    if (link.is_large(single_.values.size())) [[unlikely]] {
        byte_buffer around;
        write_payload(around);
        const std::size_t gap = write_execute(around, next, parameters);
        return link.send_large(next, opcode::execute, flags, around.view(), gap, single_.values);
    }
    parameters.values = single_.values.view();
    const opcode verb = batch_ ? opcode::batch : single_.target ? opcode::execute : opcode::query;
    return link.send(next, verb, flags, [&](byte_buffer& out) {
        write_payload(out);
        if (batch_) return write_batch(out, link.version(), parameters);
        if (!single_.target)
            return protocol::write_query(out, link.version(), single_.text->text, parameters);
        write_execute(out, next, parameters);
    });
}

void execution::write_payload(byte_buffer& out) const noexcept {
    if (rare_ && rare_->custom_payload) [[unlikely]]
        protocol::write_bytes_map(out, *rare_->custom_payload);
}

/// Returns where in `out` the values start.
std::size_t execution::write_execute(byte_buffer& out, attempt& next,
                                     protocol::query_parameters& parameters) noexcept {
    const protocol_version version = next.link->version();
    const prepared_statement* const bound = target_of(single_);

    const prepared_statement::revision& revision = *(next.revision = &bound->current());
    next.expected_columns = revision.columns.get();
    parameters.value_count = static_cast<std::uint16_t>(bound->parameters.size());
    // Without a metadata id the server cannot tell that ours is stale.
    const bool has_ids = next.link->has_metadata_ids();
    parameters.skip_metadata =
        has_ids && traits_.is == kind::select && next.expected_columns && !revision.metadata_id.empty();
    return protocol::write_execute(out, version, revision.id,
                                   has_ids ? std::optional<bytes_view>{revision.metadata_id} : std::nullopt,
                                   parameters);
}

void execution::write_batch(byte_buffer& out, protocol_version version,
                            const protocol::query_parameters& parameters) const noexcept {
    protocol::write_batch_start(out, std::to_underlying(batch_->type),
                                static_cast<std::uint16_t>(batch_->parts.size()));
    for (const statement_body& part : batch_->parts) {
        if (const prepared_statement* const bound = target_of(part)) {
            protocol::write_batch_prepared(out, bound->current().id,
                                           static_cast<std::uint16_t>(bound->parameters.size()),
                                           part.values.view());
        } else {
            protocol::write_batch_text(out, part.text->text);
        }
    }
    protocol::write_parameters(out, version, parameters);
}

}  // namespace cql::detail
