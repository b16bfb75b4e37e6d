#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "server/front/canned.hpp"
#include "server/front/responses.hpp"

namespace cql::server {

struct prepared_statement {
    std::string text;
    compiled_statement compiled;
    digest id{};
    digest result_metadata_id{};
    std::optional<canned_answers> canned;  ///< If set, it is sent, and the statement is not run.
};

/// The statements that one node has prepared.
class prepared_cache {
public:
    /// Compiles and keeps a statement. As in Cassandra, its id is the MD5 of its text, behind the default
    /// keyspace if it depends on that. The reference is valid until the statement is evicted.
    prepared_statement& prepare(database& db, std::string_view text, std::string_view default_keyspace);

    /// Null if this node does not know `id`.
    [[nodiscard]] const prepared_statement* find(bytes_view id) const noexcept;

    /// Forgets the statements whose tables have changed.
    void evict_stale();
    void clear() noexcept { statements_.clear(); }

private:
    /// An id is a hash already.
    struct leading_bytes {
        std::size_t operator()(const digest& id) const noexcept {
            return detail::load_big_endian<std::size_t>(id.data());
        }
    };

    std::unordered_map<digest, prepared_statement, leading_bytes> statements_;
};

}  // namespace cql::server
