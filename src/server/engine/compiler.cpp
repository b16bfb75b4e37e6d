#include "server/engine/compiler.hpp"

#include "server/rejection.hpp"

namespace cql::server {

std::string compilation::keyspace_of(const ast::qualified_name& name) {
    if (!name.keyspace.empty()) return name.keyspace;
    if (default_keyspace.empty()) {
        reject_invalid(
            "No keyspace has been specified. USE a keyspace, or explicitly specify keyspace.tablename");
    }
    signature.uses_default_keyspace = true;
    return std::string{default_keyspace};
}

std::shared_ptr<table> compilation::open(const ast::qualified_name& name) {
    std::shared_ptr<table> found = db.table_named(keyspace_of(name), name.name);
    signature.tables.emplace_back(found, found->revision);
    return found;
}

column compilation::describe(std::string name, type of) const {
    if (signature.tables.empty()) return {.name = std::move(name), .type = std::move(of)};
    return {opened().keyspace(), opened().name(), std::move(name), std::move(of)};
}

}  // namespace cql::server
