#include "session/tracing.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <cql/session.hpp>

#include "base/durations.hpp"
#include "session/session_core.hpp"

namespace cql::detail {
namespace {

using namespace std::chrono_literals;
using std::optional;
using std::chrono::microseconds;

/// Fetching costs several requests, which must not pile up when the server is slow to write its traces.
constexpr std::size_t max_sampled_fetches = 64;

/// The server writes a trace's start, events and duration separately, after it has answered.
class trace_fetch : public std::enable_shared_from_this<trace_fetch> {
public:
    trace_fetch(const session& db, worker& home, const uuid& id)
        : db_{db}, home_{home}, done_{&home.loop()}, found_{.id = id} {}

    future<trace> start() {
        future<trace> outcome = done_.get_future();
        const bool started = home_.loop().post([self = shared_from_this()] {
            self->deadline_ = io::after(self->home_.loop().now(), self->home_.core().values().timeout);
            self->read_summary();
        });
        if (!started) done_.set(home_.core().closed_error());
        return outcome;
    }

private:
    /// ONE, not LOCAL_ONE: `system_traces` has two replicas in all, which may both be elsewhere.
    [[nodiscard]] statement select(std::string_view text) const {
        const io::duration left = std::max<io::duration>(deadline_ - home_.loop().now(), 1ms);
        return statement{text, found_.id}.consistency(consistency::one).timeout(left).traced(false);
    }

    /// Runs `next` on the value, and fails the fetch with whatever goes wrong.
    template <class T>
    void then(future<T> pending, void (trace_fetch::*next)(T)) {
        done_.follow(pending);
        pending.then([self = shared_from_this(), next](expected<T> value) {
            try {
                ((*self).*next)(*std::move(value));
            } catch (...) {
                self->done_.set(error::from_current_exception());
            }
        });
    }

    void read_summary() {
        then(db_.execute(select("SELECT duration, started_at, request, coordinator, parameters "
                                "FROM system_traces.sessions WHERE session_id = ?")),
             &trace_fetch::on_summary);
    }

    void on_summary(result answer) {  // NOLINT(performance-unnecessary-value-param): `then` hands it over
        using summary = std::tuple<optional<std::int32_t>, optional<timestamp>, optional<std::string>,
                                   optional<inet>, std::map<std::string, std::string>>;
        auto [duration, started_at, request, coordinator, parameters] =
            answer.maybe_one<summary>().value_or(summary{});
        if (!duration || !started_at) return ask_again();

        found_.duration = microseconds{*duration};
        found_.started_at = *started_at;
        found_.request = request.value_or("");
        found_.coordinator = coordinator.value_or(inet{});
        found_.parameters = std::move(parameters);
        then(db_.query<event_row>(select("SELECT event_id, activity, source, source_elapsed, thread "
                                         "FROM system_traces.events WHERE session_id = ?"))
                 .collect(),
             &trace_fetch::on_events);
    }

    void ask_again() {
        if (home_.loop().now() + 2 * pause_ > deadline_) {
            throw error{errc::timeout,
                        fmt::format("trace {} was not complete after {}; a node under load may drop traces",
                                    to_string(found_.id), format_duration(home_.core().values().timeout))};
        }
        home_.later(pause_, [self = shared_from_this()] { self->read_summary(); });
        pause_ = std::min<io::duration>(2 * pause_, 500ms);
    }

    using event_row = std::tuple<uuid, optional<std::string>, optional<inet>, optional<std::int32_t>,
                                 optional<std::string>>;

    void on_events(std::vector<event_row> events) {
        for (auto& [id, activity, source, elapsed, thread] : events) {
            found_.events.push_back({std::move(activity).value_or(""), source.value_or(inet{}),
                                     std::move(thread).value_or(""), id.time(),
                                     microseconds{elapsed.value_or(0)}});
        }
        done_.set(std::move(found_));
    }

    session db_;
    worker& home_;
    promise<trace> done_;
    trace found_;
    io::instant deadline_;
    io::duration pause_ = 2ms;
};

}  // namespace

future<trace> fetch_trace(std::shared_ptr<session_core> session, worker& home, const uuid& id) {
    return std::make_shared<trace_fetch>(cql::session{std::move(session)}, home, id)->start();
}

bool trace_sampler::should_sample() noexcept {
    constexpr std::uint64_t steps = std::uint64_t{1} << 53;
    const double chance = worker_.core().values().trace_fraction * static_cast<double>(steps);
    return fetching_ < max_sampled_fetches && static_cast<double>(worker_.routes().random(steps)) < chance;
}

void trace_sampler::collect(const uuid& id) noexcept {
    if (fetching_ == max_sampled_fetches) return;
    ++fetching_;
    // Not a user's handle, so a sample does not keep the session open.
    const std::shared_ptr<session_core> core = worker_.core().shared_from_this();
    fetch_trace(core, worker_, id).then([this, core](expected<trace> found) {
        --fetching_;
        if (found) return core->values().on_sampled_trace(*found);
        worker_.loop().log().debug("dropped a sampled trace: {}", found.error().redacted());
    });
}

}  // namespace cql::detail
