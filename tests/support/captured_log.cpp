#include "support/captured_log.hpp"

#include <mutex>

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

namespace test {

class captured_log::sink final : public spdlog::sinks::base_sink<std::mutex> {
public:
    std::string text() {
        const std::lock_guard lock{mutex_};
        return text_;
    }

private:
    void sink_it_(const spdlog::details::log_msg& line) override {
        text_.append(line.payload.data(), line.payload.size()) += '\n';
    }
    void flush_() override {}

    std::string text_;
};

captured_log::captured_log()
    : sink_{std::make_shared<sink>()}, logger_{std::make_shared<spdlog::logger>("test", sink_)} {
    logger_->set_level(spdlog::level::trace);
}

std::string captured_log::text() const { return sink_->text(); }

}  // namespace test
