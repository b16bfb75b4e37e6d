#pragma once

/// The whole driver.

#include <cql/session.hpp>   // IWYU pragma: export
#include <cql/when_all.hpp>  // IWYU pragma: export
