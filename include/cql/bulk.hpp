#pragma once

#include <cql/bulk/scanner.hpp>
#include <cql/bulk/writer.hpp>
