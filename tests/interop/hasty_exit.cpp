// hasty-exit MICROSECONDS: starts to connect with TLS, and returns from main after that long, whatever the
// loops are doing.
#include <thread>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

#include "support/certificates.hpp"

int main(int argc, char** argv) try {
    if (argc != 2) return EXIT_FAILURE;
    const auto root = test::certificate::authority();
    static const auto* const never_stopped =
        new cql::testing::cluster{{.tls = root.issue("IP:127.0.0.1").shown()}};
    static_cast<void>(cql::connect(never_stopped->config().tls({.ca = root.as_ca()})));
    std::this_thread::sleep_for(std::chrono::microseconds{std::stol(argv[1])});
    return EXIT_SUCCESS;
} catch (const std::exception&) {
    return EXIT_FAILURE;
}
