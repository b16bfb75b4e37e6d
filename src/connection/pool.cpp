#include "connection/pool.hpp"

#include <algorithm>

namespace cql::detail {
namespace {

constexpr io::duration pause_before_second_chance = std::chrono::minutes{5};
/// A busy node sheds connections at any port, so one that has worked gets some more rounds.
constexpr std::size_t max_failures_of_good_door = 3;

}  // namespace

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

bool pool::is_settled() const noexcept {
    return up_ && (!shards_ || std::ranges::all_of(links_, &connection::is_ready));
}

connection* pool::available_instead_of(std::optional<std::uint16_t> shard) noexcept {
    if (shard) want(*shard);
    for (std::size_t left = links_.size(); left > 0; --left) {
        connection& next = *links_[++turn_ % links_.size()];
        if (next.has_room()) return &next;
    }
    return nullptr;
}

void pool::want(std::uint16_t shard) noexcept {
    if (shards_ && shards_->want(shard, may_use_doors()) && !retry_.pending())
        loop_.schedule(retry_, io::duration::zero());
}

void pool::connect() {
    retry_.cancel();
    if (links_.empty()) shards_.reset();
    if (!shards_) {
        while (links_.size() < settings_.per_node) open(std::nullopt);
        return;
    }
    for (const auto& door : shards_->to_open(links_, may_use_doors())) open(door);
    for (const ref<connection>& spare : shards_->to_close(links_)) let_go(spare);
}

void pool::open(const std::optional<shard_door>& door) {
    destination target = destination::of(member());
    target.door = door;
    links_.push_back(make_ref<connection>(loop_, std::move(target), settings_,
                                          static_cast<connection_owner&>(*this), record_));
}

void pool::forget(const connection& link) noexcept {
    if (shards_) shards_->remove(link);
    std::erase(links_, &link);
}

void pool::let_go(const ref<connection>& link) {
    link->retire();
    owner_.keep_until_drained(link);
    forget(*link);
}

/// A node is announced before its port opens, so the delays start over.
void pool::connect_now() {
    failures_ = 0;
    connect();
}

void pool::probe() {
    for (const ref<connection>& link : links_) link->probe();
}

void pool::add_to_shards(connection& link) {
    const protocol::extensions& said = link.extensions();
    if (!said.shards) return shards_.reset();
    if (!shards_) shards_.emplace(*said.shards, settings_);
    const bool had_given_up = shards_->has_given_up();
    shards_->add(link);
    a_door_has_worked_ = a_door_has_worked_ || link.target().door;

    // With another count, it is the node that has changed.
    if (const auto& door = link.target().door;
        door && door->count == said.shards->count && door->shard != said.shard)
        avoid_doors("source ports are changed on the way");
    if (shards_->has_given_up() && !had_given_up) {
        loop_.log().warn("cannot reach every shard of {}; some requests will take an extra hop",
                         to_string(member().endpoint));
        loop_.schedule(second_chance_, pause_before_second_chance);
    }
    if (!retry_.pending()) connect();
}

void pool::avoid_doors(std::string_view why) {
    if (std::exchange(avoids_doors_, true)) return;
    loop_.log().warn("not using the shard-aware port of {} for a while: {}", to_string(member().endpoint),
                     why);
    loop_.schedule(second_chance_, pause_before_second_chance);
}

void pool::on_ready(connection& source) {
    failure_.reset();
    add_to_shards(source);
    if (std::ranges::all_of(links_, &connection::is_ready) && !retry_.pending()) failures_ = 0;
    owner_.on_pool_changed(*this, std::exchange(up_, true));
}

void pool::on_closed(connection& source, const error& cause) {
    const bool door_failed = source.target().door && !source.was_ready();
    forget(source);
    if (door_failed && ready() && (!a_door_has_worked_ || failures_ >= max_failures_of_good_door)) {
        avoid_doors(cause.redacted());
        return connect();
    }
    if (!retry_.pending()) loop_.schedule(retry_, owner_.reconnection_delay(++failures_));
    // What ended one connection has most likely ended the others.
    if (ready()) return probe();

    // It may come back with other shards and ports.
    for (const ref<connection>& link : std::vector{links_}) {
        if (link->target().door) let_go(link);
    }
    shards_.reset();
    avoids_doors_ = a_door_has_worked_ = false;

    // Another try that finds nobody there is no news, but one that is turned away for a new reason is.
    const bool is_news =
        !failure_ || (failure_->code() != cause.code() && cause.code() != errc::connect_failed);
    failure_ = cause;
    const bool was_up = std::exchange(up_, false);
    if (is_news) owner_.on_pool_changed(*this, was_up);
}

void pool::on_worn_out(connection& source) {
    owner_.keep_until_drained(&source);
    forget(source);
    connect();
}

}  // namespace cql::detail
