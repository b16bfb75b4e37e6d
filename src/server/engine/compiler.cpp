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
    std::shared_ptr<table> opened = db.table_named(keyspace_of(name), name.name);
    signature.tables.emplace_back(opened, opened->revision);
    return opened;
}

}  // namespace cql::server
