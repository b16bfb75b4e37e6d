#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <cql/consistency.hpp>
#include <cql/inet.hpp>
#include <cql/uuid.hpp>

namespace cql {

/// How a request went.
struct execution_info {
    endpoint coordinator;            ///< The node that answered.
    std::uint32_t attempts = 1;      ///< One more than the number of attempts that failed.
    std::uint16_t speculations = 0;  ///< Attempts that were started because another was slow.
    cql::consistency consistency = cql::consistency::local_quorum;  ///< That the answer was asked for with.
    bool downgraded = false;  ///< A retry policy changed it, so the guarantee is not the one that was wanted.
    /// False after a schema change that the live nodes did not agree on in time. It was applied all the same.
    bool schema_agreed = true;
    std::optional<uuid> trace_id;
    std::vector<std::string> warnings;  ///< From the server.
    std::map<std::string, blob> custom_payload;
};

}  // namespace cql
