#pragma once

#include <cql/error.hpp>

namespace cql::detail {

/// Throws `errc::invalid_argument` with `problem` unless `holds`.
inline void require_option(bool holds, const char* problem) {
    if (!holds) throw error{errc::invalid_argument, problem};
}

}  // namespace cql::detail
