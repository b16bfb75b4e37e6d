#pragma once

/// Writes CQL in which every value is bound and every name is quoted.

#include <cql/builder/definitions.hpp>  // IWYU pragma: export
#include <cql/builder/select.hpp>       // IWYU pragma: export
#include <cql/builder/writes.hpp>       // IWYU pragma: export
