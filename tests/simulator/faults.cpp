#include "simulator/faults.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace simulator {

namespace testing = cql::testing;

struct faults::kind {
    std::string_view name;
    std::function<void(faults&)> make;
};

const std::vector<faults::kind>& faults::kinds() {
    static const std::vector<kind> all{
        {"partition", &faults::partition},
        {"restart", &faults::restart},
        {"all nodes move", &faults::restart_all_elsewhere},
        {"address change", &faults::change_address},
        {"join", &faults::join},
        {"leave", &faults::leave},
        {"replacement", &faults::replace},
        {"lost events", &faults::lose_events},
        {"false event", &faults::send_false_event},
        {"schema change", &faults::change_schema},
        {"tablet change", &faults::change_tablets},
        {"shard count change", &faults::reshard},
        {"forgotten statements",
         [](faults& self) { self.stage_.cluster.forget_prepared(self.victim().number); }},
        {"late answer", [](faults& self) { self.add_rule(testing::delay{self.stage_.chance.any_while()}); }},
        {"lost answer", [](faults& self) { self.add_rule(testing::drop_reply{}); }},
        {"dropped connection",
         [](faults& self) { self.add_rule(testing::close_connection{self.stage_.chance.one_in(2)}); }},
        {"silent connection", [](faults& self) { self.add_rule(testing::go_silent{}); }},
        {"stalled connection",
         [](faults& self) {
             self.add_rule(testing::stop_reading{});
             self.end_later([&self] { self.stage_.cluster.release_held(); });
         }},
        {"server error", &faults::refuse},
        {"damaged answer", &faults::corrupt},
        {"cancellation", [](faults& self) { self.reaches_requests_ = self.load_.cancel_some(); }},
        {"close", &faults::close},
    };
    return all;
}

std::vector<std::string_view> faults::names() {
    std::vector<std::string_view> all(kinds().size());
    std::ranges::transform(kinds(), all.begin(), &kind::name);
    return all;
}

void faults::make_one() {
    const kind& chosen = kinds()[stage_.chance.below(kinds().size())];
    if (!applies(chosen)) return make_one();
    making_ = chosen.name;
    reaches_requests_ = load_.in_flight() != 0;
    chosen.make(*this);
    stage_.update_host_name();
    fault_count& count = stage_.results.faults[std::string{making_}];
    ++count.made;
    if (reaches_requests_) ++count.hit_requests;
}

void faults::advance(nanoseconds time) {
    const auto until = stage_.cluster.now() + time;
    while (!endings_.empty() && endings_.begin()->first <= until) {
        const auto next = endings_.extract(endings_.begin());
        stage_.cluster.advance(std::max<nanoseconds>(next.key() - stage_.cluster.now(), 0s));
        next.mapped()();
    }
    stage_.cluster.advance(std::max<nanoseconds>(until - stage_.cluster.now(), 0s));
}

void faults::end_all() {
    for (const auto& [name, number] : rules_) {
        if (stage_.cluster.fault_hits(number) != 0) ++stage_.results.faults[std::string{name}].hit_requests;
    }
    stage_.cluster.clear_faults();
    if (!endings_.empty()) advance(endings_.rbegin()->first - stage_.cluster.now());
    stage_.cluster.release_held();
}

stage::member& faults::any_member() { return stage_.members[stage_.chance.below(stage_.members.size())]; }

stage::member& faults::victim() { return aimed_at(any_member()); }

stage::member& faults::aimed_at(stage::member& node) {
    const cql::endpoint address = stage_.cluster.endpoint(node.number);
    reaches_requests_ = std::ranges::any_of(stage_.db->metrics().nodes, [&](const cql::node_metrics& each) {
        return each.node.endpoint == address && each.in_flight != 0;
    });
    return node;
}

void faults::end_later(std::function<void()> undo) {
    endings_.emplace(stage_.cluster.now() + stage_.chance.any_while(), std::move(undo));
}

void faults::end_later(std::size_t node, std::function<void()> undo) {
    end_later([this, node, undo = std::move(undo)] {
        if (std::ranges::count(stage_.members, node, &stage::member::number) != 0) undo();
    });
}

/// A partition is of an address, so it has to end before a node gives that up.
void faults::heal(std::size_t node) { stage_.cluster.partition(node, false); }

void faults::add_rule(testing::fault_action action) {
    using testing::request_kind;
    dice& chance = stage_.chance;
    testing::fault_match when{.kind = request_kind::execute, .times = chance.one_of({1, 1, 3, 20})};
    if (chance.one_in(3)) {
        when.kind = chance.one_of({request_kind::batch, request_kind::prepare, request_kind::query,
                                   request_kind::startup, request_kind::options});
    }
    if (chance.one_in(2)) when.node = any_member().number;
    rules_.emplace_back(making_, stage_.cluster.add_fault({when, std::move(action)}));
    reaches_requests_ = false;
}

void faults::partition() {
    const std::size_t node = victim().number;
    stage_.cluster.partition(node);
    end_later(node, [this, node] { heal(node); });
}

