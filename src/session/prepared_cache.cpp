#include "session/prepared_cache.hpp"

#include <unordered_map>

namespace cql::detail {
namespace {

std::atomic<std::uint64_t> sessions_made{0};

struct hash_key {
    std::size_t operator()(const statement_key& key) const noexcept {
        const std::hash<std::string_view> hash;
        return hash(key.text) ^ (key.keyspace.empty() ? 0 : hash(key.keyspace));
    }
};

}  // namespace

/// What was used since the young generation began, and what was used in the one before.
struct prepared_cache::generations {
    /// About 4,000 statements of usual size.
    static constexpr std::size_t bytes_each = std::size_t{8} << 20;
    using table = std::unordered_map<statement_key, ref<const prepared_statement>, hash_key>;

    table young;
    table old;
    std::size_t young_bytes = 0;

    const prepared_statement* find(const statement_key& key) {
        if (const auto found = young.find(key); found != young.end()) return found->second.get();
        const auto found = old.extract(key);
        return found ? put(found.mapped()) : nullptr;
    }

    const prepared_statement* put(const ref<const prepared_statement>& statement) {
        if (young_bytes > bytes_each) {
            old = std::exchange(young, {});
            young_bytes = 0;
        }
        young_bytes += 1536 + statement->text.size() + statement->parameters.size() * sizeof(column);
        young.erase(statement->key());  // Its key points into the statement that it holds.
        young.emplace(statement->key(), statement);
        return statement.get();
    }
};

prepared_cache::prepared_cache() : session_id_{++sessions_made}, entries_{std::make_unique<generations>()} {}
prepared_cache::~prepared_cache() = default;

ref<const prepared_statement> prepared_cache::find(const statement_key& key) {
    const std::lock_guard lock{mutex_};
    const prepared_statement* const found = entries_->find(key);
    return found && found->is_checked(epoch()) ? found : nullptr;
}

ref<const prepared_statement> prepared_cache::store(const statement_key& key, protocol::prepared answer,
                                                    std::uint64_t asked_in) {
    const ref<const prepared_statement> fresh =
        make_ref<prepared_statement>(key, std::move(answer), session_id_, asked_in);
    const std::lock_guard lock{mutex_};
    const prepared_statement* const known = entries_->find(key);
    // One whose user types have gained fields still works, but new values may have those fields.
    const bool reusable = known && known->confirm(*fresh) && known->parameters == fresh->parameters;
    return reusable ? known : entries_->put(fresh);
}

}  // namespace cql::detail
