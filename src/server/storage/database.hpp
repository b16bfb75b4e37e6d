#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <string_view>

#include <cql/schema_change.hpp>

#include "server/storage/membership.hpp"
#include "server/storage/schema.hpp"

namespace cql::server {

inline constexpr std::string_view release_version = "5.0.9";
inline constexpr std::string_view cql_version = "3.4.7";
/// Where the nodes claim to talk to each other.
inline constexpr std::int32_t internode_port = 7000;

/// What is fixed for a cluster's life.
struct cluster_identity {
    std::string name;
    cql::partitioner partitioner = cql::partitioner::murmur3;
    std::chrono::nanoseconds trace_delay{};
    bool is_scylla = false;
    std::size_t tablets_per_table = 0;  ///< Unless a keyspace says otherwise.
};

/// Everything that the nodes share: who they are, the schema and the rows.
class database {
public:
    database(cluster_identity who, std::uint64_t seed) : identity{std::move(who)}, random_{seed} {}
    database(const database&) = delete;
    database& operator=(const database&) = delete;

    [[nodiscard]] keyspace* find_keyspace(std::string_view name) noexcept;
    [[nodiscard]] std::shared_ptr<table> find_table(std::string_view keyspace,
                                                    std::string_view name) noexcept;
    /// These throw `errc::invalid_query` if there is none.
    [[nodiscard]] keyspace& keyspace_named(std::string_view name);
    [[nodiscard]] std::shared_ptr<table> table_named(std::string_view keyspace, std::string_view name);

    [[nodiscard]] uuid new_uuid() noexcept;
    /// Always later than the last.
    [[nodiscard]] uuid new_time_uuid(std::chrono::system_clock::time_point at);
    /// For a write that came without a timestamp: `now` in microseconds, but always above the last.
    [[nodiscard]] std::int64_t new_timestamp(std::chrono::system_clock::time_point now) noexcept;

    /// Keeps `write` for the first `catch_up` at or after `due`.
    void defer(std::chrono::system_clock::time_point due, std::function<void()> write) {
        deferred_.emplace(due, std::move(write));
    }
    void catch_up(std::chrono::system_clock::time_point now);

    const cluster_identity identity;
    membership members;
    std::map<std::string, keyspace, std::less<>> keyspaces;
    uuid schema_version;
    /// The furthest place that any list's item has taken. Those that are prepended take its negatives.
    std::int64_t last_list_place = 0;
    /// The changes of the schema that clients have yet to be told of.
    std::vector<schema_change> unannounced;

private:
    std::multimap<std::chrono::system_clock::time_point, std::function<void()>> deferred_;
    std::mt19937_64 random_;
    std::int64_t last_timestamp_ = 0;
    std::chrono::sys_time<uuid::ticks> last_uuid_time_;
};

}  // namespace cql::server