void faults::restart() {
    const std::size_t node = victim().number;
    stage_.cluster.stop(node);
    end_later(node, [this, node] { stage_.cluster.start(node); });
}

void faults::restart_all_elsewhere() {
    for (const stage::member& each : stage_.members) {
        heal(each.number);
        stage_.cluster.stop(each.number);
    }
    end_later([this] {
        for (const stage::member& each : stage_.members) {
            heal(each.number);
            stage_.cluster.change_address(each.number);
        }
        stage_.update_host_name();
    });
}

void faults::change_address() {
    const std::size_t node = victim().number;
    heal(node);
    stage_.cluster.change_address(node);
}

void faults::join() {
    const testing::node_options like = any_member().options;
    stage_.members.push_back({stage_.cluster.join(like), like});
}

/// The first stays, so that the local datacenter and rack always exist.
void faults::leave() {
    if (stage_.members.size() == 1) join();
    const auto leaving = stage_.members.begin() +
                         static_cast<std::ptrdiff_t>(stage_.chance.between(1, stage_.members.size() - 1));
    heal(aimed_at(*leaving).number);
    stage_.cluster.leave(leaving->number);
    stage_.members.erase(leaving);
}

void faults::replace() {
    std::size_t& node = victim().number;
    heal(node);
    node = stage_.cluster.replace(node, stage_.chance.one_in(2));
}

void faults::lose_events() {
    stage_.cluster.withhold_events();
    end_later([this] { stage_.cluster.withhold_events(false); });
    std::invoke(stage_.chance.one_of({&faults::join, &faults::leave, &faults::replace, &faults::restart,
                                      &faults::change_address, &faults::change_schema}),
                this);
}

void faults::send_false_event() {
    using testing::node_event;
    using verb = cql::schema_change::verb;
    if (stage_.chance.one_in(4)) {
        const verb lie = stage_.chance.one_of({verb::dropped, verb::created, verb::updated});
        return stage_.cluster.send_event({lie, cql::schema_change::object::table, "ks", "fixed"});
    }
    const node_event lie =
        stage_.chance.one_of({node_event::down, node_event::up, node_event::removed, node_event::added});
    const cql::endpoint about = stage_.cluster.endpoint(any_member().number);
    stage_.cluster.send_event(
        lie, stage_.chance.one_in(4) ? cql::endpoint{*cql::inet::parse("127.9.9.9"), about.port} : about);
}

/// A column that sorts between those that a `SELECT *` has, added by another client.
void faults::change_schema() {
    const std::size_t name = stage_.chance.below(1'000'000'000);
    const std::string change = stage_.chance.one_in(2)
                                   ? fmt::format("ALTER TABLE fixed ADD p{} text", name)
                                   : fmt::format("CREATE TABLE t{} (k int PRIMARY KEY)", name);
    stage_.another_session().execute(change).then([](const cql::expected<cql::result>&) {});
}

void faults::change_tablets() {
    const std::string table = stage_.chance.one_of({"fixed", "fixed", "marks", "counts", "latest"});
    if (stage_.chance.one_in(2)) stage_.cluster.split_tablets("ks", table);
    if (stage_.chance.one_in(3)) stage_.cluster.merge_tablets("ks", table);
    stage_.cluster.move_tablets("ks", table);
}

void faults::reshard() {
    stage::member& node = victim();
    node.options.shards = stage_.chance.between(1, 4);
    stage_.cluster.reshard(node.number, *node.options.shards);
}

bool faults::applies(const kind& fault) const {
    if (fault.name == "tablet change") return stage_.has_tablets;
    return fault.name != "shard count change" || *stage_.members.front().options.shards != 0;
}

void faults::refuse() {
    using cql::errc;
    const errc code =
        stage_.chance.one_of({errc::server_error, errc::server_overloaded, errc::bootstrapping,
                              errc::unavailable, errc::read_timeout, errc::write_timeout, errc::unprepared});
    const auto received = static_cast<std::int32_t>(stage_.chance.between(1, 2));
    add_rule(testing::reply_error{
        {.code = static_cast<std::int32_t>(code) - static_cast<std::int32_t>(errc::server_error),
         .consistency = stage_.config.values().consistency,
         .required = 2,
         .alive = 1,
         .received = received,
         .write_type = stage_.chance.one_of({"SIMPLE", "BATCH_LOG"})}});
}

/// Only v5 has checksums. Before it, a flipped bit may be just another value.
void faults::corrupt() {
    if (stage_.has_checksums) {
        const testing::fault rule{{.kind = testing::request_kind::execute, .times = 1},
                                  testing::corrupt_reply{stage_.chance.below(1000)}};
        rules_.emplace_back(making_, stage_.cluster.add_fault(rule));
        reaches_requests_ = false;
    } else {
        add_rule(testing::reply_raw{.opcode = 0x08});
    }
}

void faults::close() {
    const nanoseconds grace = stage_.chance.one_of({0ns, stage_.chance.any_while(), nanoseconds::max()});
    stage_.replace_session(stage_.chance.one_in(4) ? std::nullopt : std::optional{grace});
}

}  // namespace simulator
