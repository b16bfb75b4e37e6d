#pragma once

#include <string>
#include <vector>

#include <cql/mapper/model.hpp>
#include <cql/session.hpp>

namespace cql {

/// What it takes, or took, for the schema to have all that a model needs.
struct sync_report {
    std::vector<std::string> statements;
    /// The columns, and as `type.field` the fields, that the model lacks. They are never dropped.
    std::vector<std::string> unmapped;
};

namespace detail {
future<sync_report> plan_sync(const session& db, const table_model& table);
future<sync_report> run_sync(const session& db, const table_model& table);
}  // namespace detail

}  // namespace cql
