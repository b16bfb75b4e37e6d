#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include <cql/schema.hpp>

namespace cql::detail {

/// Turns the text of declared types into types, with the user types of one keyspace.
class type_resolver {
public:
    explicit type_resolver(const keyspace_metadata& keyspace) noexcept : keyspace_{keyspace} {}

    /// Each fills in every `declared_type` of its object.
    [[nodiscard]] std::shared_ptr<const table_metadata> resolved(table_metadata table);
    [[nodiscard]] std::shared_ptr<const user_type_metadata> resolved(user_type_metadata user_type);
    [[nodiscard]] std::shared_ptr<const function_metadata> resolved(function_metadata function);
    [[nodiscard]] std::shared_ptr<const aggregate_metadata> resolved(aggregate_metadata aggregate);

private:
    void resolve(declared_type& declared);
    std::optional<type> user_type_named(std::string_view name);

    const keyspace_metadata& keyspace_;
    std::map<std::string, type, std::less<>> known_;
    int depth_ = 0;
};

/// Brings all that is in `keyspace` up to date with its user types, which have changed.
void resolve_user_types(keyspace_metadata& keyspace);

}  // namespace cql::detail
