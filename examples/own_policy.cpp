// Runs a load-balancing policy of one's own through a day of virtual time, and shows where requests go.
#include <iostream>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

#include "follow_the_sun.hpp"

using namespace std::chrono_literals;

int main() try {
    cql::testing::cluster cluster{{.nodes = {{"eu"}, {"eu"}, {"us"}, {"us"}}, .simulation_seed = 1}};
    const auto policy = cql::make_policy<example::follow_the_sun>("eu", "us", 6h, 18h);
    const cql::session db = cql::connect(cluster.config().load_balancing(cql::token_aware(policy))).get();

    for (int hour = 0; hour < 24; hour += 4) {
        std::cout << hour << ":00 "
                  << db.execute("SELECT data_center FROM system.local").get().one<std::string>() << '\n';
        cluster.advance(4h);
    }
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
