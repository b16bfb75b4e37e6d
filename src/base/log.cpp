#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace cql::detail {

logger::logger(std::shared_ptr<spdlog::logger> sink, std::string prefix)
    : sink_{std::move(sink)}, prefix_{std::move(prefix)} {
    if (sink_) return;
    sink_ = std::make_shared<spdlog::logger>("cqlpp", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    sink_->set_level(spdlog::level::warn);
}

void logger::write(level severity, fmt::string_view format, fmt::format_args args) const noexcept {
    const auto spdlog_level = severity == level::warn   ? spdlog::level::warn
                              : severity == level::info ? spdlog::level::info
                                                        : spdlog::level::debug;
    if (sink_->should_log(spdlog_level)) {
        sink_->log(spdlog_level, spdlog::string_view_t{prefix_ + fmt::vformat(format, args)});
    }
}

}  // namespace cql::detail
