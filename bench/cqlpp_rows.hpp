#pragma once

#include <cql/result.hpp>

#include "workload.hpp"

namespace bench {

/// Reads every value of the answer to a select of `key`, or to a workload that reads a page.
void read_rows(workload work, const cql::result& answer, std::int64_t key);

}  // namespace bench
