#include "server/engine/compiler.hpp"

#include "server/rejection.hpp"

namespace cql::server {

std::string compilation::keyspace_of(const ast::table_name& name) {
    if (!name.keyspace.empty()) return name.keyspace;
    if (default_keyspace.empty()) {
        reject_invalid(
            "No keyspace has been specified. USE a keyspace, or explicitly specify keyspace.tablename");
    }
    signature.uses_default_keyspace = true;
    return std::string{default_keyspace};
}

std::shared_ptr<table> compilation::open(const ast::table_name& name) {
    signature.keyspace = keyspace_of(name);
    signature.table = name.name;
    return db.table_named(signature.keyspace, signature.table);
}

}  // namespace cql::server
