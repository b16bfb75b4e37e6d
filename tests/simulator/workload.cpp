#include "simulator/workload.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace simulator {
namespace {

constexpr int hot_keys = 3;
/// Added to a batch's key, for its second partition.
constexpr int second_partition = 1'000'000;
constexpr std::string_view append_text = "UPDATE marks SET marks = marks + ? WHERE k = ?";

/// What faults explain. Any other error is the driver's own doing.
bool is_explained(const cql::error& failure, bool calm) {
    using cql::errc;
    // The budget may be small, and a datacenter may have fewer nodes than replicas.
    if (calm) return failure.code() == errc::overloaded || failure.code() == errc::unavailable;
    constexpr std::array codes{
        errc::cancelled,         errc::closed,       errc::connection_lost,   errc::malformed_message,
        errc::no_node_available, errc::overloaded,   errc::timeout,           errc::bootstrapping,
        errc::read_timeout,      errc::server_error, errc::server_overloaded, errc::unavailable,
        errc::unprepared,        errc::write_timeout};
    return std::ranges::any_of(codes, [&](errc code) { return failure.code() == code; });
}

template <class Value>
std::map<int, Value> read_table(const cql::session& db, std::string_view text) {
    std::map<int, Value> rows;
    for (auto& [key, value] :
         db.query<std::tuple<int, Value>>(cql::statement{text}.consistency(cql::consistency::one)))
        rows.emplace(key, std::move(value));
    return rows;
}

}  // namespace

void workload::submit_one() {
    dice& chance = stage_.chance;
    kind is = chance.one_of({kind::read, kind::read, kind::read, kind::overwrite, kind::mark, kind::append,
                             kind::batch, kind::count, kind::claim});
    if (chance.one_in(25))
        is = chance.one_of({kind::scan, kind::scan, kind::prepare, kind::prepare, kind::alter});
    const nanoseconds timeout =
        !calm_ && chance.one_in(6) ? 100us + chance.any_while() : stage_.config.values().timeout;
    const auto key = static_cast<int>(chance.below(is == kind::overwrite ? hot_keys : fixed_rows));
    entry& request = ledger_.emplace_back(
        entry{static_cast<int>(ledger_.size()), is, key, stage_.cluster.now() + timeout});
    ++in_flight_;
    ++stage_.results.requests;

    const cql::session db = stage_.db->with(cql::options{}.timeout(timeout));
    if (is == kind::scan)
        return cancellable_.push_back(scan(request, db, static_cast<int>(chance.between(3, 12))));
    if (is == kind::prepare) return cancellable_.push_back(prepare(request, db));
    if (chance.one_in(2)) return cancellable_.push_back(await(request, execute(request, db)));
    execute(request, db).then([this, &request](const cql::expected<cql::result>& answer) {
        check_answer(request, answer);
    });
}

cql::future<cql::result> workload::execute(const entry& request, const cql::session& db) {
    const int own = request.number;
    const std::vector mark{own};
    // A counter or conditional write must stay safe although its caller says this.
    const bool claims_idempotence = stage_.chance.one_in(2);
    switch (request.is) {
        case kind::alter: return db.execute(fmt::format("ALTER TABLE fixed ADD m{} int", own));
        case kind::overwrite:
            return db.execute(
                cql::statement{"UPDATE latest SET v = ? WHERE k = ?", own, request.key}.idempotent());
        case kind::mark:
            return db.execute(
                cql::statement{"UPDATE latest SET v = 1 WHERE k = ?", hot_keys + own}.idempotent());
        case kind::append: return db.execute(append_text, mark, own);
        case kind::batch: {
            cql::batch both{stage_.chance.one_of({cql::batch_type::logged, cql::batch_type::unlogged})};
            both.add(append_text, mark, own);
            both.add(fmt::format("UPDATE marks SET marks = marks + [{}] WHERE k = {}", own,
                                 own + second_partition));
            return db.execute(std::move(both));
        }
        case kind::count:
            return db.execute(cql::statement{"UPDATE counts SET n = n + 1 WHERE k = ?", own}.idempotent(
                claims_idempotence));
        case kind::claim:
            return db.execute(
                cql::statement{"INSERT INTO marks (k, marks) VALUES (?, ?) IF NOT EXISTS", own, mark}
                    .idempotent(claims_idempotence));
        default: return db.execute(read(request, db));
    }
}

cql::statement workload::read(const entry& request, const cql::session& db) {
    cql::statement select{"SELECT * FROM fixed WHERE k = ?", request.key};
    const cql::metadata cluster = db.metadata();
    if (calm_ || cluster.nodes().empty() || !stage_.chance.one_in(8)) return select;
    return std::move(select).route_to(cluster.nodes()[stage_.chance.below(cluster.nodes().size())]);
}

