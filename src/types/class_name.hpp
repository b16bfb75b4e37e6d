#pragma once

#include <string>
#include <string_view>

#include <cql/type.hpp>

/// Types as the server's Java classes spell them, such as `org.apache.cassandra.db.marshal.ListType(...)`.
namespace cql::detail {

/// Whatever is unknown, malformed or nested beyond `type::max_depth` becomes a custom type, so this never
/// fails. `depth` is that of the type itself, counting from 1.
[[nodiscard]] type type_of_class(std::string_view name, int depth = 1);

[[nodiscard]] std::string class_name_of(const type& described);

}  // namespace cql::detail
