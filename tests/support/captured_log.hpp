#pragma once

#include <memory>
#include <string>

#include <cql/config.hpp>

namespace test {

/// A logger at its most verbose, whose lines can be read back.
class captured_log {
public:
    captured_log();

    [[nodiscard]] std::shared_ptr<spdlog::logger> logger() const { return logger_; }
    [[nodiscard]] std::string text() const;

private:
    class sink;

    std::shared_ptr<sink> sink_;
    std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace test
