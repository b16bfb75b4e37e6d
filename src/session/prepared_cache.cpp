#include "session/prepared_cache.hpp"

#include <unordered_map>

namespace cql::detail {
namespace {

std::atomic<std::uint64_t> sessions_made{0};

}  // namespace

/// What was used since the young generation began, and what was used in the one before.
struct prepared_cache::generations {
    /// About 4,000 statements of usual size.
    static constexpr std::size_t bytes_each = std::size_t{8} << 20;
    using table = std::unordered_map<std::string_view, ref<const prepared_statement>>;

    table young;
    table old;
    std::size_t young_bytes = 0;

    const prepared_statement* find(std::string_view text) {
        if (const auto found = young.find(text); found != young.end()) return found->second.get();
        const auto found = old.extract(text);
        return found ? put(found.mapped()) : nullptr;
    }

    const prepared_statement* put(const ref<const prepared_statement>& statement) {
        if (young_bytes > bytes_each) {
            old = std::exchange(young, {});
            young_bytes = 0;
        }
        young_bytes += 1536 + statement->text.size() + statement->parameters.size() * sizeof(column);
        young.erase(statement->text);  // Its key points into the statement that it holds.
        young.emplace(statement->text, statement);
        return statement.get();
    }
};

prepared_cache::prepared_cache() : session_id_{++sessions_made}, entries_{std::make_unique<generations>()} {}
prepared_cache::~prepared_cache() = default;

ref<const prepared_statement> prepared_cache::find(std::string_view text) {
    const std::lock_guard lock{mutex_};
    const prepared_statement* const found = entries_->find(text);
    return found && found->is_checked(epoch()) ? found : nullptr;
}

ref<const prepared_statement> prepared_cache::store(std::string_view text, protocol::prepared answer,
                                                    std::uint64_t asked_in) {
    const ref<const prepared_statement> fresh =
        make_ref<prepared_statement>(std::string{text}, std::move(answer), session_id_, asked_in);
    const std::lock_guard lock{mutex_};
    const prepared_statement* const known = entries_->find(text);
    // One whose user types have gained fields still works, but only the fresh one can bind those.
    const bool is_same = known && known->confirm(*fresh) && known->parameters == fresh->parameters;
    return is_same ? known : entries_->put(fresh);
}

}  // namespace cql::detail
