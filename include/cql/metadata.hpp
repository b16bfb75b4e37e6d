#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cql/node.hpp>
#include <cql/schema.hpp>
#include <cql/token.hpp>

namespace cql {

namespace detail {
struct snapshot;
}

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
    [[nodiscard]] std::vector<node> nodes() const&&;

    /// The tokens of all nodes, in order. Each ends a range that starts behind the one before it. They last
    /// as long as any copy of this object.
    [[nodiscard]] std::span<const token> ring_tokens() const& noexcept;
    void ring_tokens() const&& = delete;

    /// The nodes that hold `position` of a keyspace, in ring order. Empty if the keyspace or its
    /// replication strategy is unknown, or if it uses tablets.
    [[nodiscard]] std::vector<node> replicas(std::string_view keyspace, const token& position) const;

    [[nodiscard]] std::vector<std::string> keyspace_names() const;
    /// Null if there is none.
    [[nodiscard]] std::shared_ptr<const keyspace_metadata> keyspace(std::string_view name) const;
    /// A table or a view; null if there is none.
    [[nodiscard]] std::shared_ptr<const table_metadata> table(std::string_view keyspace,
                                                              std::string_view name) const;

private:
    std::shared_ptr<const detail::snapshot> snapshot_;
};

}  // namespace cql
