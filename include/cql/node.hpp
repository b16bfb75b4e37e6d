#pragma once

#include <cstddef>
#include <string>

#include <cql/inet.hpp>
#include <cql/uuid.hpp>

namespace cql {

/// A member of the cluster, as one snapshot saw it.
struct node {
    uuid host_id;              ///< Its identity: the address can change.
    cql::endpoint endpoint;    ///< Where the session connects to.
    cql::endpoint advertised;  ///< What the cluster says that is, before any translation.
    std::string datacenter;
    std::string rack;
    std::string release_version;
    bool is_contact_point = false;
    std::size_t index = 0;  ///< Its place in that snapshot's `metadata::nodes()`.

    friend bool operator==(const node&, const node&) = default;
};

}  // namespace cql
