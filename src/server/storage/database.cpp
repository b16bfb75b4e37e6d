#include "server/storage/database.hpp"

#include <algorithm>

#include "server/rejection.hpp"

namespace cql::server {

keyspace* database::find_keyspace(std::string_view name) noexcept {
    const auto found = keyspaces.find(name);
    return found == keyspaces.end() ? nullptr : &found->second;
}

std::shared_ptr<table> database::find_table(std::string_view keyspace, std::string_view name) noexcept {
    const server::keyspace* space = find_keyspace(keyspace);
    if (!space) return nullptr;
    const auto found = space->tables.find(name);
    return found == space->tables.end() ? nullptr : found->second;
}

keyspace& database::keyspace_named(std::string_view name) {
    keyspace* found = find_keyspace(name);
    if (!found) reject_invalid("Keyspace '{}' does not exist", name);
    return *found;
}

std::shared_ptr<table> database::table_named(std::string_view keyspace, std::string_view name) {
    std::shared_ptr<table> found = find_table(keyspace, name);
    if (found) return found;
    if (!find_keyspace(keyspace)) reject_invalid("keyspace {} does not exist", keyspace);
    reject_invalid("table {} does not exist", name);
}

void database::catch_up(std::chrono::system_clock::time_point now) {
    while (!deferred_.empty() && deferred_.begin()->first <= now)
        deferred_.extract(deferred_.begin()).mapped()();
}

uuid database::new_uuid() noexcept {
    const std::uint64_t high = random_();
    return uuid::from_random(high, random_());
}

uuid database::new_time_uuid(std::chrono::system_clock::time_point at) {
    last_uuid_time_ = std::max(last_uuid_time_ + uuid::ticks{1}, std::chrono::floor<uuid::ticks>(at));
    return uuid::from_time(last_uuid_time_, random_());
}

std::int64_t database::new_timestamp(std::chrono::system_clock::time_point now) noexcept {
    const std::int64_t micros = std::chrono::floor<std::chrono::microseconds>(now.time_since_epoch()).count();
    last_timestamp_ = std::max(last_timestamp_ + 1, micros);
    return last_timestamp_;
}

}  // namespace cql::server
