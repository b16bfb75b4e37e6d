#include <algorithm>

#include <fmt/core.h>

#include <cql/session.hpp>

#include "base/durations.hpp"
#include "session/session_core.hpp"

namespace cql {
namespace {

using namespace std::chrono_literals;
using std::optional;
using std::chrono::microseconds;

/// The instant in a time-based UUID, which counts 100 ns steps from 1582-10-15.
std::chrono::sys_time<microseconds> time_of(const uuid& id) noexcept {
    constexpr std::int64_t steps_until_1970 = 0x01B21DD213814000;
    const std::byte* const bytes = id.bytes.data();
    const std::int64_t steps = std::int64_t{detail::load_big_endian<std::uint16_t>(bytes + 6) & 0x0FFF}
                                   << 48 |
                               std::int64_t{detail::load_big_endian<std::uint16_t>(bytes + 4)} << 32 |
                               detail::load_big_endian<std::uint32_t>(bytes);
    return std::chrono::sys_time<microseconds>{microseconds{(steps - steps_until_1970) / 10}};
}

/// The server writes a trace's start, events and duration separately, after it has answered.
class trace_fetch : public std::enable_shared_from_this<trace_fetch> {
public:
    trace_fetch(const session& db, detail::worker& home, const uuid& id)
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
        return statement{text, found_.id}.consistency(consistency::one).timeout(left);
    }

    /// Runs `next` on the value, and fails the fetch with whatever goes wrong.
    template <class T>
    void then(future<T> pending, void (trace_fetch::*next)(T)) {
        pending.then([self = shared_from_this(), next](expected<T> value) {
            try {
                ((*self).*next)(*std::move(value));
            } catch (const error& failure) {
                self->done_.set(failure);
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
            throw error{
                errc::timeout,
                fmt::format("trace {} was not complete after {}; a node under load may drop traces",
                            to_string(found_.id), detail::format_duration(home_.core().values().timeout))};
        }
        home_.later(pause_, [self = shared_from_this()] { self->read_summary(); });
        pause_ = std::min<io::duration>(2 * pause_, 500ms);
    }

    using event_row = std::tuple<uuid, optional<std::string>, optional<inet>, optional<std::int32_t>,
                                 optional<std::string>>;

    void on_events(std::vector<event_row> events) {
        for (auto& [id, activity, source, elapsed, thread] : events) {
            found_.events.push_back({std::move(activity).value_or(""), source.value_or(inet{}),
                                     std::move(thread).value_or(""), time_of(id),
                                     microseconds{elapsed.value_or(0)}});
        }
        done_.set(std::move(found_));
    }

    session db_;
    detail::worker& home_;
    detail::promise<trace> done_;
    trace found_;
    io::instant deadline_;
    io::duration pause_ = 2ms;
};

}  // namespace

future<trace> session::fetch_trace(const execution_info& info) const {
    detail::worker& home = core_->choose_worker();
    if (!info.trace_id) {
        return detail::ready_future<trace>(
            &home.loop(), error{errc::not_traced, "this request has no trace; send it with traced()"});
    }
    return std::make_shared<trace_fetch>(*this, home, *info.trace_id)->start();
}

}  // namespace cql
