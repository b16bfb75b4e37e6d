#include <cql/builder/names.hpp>
#include <cql/error.hpp>

namespace cql {

qualified_name::qualified_name(std::string_view in_keyspace, std::string_view object)
    : keyspace{in_keyspace}, name{object} {
    if (keyspace.empty())
        throw error{errc::invalid_argument,
                    "a keyspace's name cannot be empty; for the session's, give only the object's name"};
}

}  // namespace cql
