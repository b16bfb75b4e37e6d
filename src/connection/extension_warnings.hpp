#pragma once

#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include <cql/inet.hpp>

#include "base/log.hpp"

namespace cql::detail {

/// Says once in a session's life what every connection of every loop would find. Thread-safe.
class extension_warnings {
public:
    void on_malformed(const logger& log, std::string_view key, const endpoint& sender) {
        if (const std::lock_guard lock{mutex_}; !said_.emplace(key).second) return;
        log.warn("{} sent a {} that cannot be used; doing without that ScyllaDB extension", to_string(sender),
                 key);
    }

private:
    std::mutex mutex_;
    std::set<std::string> said_;
};

}  // namespace cql::detail
