// Real Cassandra with passwords and mutual TLS. CQLPP_TEST_CASSANDRA is the command that starts and stops it.
#include <cstdlib>

#include <cql/cql.hpp>

#include "support/certificates.hpp"
#include "support/failures.hpp"

using namespace std::chrono_literals;
using test::certificate;
using test::check_error;
using test::failure_of;

namespace {

class cassandra {
public:
    explicit cassandra(const std::string& options) { REQUIRE(run("start " + options)); }
    cassandra(const cassandra&) = delete;
    cassandra& operator=(const cassandra&) = delete;
    ~cassandra() { run("stop"); }

    static bool run(const std::string& arguments) {
        const char* const command = std::getenv("CQLPP_TEST_CASSANDRA");
        return command && std::system((command + (' ' + arguments)).c_str()) == 0;
    }
};

cql::error refusal(const std::string& url) { return failure_of(cql::connect(url)); }

}  // namespace

TEST_CASE("Cassandra takes the right password and certificates, and each wrong one has its own message") {
    const certificate root = certificate::authority();
    const certificate client = root.issue("DNS:client");
    const certificate stranger = certificate::authority().issue("DNS:client");
    const test::temporary_folder folder;
    const auto give_node = [&](const certificate& own) { folder.write("node.pem", own.key + own.text); };
    give_node(root.issue("DNS:localhost"));
    const std::string ca = "?connect_timeout=1m&timeout=1m&tls_ca=" + folder.write("ca.pem", root.text);
    const std::string mine = "&tls_certificate=" + folder.write("client.pem", client.text + client.key);
    const std::string right = "cqls://cassandra:cassandra@localhost" + ca + mine;
    const cassandra running{"--secure " + folder.path.string()};

    for (const char* const settings : {"&protocol=4", "&protocol=5", "&protocol=5&compression=lz4"}) {
        const cql::session db = cql::connect(right + settings).get();
        CHECK(db.execute("SELECT role FROM system_auth.roles WHERE role = ?", "cassandra").get().size() == 1);
        const std::string large(1'000'000, 'x');
        CHECK((db.execute("SELECT (text) ? FROM system.local", large).get().one<std::string>() == large));
        db.close().get();
    }

    check_error(refusal("cqls://cassandra:wrong@localhost" + ca + mine), cql::errc::bad_credentials,
                {"incorrect"});
    check_error(refusal("cqls://localhost" + ca + mine), cql::errc::bad_credentials, {"requires a login"});
    check_error(refusal("cqls://cassandra:cassandra@127.0.0.1" + ca + mine), cql::errc::tls_failed,
                {"wrong name", "127.0.0.1"});
    check_error(refusal(right + "&tls_ca=" + folder.write("other.pem", certificate::authority().text)),
                cql::errc::tls_failed, {"unknown authority"});
    check_error(refusal("cqls://cassandra:cassandra@localhost" + ca), cql::errc::tls_failed,
                {"client certificate"});
    check_error(
        refusal(right + "&tls_certificate=" + folder.write("stranger.pem", stranger.text + stranger.key)),
        cql::errc::tls_failed, {"client certificate"});
    check_error(refusal("cql://cassandra:cassandra@localhost"), cql::errc::connect_failed, {"cqls://"});

    give_node(root.issue("DNS:localhost", -1));
    REQUIRE(cassandra::run("restart"));
    check_error(refusal(right), cql::errc::tls_failed, {"has expired"});
}

TEST_CASE("TLS to Cassandra's plain port says so") {
    const cassandra running{""};
    check_error(refusal("cqls://127.0.0.1?connect_timeout=1m"), cql::errc::tls_failed, {"speak TLS"});
}
