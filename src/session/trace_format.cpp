#include <algorithm>
#include <map>
#include <ostream>

#include <fmt/format.h>

#include <cql/trace.hpp>

namespace cql {
namespace {

using std::chrono::microseconds;

constexpr std::int64_t bar_width = 30;

/// Marks the part from `start` to `end` of a line that stands for `total`.
std::string bar(microseconds start, microseconds end, microseconds total) {
    const auto place = [&](microseconds time) {
        return std::clamp<std::int64_t>(std::min(time, total) * bar_width / std::max(total, microseconds{1}),
                                        0, bar_width);
    };
    const std::int64_t first = std::min(place(start), bar_width - 1);
    std::string line(bar_width, ' ');
    std::fill(line.begin() + first, line.begin() + std::max(place(end), first + 1), '#');
    return line;
}

}  // namespace

std::string to_string(const trace& recorded) {
    std::string text =
        fmt::format("{} on {} took {} us (trace {})\n", recorded.request, to_string(recorded.coordinator),
                    recorded.duration.count(), to_string(recorded.id));
    std::size_t source_width = std::string_view{"node"}.size();
    for (const trace_event& event : recorded.events)
        source_width = std::max(source_width, to_string(event.source).size());
    text += fmt::format("{:>8} {:>8}  {:{}}  {:{}} {}\n", "at (us)", "took", "", bar_width, "node",
                        source_width, "activity");

    // Clocks differ between nodes, and the event times are coarse. So each node's own elapsed times are used,
    // counted from where the coordinator was when that node first appears.
    struct progress {
        microseconds origin;
        microseconds reached;
    };
    std::map<inet, progress> nodes{{recorded.coordinator, {}}};
    for (const trace_event& event : recorded.events) {
        const microseconds now = nodes[recorded.coordinator].reached;
        progress& source = nodes.try_emplace(event.source, progress{now, now}).first->second;
        const microseconds at = source.origin + event.source_elapsed;
        const microseconds start = std::min(std::exchange(source.reached, std::max(source.reached, at)), at);
        text += fmt::format("{:>8} {:>8} |{}| {:{}} {}\n", at.count(), (at - start).count(),
                            bar(start, at, recorded.duration), to_string(event.source), source_width,
                            event.activity);
    }
    return text;
}

std::ostream& operator<<(std::ostream& out, const trace& recorded) { return out << to_string(recorded); }

}  // namespace cql
