#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cql/node.hpp>
#include <cql/token.hpp>

namespace cql {

namespace detail {
struct snapshot;
}

struct column_metadata {
    enum class role : std::uint8_t { partition_key, clustering_key, static_, regular };

    std::string name;
    std::string type_name;  ///< As CQL spells it, such as `frozen<list<int>>`.
    role kind = role::regular;
    bool descending = false;  ///< Of a clustering key.
};

struct table_metadata {
    std::string name;
    /// The partition key in order, the clustering key in order, the static columns, and the rest.
    std::vector<column_metadata> columns;
};

struct keyspace_metadata {
    std::string name;
    std::map<std::string, std::string> replication;
    bool durable_writes = true;
    std::map<std::string, table_metadata, std::less<>> tables;
};

/// The cluster as the session saw it at one moment. Immutable, cheap to copy and thread-safe. Names are
/// exact: what CQL was given without quotes is in lower case.
class metadata {
public:
    explicit metadata(std::shared_ptr<const detail::snapshot> content) noexcept
        : snapshot_{std::move(content)} {}

    [[nodiscard]] std::string cluster_name() const;
    [[nodiscard]] cql::partitioner partitioner() const noexcept;

    /// Every member, up or down. The references last as long as any copy of this object.
    [[nodiscard]] const std::vector<node>& nodes() const& noexcept;
    [[nodiscard]] std::vector<node> nodes() const&& { return nodes(); }

    /// The nodes that hold `position` of a keyspace, in ring order. Empty if the keyspace or its
    /// replication strategy is unknown.
    [[nodiscard]] std::vector<node> replicas(std::string_view keyspace, const token& position) const;

    [[nodiscard]] std::vector<std::string> keyspace_names() const;
    /// Null if there is none.
    [[nodiscard]] std::shared_ptr<const keyspace_metadata> keyspace(std::string_view name) const;
    [[nodiscard]] std::shared_ptr<const table_metadata> table(std::string_view keyspace,
                                                              std::string_view name) const;

private:
    std::shared_ptr<const detail::snapshot> snapshot_;
};

}  // namespace cql
