#include <fmt/format.h>

#include <cql/combine.hpp>

namespace cql::detail {

void throw_out_of_order(std::size_t input) {
    throw error{
        errc::invalid_argument,
        fmt::format("input {} (from 0) is not sorted by the comparison that it is combined with; read "
                    "one partition in each input, and compare as its clustering order does, such as with "
                    "std::greater for DESC or cql::timeuuid_order for a timeuuid",
                    input)};
}

void check_key_concurrency(std::size_t concurrency) {
    if (concurrency == 0)
        throw error{errc::invalid_argument, "the concurrency of query_each must be at least 1"};
}

}  // namespace cql::detail
