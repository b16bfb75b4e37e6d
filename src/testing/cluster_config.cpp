#include <cql/config.hpp>

#include "testing/cluster_state.hpp"

namespace cql::testing {

config cluster::config() const {
    cql::config settings;
    settings.contact_points({to_string(state_->hosted.contact_point())});
    if (state_->simulator) settings.runtime(state_->simulator);
    return settings;
}

}  // namespace cql::testing
