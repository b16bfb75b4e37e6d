#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace spdlog {
class logger;
}

namespace cql::detail {

/// Writes to an spdlog logger, and keeps spdlog's headers out of every other file. Thread-safe.
///
/// No line may hold a password, a value, a CQL literal or a server's message: log `error::redacted()`.
class logger {
public:
    /// Without a `sink`, warnings go to standard error.
    explicit logger(std::shared_ptr<spdlog::logger> sink = nullptr, std::string prefix = {});

    /// The one format that is never left out, since its line is all that remains of those writes.
    static constexpr char lost_writes_line[] = "nobody took these failures: {}";

    using clock = std::function<std::chrono::steady_clock::time_point()>;
    /// From now on, one format gives only so many lines in a while, above the debug level. Copies share the
    /// count.
    void limit_rate(clock now) { now_ = std::move(now); }

    template <class... Args>
    void debug(fmt::format_string<Args...> format, Args&&... args) const noexcept {
        write(level::debug, text_of(format), fmt::make_format_args(args...));
    }
    template <class... Args>
    void info(fmt::format_string<Args...> format, Args&&... args) const noexcept {
        write(level::info, text_of(format), fmt::make_format_args(args...));
    }
    template <class... Args>
    void warn(fmt::format_string<Args...> format, Args&&... args) const noexcept {
        write(level::warn, text_of(format), fmt::make_format_args(args...));
    }

private:
    enum class level { debug, info, warn };
    class rate_limit;

    static fmt::string_view text_of(const auto& format) noexcept {
#if FMT_VERSION >= 100000
        return format.get();
#else
        return format;
#endif
    }
    void write(level severity, fmt::string_view format, fmt::format_args args) const noexcept;

    std::shared_ptr<spdlog::logger> sink_;
    std::string prefix_;
    std::shared_ptr<rate_limit> limit_;
    clock now_;
};

}  // namespace cql::detail
