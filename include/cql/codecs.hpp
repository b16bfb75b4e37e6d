#pragma once

/// Every codec that needs no other library.

#include <cql/collections.hpp>  // IWYU pragma: export
#include <cql/date.hpp>         // IWYU pragma: export
#include <cql/decimal.hpp>      // IWYU pragma: export
#include <cql/duration.hpp>     // IWYU pragma: export
#include <cql/enums.hpp>        // IWYU pragma: export
#include <cql/maybe.hpp>        // IWYU pragma: export
#include <cql/tuples.hpp>       // IWYU pragma: export
#include <cql/user_types.hpp>   // IWYU pragma: export
#include <cql/value.hpp>        // IWYU pragma: export
