#pragma once

#include <string>

#include <cql/policy.hpp>

namespace cql::detail {

template <class Policy>
[[nodiscard]] std::unique_ptr<Policy> instantiate(const policy_factory<Policy>& factory) {
    std::unique_ptr<Policy> policy = factory();
    if (!policy) throw error{errc::bad_config, "a policy's factory returned a null pointer"};
    return policy;
}

template <class Policy>
void require_child(const policy_factory<Policy>& child, const std::string& parent,
                   const std::string& example) {
    if (!child) throw error{errc::bad_config, parent + " needs a policy to follow, such as " + example};
}

}  // namespace cql::detail
