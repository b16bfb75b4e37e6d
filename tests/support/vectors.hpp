#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include <cql/detail/bytes.hpp>

namespace test {

/// The lines of a file in tests/vectors.
std::vector<boost::json::value> read_vectors(const std::string& name);

cql::blob from_hex(std::string_view digits);

}  // namespace test
