#include "base/log.hpp"

#include <map>
#include <mutex>
#include <optional>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace cql::detail {

class logger::rate_limit {
public:
    /// Empty if the line is to be dropped; otherwise, how many were since the last.
    std::optional<std::size_t> admit(const char* format, std::chrono::steady_clock::time_point now) {
        constexpr std::chrono::seconds period{10};
        constexpr std::size_t lines_per_period = 20;
        const std::lock_guard lock{mutex_};
        usage& used = by_format_[format];
        if (now >= used.period_end) used = {now + period, 0, used.dropped};
        if (used.lines++ < lines_per_period) return std::exchange(used.dropped, 0);
        ++used.dropped;
        return std::nullopt;
    }

private:
    struct usage {
        std::chrono::steady_clock::time_point period_end;
        std::size_t lines = 0;
        std::size_t dropped = 0;
    };

    std::mutex mutex_;
    std::map<const char*, usage> by_format_;
};

logger::logger(std::shared_ptr<spdlog::logger> sink, std::string prefix)
    : sink_{std::move(sink)}, prefix_{std::move(prefix)}, limit_{std::make_shared<rate_limit>()} {
    if (sink_) return;
    sink_ = std::make_shared<spdlog::logger>("cqlpp", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    sink_->set_level(spdlog::level::warn);
}

void logger::write(level severity, fmt::string_view format, fmt::format_args args) const noexcept {
    const auto spdlog_level = severity == level::warn   ? spdlog::level::warn
                              : severity == level::info ? spdlog::level::info
                                                        : spdlog::level::debug;
    if (!sink_->should_log(spdlog_level)) return;
    const std::optional<std::size_t> dropped =
        now_ && severity != level::debug && format.data() != lost_writes_line
            ? limit_->admit(format.data(), now_())
            : 0;
    if (!dropped) return;
    std::string line = prefix_ + fmt::vformat(format, args);
    if (*dropped != 0) line += fmt::format(" ({} lines like this were left out)", *dropped);
    sink_->log(spdlog_level, spdlog::string_view_t{line});
}

}  // namespace cql::detail
