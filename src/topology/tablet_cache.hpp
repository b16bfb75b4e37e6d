#pragma once

#include <map>
#include <string>
#include <string_view>

#include "protocol/extensions.hpp"
#include "topology/snapshot.hpp"
#include "topology/tablet_map.hpp"

namespace cql::detail {

/// What one loop has been told of ScyllaDB's tablets. Whatever is missing or stale costs a request an extra
/// hop, and its answer then says where the tablet is.
class tablet_cache {
public:
    /// Room for about 200,000 tablets.
    static constexpr std::size_t default_limit = std::size_t{40} << 20;

    explicit tablet_cache(std::size_t max_bytes = default_limit) noexcept : max_bytes_{max_bytes} {}

    [[nodiscard]] bool empty() const noexcept { return tables_.empty(); }
    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

    /// Null if it is not known. Valid until the cache changes.
    [[nodiscard]] const tablet* find(std::string_view keyspace, std::string_view table,
                                     const token& position) noexcept {
        if (!recent_ || recent_->first.second != table || recent_->first.first != keyspace) [[unlikely]] {
            const auto found = tables_.find(name_view{keyspace, table});
            if (found == tables_.end()) return nullptr;
            recent_ = &*found;
        }
        return recent_->second.find(position.prefix());
    }

    void learn(std::string_view keyspace, std::string_view table, const protocol::tablet_route& told,
               const snapshot& cluster);
    /// Forgets the tables and nodes that are gone. Each tablet's nodes are then those of `after`.
    void follow(const snapshot& before, const snapshot& after);
    void clear() noexcept;

private:
    using name_view = std::pair<std::string_view, std::string_view>;
    struct by_name {
        using is_transparent = void;
        bool operator()(const name_view& a, const name_view& b) const noexcept { return a < b; }
    };
    using table_map = std::map<std::pair<std::string, std::string>, tablet_map, by_name>;

    void evict_from(std::uint64_t position) noexcept;

    table_map tables_;
    table_map::value_type* recent_ = nullptr;  ///< Most requests share it.
    std::size_t bytes_ = 0;
    std::size_t max_bytes_;
};

}  // namespace cql::detail
