#include "server/engine/compiler.hpp"
#include "server/rejection.hpp"

namespace cql::server {

std::unique_ptr<plan> make_plan(compilation& /*unit*/, const ast::describe& /*statement*/) {
    not_implemented("DESCRIBE");
}

}  // namespace cql::server
