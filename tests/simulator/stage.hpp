#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

#include "simulator/dice.hpp"
#include "simulator/tally.hpp"

namespace simulator {

/// `ks.fixed` has the keys below this, and nothing writes to it.
inline constexpr int fixed_rows = 24;
[[nodiscard]] std::string fixed_value(int key);

/// A cluster and a session, both of a shape that the seed chooses.
class stage {
public:
    stage(std::uint64_t seed, std::shared_ptr<spdlog::logger> log, tally& results);

    /// Notes a broken promise unless `holds`.
    void expect(bool holds, std::string_view promise, std::string_view detail = {});

    /// A session of another client, which connects in the background.
    [[nodiscard]] cql::session another_session() const;
    /// Closes the session, with `grace` if any, or else just drops it; and opens a new one.
    void replace_session(std::optional<nanoseconds> grace);
    void close_session(std::optional<nanoseconds> grace);
    [[nodiscard]] bool all_have_closed() const noexcept { return closing_ == 0; }

    /// Has the contact point's name give the present addresses.
    void update_host_name();
    /// Checks that the session knows the cluster as it is, is connected to it, and holds no request.
    void expect_converged();

    struct member {
        std::size_t number = 0;
        cql::testing::node_options options;
    };

    dice chance;
    tally& results;
    std::vector<member> members;  ///< The nodes that have not left. The first is in the local rack.
    bool has_checksums = false;
    bool has_tablets = false;
    cql::testing::cluster cluster;
    cql::config config;
    std::optional<cql::session> db;

private:
    [[nodiscard]] cql::testing::cluster_options draw_cluster(std::uint64_t seed);
    void draw_settings();
    void draw_policies();
    void expect_same_nodes();
    void expect_same_schema();
    void expect_right_shards();
    [[nodiscard]] bool is_full_pool(std::size_t connections, const member& node) const;

    std::size_t closing_ = 0;
    bool prefers_replicas_ = false;
};

}  // namespace simulator