cql::future<void> workload::await(entry& request, cql::future<cql::result> pending) {
    try {
        const cql::result answer = co_await pending;
        check_answer(request, answer);
    } catch (const cql::error& failure) {
        complete(request, failure);
    }
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the coroutine outlives its caller's handle
cql::future<void> workload::prepare(entry& request, cql::session db) {
    const std::string column = fmt::format("c{}", request.number);
    const std::string text = fmt::format("SELECT v FROM fixed WHERE k = :{}", column);
    try {
        const cql::prepared found = co_await db.prepare(text);
        stage_.expect(found.parameters().front().name == column, "a PREPARE gets its own answer");
        complete(request, std::nullopt);
    } catch (const cql::error& failure) {
        complete(request, failure);
    }
}

/// Goes on after a few failures, as a stream allows.
// NOLINTNEXTLINE(performance-unnecessary-value-param): the coroutine outlives its caller's handle
cql::future<void> workload::scan(entry& request, cql::session db, int page_size) {
    request.deadline = std::chrono::steady_clock::time_point::max();  // Each page has its own.
    using row = std::tuple<int, std::string>;
    auto rows = db.query<row>(cql::statement{"SELECT k, v FROM fixed"}.page_size(page_size));
    std::array<int, fixed_rows> seen{};
    const auto take = [&](const row& each) {
        const auto& [key, value] = each;
        stage_.expect(++seen.at(key) == 1 && value == fixed_value(key), "a scan gives no row twice");
    };
    std::optional<cql::error> failure;
    for (int tries = 0; tries < 3 && (tries == 0 || failure); ++tries) {
        try {
            cql::future<void> reading = rows.for_each(take);
            co_await reading;
            failure.reset();
            stage_.expect(std::ranges::count(seen, 1) == fixed_rows, "a scan gives every row");
        } catch (const cql::error& thrown) {
            failure = thrown;
        }
    }
    complete(request, failure);
}

void workload::check_answer(entry& request, const cql::expected<cql::result>& answer) {
    if (!answer) return complete(request, answer.error());
    try {
        if (request.is == kind::read) {
            const auto found = answer->one<cql::row>();
            stage_.expect(
                found.get<int>("k") == request.key && found.get<std::string>("v") == fixed_value(request.key),
                "a read gets its own answer");
        } else if (request.is == kind::claim) {
            stage_.expect(answer->applied(), "a conditional write does not lose to itself");
        } else {
            stage_.expect(answer->columns().empty(), "a write gets its own answer");
        }
    } catch (const cql::error& misfit) {
        stage_.expect(false, "a request gets its own answer", misfit.what());
    }
    complete(request, std::nullopt);
}

void workload::complete(entry& request, const std::optional<cql::error>& failure) {
    const auto now = stage_.cluster.now();
    stage_.expect(++request.completions == 1, "a request completes once");
    stage_.expect(now <= request.deadline, "a request completes by its deadline");
    if (failure)
        stage_.expect(is_explained(*failure, calm_), "only a fault makes a request fail", failure->what());
    request.failure = failure;
    --in_flight_;

    const int code = failure ? failure->code().value() : 0;
    ++stage_.results.endings[std::string{failure ? to_string(static_cast<cql::errc>(code)) : "success"}];
    for (const std::uint64_t part :
         {std::int64_t{request.number}, std::int64_t{code}, now.time_since_epoch().count()})
        stage_.results.digest = (stage_.results.digest ^ part) * 0x100000001B3;
}

bool workload::cancel_some() {
    std::erase_if(cancellable_, [](cql::future<void>& each) { return each.ready(); });
    for (cql::future<void>& each : cancellable_) {
        if (&each == &cancellable_.back() || stage_.chance.one_in(2)) each.cancel();
    }
    return !cancellable_.empty();
}

void workload::expect_applied(const entry& request, std::size_t times) {
    const std::string detail = fmt::format("request {} was applied {} times; {}", request.number, times,
                                           request.failure ? request.failure->what() : "it succeeded");
    stage_.expect(times <= 1, "no write is doubled", detail);
    stage_.expect(request.failure || times != 0, "an acknowledged write is stored", detail);
    const bool said_not_run = request.failure && request.failure->outcome() == cql::outcome::not_executed;
    stage_.expect(!said_not_run || times == 0, "not_executed is true", detail);
}

void workload::expect_right_effects() {
    const cql::session& db = *stage_.db;
    auto marks = read_table<std::vector<int>>(db, "SELECT k, marks FROM marks");
    auto counts = read_table<std::int64_t>(db, "SELECT k, n FROM counts");
    auto latest = read_table<int>(db, "SELECT k, v FROM latest");
    const auto columns = db.metadata().table("ks", "fixed");
    for (const entry& request : ledger_) {
        const int own = request.number;
        stage_.expect(request.completions == 1, "every request completes", std::to_string(own));
        switch (request.is) {
            case kind::batch: expect_applied(request, marks[own + second_partition].size()); [[fallthrough]];
            case kind::append:
            case kind::claim: expect_applied(request, marks[own].size()); break;
            case kind::mark: expect_applied(request, latest[hot_keys + own]); break;
            case kind::count: expect_applied(request, counts[own]); break;
            case kind::alter:
                expect_applied(request, columns->column(fmt::format("m{}", own)) ? 1 : 0);
                break;
            case kind::overwrite: {
                const int stored = latest.try_emplace(request.key, -1).first->second;
                if (stored <= own) expect_applied(request, stored == own ? 1 : 0);
                break;
            }
            default: break;
        }
    }
}

}  // namespace simulator
