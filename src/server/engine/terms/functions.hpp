#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "server/engine/terms/scope.hpp"

namespace cql::server {

/// One overload of a built-in scalar function. Of a null argument the result is null, without a call.
struct function {
    std::vector<type> parameters;
    type result;
    std::function<value(const scope&, const std::vector<blob>& arguments)> body;
};

/// At least one, or it throws `errc::invalid_query`. `token` is that of the partition key of `on`.
[[nodiscard]] std::vector<function> functions_named(std::string_view name, const table& on);

}  // namespace cql::server
