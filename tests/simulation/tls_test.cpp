#include <algorithm>

#include <openssl/ssl.h>

#include "simulation/world.hpp"
#include "support/certificates.hpp"

using namespace test;

namespace {

constexpr std::string_view any_query = "SELECT key FROM system.local";
constexpr const char* schema =
    "CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};"
    "CREATE TABLE ks.t (k int PRIMARY KEY, v text)";

/// A cluster in virtual time whose nodes show certificates from `root`.
struct secured {
    explicit secured(cql::testing::cluster_options options)
        : cluster{{.nodes = std::move(options.nodes),
                   .simulation_seed = options.simulation_seed.value_or(1),
                   .init_script = schema,
                   .tls = std::move(options.tls),
                   .sni_proxy = options.sni_proxy}} {}

    [[nodiscard]] cql::config config(cql::tls_options tls) const {
        return cluster.config().logger(log.logger()).tls(std::move(tls));
    }
    [[nodiscard]] cql::error refusal(cql::tls_options tls) const {
        return failure_of(cql::connect(config(std::move(tls))));
    }
    [[nodiscard]] bool admits(cql::tls_options tls) const {
        const auto db = cql::connect(config(std::move(tls))).try_get();
        return db && db->execute(any_query).try_get() && db->close().try_get();
    }

    captured_log log;
    cql::testing::cluster cluster;
};

cql::tls_options only_version(cql::tls_options options, int version) {
    options.customize = [version](SSL_CTX& settings) {
        SSL_CTX_set_min_proto_version(&settings, version);
        SSL_CTX_set_max_proto_version(&settings, version);
    };
    return options;
}

const certificate& root() {
    static const certificate made = certificate::authority();
    return made;
}

cql::tls_options node_at_first_address(const cql::pem& client_ca = {}) {
    return root().issue("IP:127.0.0.1").shown(client_ca);
}

}  // namespace

TEST_CASE("large frames pass intact over either TLS version, however the records are split and held up") {
    const int version = GENERATE(TLS1_2_VERSION, TLS1_3_VERSION);
    const bool mutual = GENERATE(false, true);
    const auto protocol = GENERATE(cql::protocol_version::v4, cql::protocol_version::v5);
    secured s{{.simulation_seed = static_cast<std::uint64_t>(version) + static_cast<std::uint64_t>(protocol),
               .tls = only_version(node_at_first_address(mutual ? root().as_ca() : cql::pem{}), version)}};
    auto tls =
        mutual ? root().issue("DNS:client").shown(root().as_ca()) : cql::tls_options{.ca = root().as_ca()};
    tls.customize = [](SSL_CTX& settings) {
        SSL_CTX_set_mode(&settings, SSL_MODE_ENABLE_PARTIAL_WRITE);
        SSL_CTX_set_read_ahead(&settings, 1);
    };

    auto connecting = cql::connect(s.config(tls).protocol(protocol));
    for (int stall = 0; stall < 8; ++stall) {
        s.cluster.advance(150us);
        s.cluster.partition(0);
        s.cluster.advance(200ms);
        s.cluster.partition(0, false);
    }
    const cql::session db = connecting.get();
    std::string large(1'000'000, ' ');
    for (std::size_t i = 0; i < large.size(); ++i) large[i] = static_cast<char>('a' + i % 23);

    s.cluster.add_fault({{.kind = request_kind::execute, .times = 1}, cql::testing::stop_reading{}});
    auto writes =
        cql::when_all(std::array{db.execute(insert_text, 1, "small"), db.execute(insert_text, 2, large)});
    s.cluster.advance(1s);
    s.cluster.release_held();
    for (const auto& each : writes.get()) CHECK(each.has_value());
    CHECK((db.execute(select_text, 2).get().one<std::string>() == large));
    db.close().get();
}

TEST_CASE("a certificate is refused with its own reason, before anything is sent") {
    const auto [shown, reason] = GENERATE(table<cql::tls_options, const char*>(
        {{root().issue("IP:127.0.0.1", -1).shown(), "has expired"},
         {certificate::authority().issue("IP:127.0.0.1").shown(), "unknown authority"},
         {root().issue("DNS:other.test,IP:127.0.0.9").shown(), "wrong name: expected one of 127.0.0.1"}}));
    secured s{{.tls = shown}};
    s.cluster.record_requests();
    check_error(s.refusal({.ca = root().as_ca()}), cql::errc::tls_failed, {reason, "127.0.0.1"});
    check_error(s.refusal({}), cql::errc::tls_failed, {"unknown authority"});
    const auto own_verify_mode = [](SSL_CTX& settings) {
        SSL_CTX_set_verify(&settings, SSL_VERIFY_PEER, nullptr);
    };
    check_error(s.refusal({.ca = root().as_ca(), .customize = own_verify_mode}), cql::errc::tls_failed,
                {reason});
    CHECK(s.cluster.take_requests().empty());

    CHECK(s.admits({.ca = root().as_ca(), .verify = cql::tls_verification::chain}) ==
          std::string_view{reason}.starts_with("wrong"));
    CHECK(s.admits({.verify = cql::tls_verification::none}));
}

TEST_CASE("the contact point's name is kept for SNI and verification, also for nodes that are discovered") {
    std::vector<std::string> server_names;
    cql::tls_options named = root().issue("DNS:*.db.test").shown();
    named.customize = [&](SSL_CTX& settings) {
        SSL_CTX_set_cert_cb(
            &settings,
            [](SSL* link, void* seen) {
                const char* const name = SSL_get_servername(link, TLSEXT_NAMETYPE_host_name);
                static_cast<lines*>(seen)->emplace_back(name ? name : "");
                return 1;
            },
            &server_names);
    };
    secured s{{.nodes = {{}, {}, {.tls = root().issue("DNS:unrelated.test").shown()}}, .tls = named}};
    s.cluster.set_login(cql::credentials{"ada", "secret"});
    s.cluster.record_requests();
    const bool by_setting = GENERATE(false, true);
    auto config = s.config({.ca = root().as_ca(), .server_name = by_setting ? "eu.db.test" : ""})
                      .credentials("ada", "secret");
    s.cluster.set_host("eu.db.test.", {s.cluster.endpoint(0).address});
    if (!by_setting) config.contact_points({"eu.db.test.:" + std::to_string(s.cluster.endpoint(0).port)});

    const cql::session db = cql::connect(config).get();
    s.cluster.stop(0);
    s.cluster.change_address(1);
    s.cluster.start(0);
    s.cluster.advance(1min);
    CHECK(std::ranges::count(db.metrics().nodes, 1U, &cql::node_metrics::connections) == 2);
    CHECK(std::ranges::count(server_names, "eu.db.test") == std::ssize(server_names));
    CHECK(server_names.size() > 4);
    CHECK(std::ranges::count(s.cluster.take_requests(), 2U, &cql::testing::received_request::node) == 0);
    CHECK_THAT(s.log.text(), contains("wrong name: expected one of eu.db.test, 127.0.0.3"));
    db.close().get();
}

TEST_CASE("an address that came from a name proves nothing under the system's authorities") {
    secured s{{.tls = node_at_first_address()}};
    s.cluster.set_host("db.test", {s.cluster.endpoint(0).address});
    const auto add_to_the_systems = [](SSL_CTX& settings) {
        const std::unique_ptr<BIO, decltype(&BIO_free)> text{BIO_new_mem_buf(root().text.c_str(), -1),
                                                             BIO_free};
        const std::unique_ptr<X509, decltype(&X509_free)> own{
            PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr), X509_free};
        X509_STORE_add_cert(SSL_CTX_get_cert_store(&settings), own.get());
    };
    const lines by_name{"db.test:" + std::to_string(s.cluster.endpoint(0).port)};
    CHECK(s.admits({.customize = add_to_the_systems}));
    check_error(failure_of(cql::connect(s.config({.customize = add_to_the_systems}).contact_points(by_name))),
                cql::errc::tls_failed, {"one of db.test;"});
    cql::connect(s.config({.ca = root().as_ca()}).contact_points(by_name)).get().close().get();
}

TEST_CASE("each contact point is sent its own name") {
    std::set<std::string> server_names;
    cql::tls_options second = root().issue("DNS:b.test").shown();
    second.customize = [&](SSL_CTX& settings) {
        SSL_CTX_set_cert_cb(
            &settings,
            [](SSL* link, void* seen) {
                static_cast<std::set<std::string>*>(seen)->emplace(
                    SSL_get_servername(link, TLSEXT_NAMETYPE_host_name));
                return 1;
            },
            &server_names);
    };
    secured s{{.nodes = {{}, {.tls = second}}, .tls = root().issue("DNS:a.test").shown()}};
    s.cluster.set_host("a.test", {s.cluster.endpoint(0).address});
    s.cluster.set_host("b.test", {s.cluster.endpoint(1).address});
    const std::string port = ':' + std::to_string(s.cluster.endpoint(0).port);
    cql::connect(s.config({.ca = root().as_ca()}).contact_points({"a.test" + port, "b.test" + port}))
        .get()
        .close()
        .get();
    CHECK(server_names == std::set<std::string>{"b.test"});
}

TEST_CASE("a client certificate that is missing or rejected is a TLS failure, at once") {
    const int version = GENERATE(TLS1_2_VERSION, TLS1_3_VERSION);
    const secured s{{.tls = only_version(node_at_first_address(root().as_ca()), version)}};
    const auto start = s.cluster.now();
    for (const cql::tls_options& wrong :
         {cql::tls_options{.ca = root().as_ca()}, root().issue("DNS:client", -1).shown(root().as_ca()),
          certificate::authority().issue("DNS:client").shown(root().as_ca())})
        check_error(s.refusal(wrong), cql::errc::tls_failed, {"client certificate"});
    CHECK(s.cluster.now() < start + 1s);
}

TEST_CASE("a node that takes the certificate as the login gets an empty token") {
    secured s{{.tls = node_at_first_address(root().as_ca())}};
    const std::string name =
        GENERATE("auth.MutualTlsAuthenticator", "auth.MutualTlsWithPasswordFallbackAuthenticator");
    cql::detail::byte_buffer body;
    body.write_string(name);
    s.cluster.add_fault(
        {{.kind = request_kind::startup}, cql::testing::reply_raw{0x03, cql::detail::to_blob(body.view())}});
    s.cluster.add_fault({{.kind = request_kind::auth_response},
                         server_says(cql::errc::bad_credentials, {.message = "unknown identity"})});
    const auto config =
        s.config(root().issue("DNS:client").shown(root().as_ca())).protocol(cql::protocol_version::v4);
    check_error(failure_of(cql::connect(config)), cql::errc::bad_credentials, {"unknown identity"});
}

TEST_CASE("TLS to a plain port, plain to a TLS port, and no common version each say so") {
    check_error(secured{{}}.refusal({}), cql::errc::tls_failed, {"does not speak TLS", "cql://"});
    const secured s{{.tls = only_version(node_at_first_address(), TLS1_3_VERSION)}};
    check_error(failure_of(cql::connect(s.cluster.config())), cql::errc::connect_failed, {"cqls://"});
    check_error(s.refusal(only_version({.ca = root().as_ca()}, TLS1_2_VERSION)), cql::errc::tls_failed,
                {"no TLS version in common"});
}

TEST_CASE("PEM is taken as people save it, and a bad file is refused by name") {
    const certificate middle = root().issue("");
    const certificate client = middle.issue("DNS:client");
    const secured s{{.tls = node_at_first_address(root().as_ca())}};
    const temporary_folder folder;
    const auto file = [&](const std::string& name, const std::string& content) {
        return cql::pem::file(folder.write(name, content));
    };

    std::string from_windows = "\xEF\xBB\xBF";
    for (const char each : root().text + "another root\n" + certificate::authority().text)
        from_windows += each == '\n' ? "\r\n" : std::string{each};
    const cql::pem ca = file("ca.pem", from_windows);
    CHECK(s.admits({.ca = ca, .certificate = file("all.pem", client.key + client.text + middle.text)}));
    const cql::pem chain = file("chain.pem", client.text + middle.text);
    const cql::pem locked = file("locked.pem", client.key_under("hunter2"));
    CHECK(s.admits({.ca = ca, .certificate = chain, .key = locked, .key_password = "hunter2"}));

    const auto refused = [&](const cql::tls_options& tls, std::initializer_list<const char*> parts) {
        check_error(s.refusal(tls), cql::errc::bad_config, parts);
    };
    refused({.certificate = chain, .key = locked}, {"locked.pem", "key_password"});
    refused({.certificate = chain}, {"chain.pem", "no private key"});
    refused({.certificate = chain, .key = cql::pem::text(middle.key)}, {"does not belong"});
    refused({.certificate = chain, .key = {client.key}}, {"the TLS key has PEM where its path belongs"});
    check_error(failure_of([] { return cql::pem::file(""); }), cql::errc::bad_config);
    refused({.key = locked}, {"needs its certificate"});
    refused({.ca = file("ca.der", "0\x82\x01")}, {"ca.der", "convert DER"});
    refused({.ca = file("cut.pem", root().text.substr(0, 200))}, {"cut.pem", "damaged"});
    refused({.ca = ca, .verify = cql::tls_verification::none}, {"no effect"});
}

TEST_CASE("new connections use rotated files, and the earlier ones while a rotation is half done") {
    const certificate new_root = certificate::authority();
    const certificate old_client = root().issue("DNS:client");
    const certificate new_client = new_root.issue("DNS:client");
    secured s{{.tls = node_at_first_address(root().as_ca())}};
    const temporary_folder folder;
    const cql::session db =
        cql::connect(s.config({.ca = cql::pem::file(folder.write("ca", root().text)),
                               .certificate = cql::pem::file(folder.write("certificate", old_client.text)),
                               .key = cql::pem::file(folder.write("key", old_client.key))}))
            .get();
    const std::size_t joined =
        s.cluster.join({.tls = new_root.issue("IP:127.0.0.2").shown(new_root.as_ca())});
    const auto connected = [&] {
        s.cluster.advance(30s);
        return std::ranges::count(db.metrics().nodes, 1U, &cql::node_metrics::connections);
    };
    CHECK(connected() == 1);

    folder.write("certificate", new_client.text);
    s.cluster.stop(0);
    s.cluster.start(0);
    CHECK(connected() == 1);
    CHECK_THAT(s.log.text(), contains("keeping the earlier TLS files"));

    folder.write("key", new_client.key);
    folder.write("ca", root().text + new_root.text);
    CHECK(connected() == 2);
    s.cluster.stop(0);
    CHECK(db.execute(any_query).get().info().coordinator == s.cluster.endpoint(joined));
    db.close().get();
}

TEST_CASE("behind an SNI proxy only the proxy is dialled, and every node gets its requests") {
    secured s{{.nodes = {{}, {}, {}}, .tls = root().issue("DNS:proxy.test").shown(), .sni_proxy = true}};
    const std::uint16_t port = s.cluster.endpoint(0).port;
    // Its first instance is down.
    s.cluster.set_host("proxy.test", {*cql::inet::parse("127.0.0.99"), *cql::inet::parse("127.0.0.1")});
    const cql::session db = cql::connect(s.config({.ca = root().as_ca()})
                                             .contact_points({"proxy.test:" + std::to_string(port)})
                                             .translate_address(cql::sni_proxy("proxy.test", port)))
                                .get();
    const auto check_all_serve = [&](std::size_t count) {
        const cql::metadata cluster = db.metadata();
        REQUIRE(cluster.nodes().size() == count);
        std::set<cql::uuid> answering;
        for (const cql::node& each : cluster.nodes()) {
            answering.insert(db.execute("SELECT host_id FROM system.local").get().one<cql::uuid>());
            const cql::result own =
                db.execute(cql::statement{"SELECT host_id FROM system.local"}.route_to(each)).get();
            CHECK(own.one<cql::uuid>() == each.host_id);
            CHECK_THAT(to_string(own.info().coordinator), contains("10.0.0."));
        }
        CHECK(answering.size() == count);
    };
    check_all_serve(3);

    s.cluster.stop(0);
    s.cluster.advance(1s);
    s.cluster.join();
    s.cluster.start(0);
    s.cluster.advance(5s);
    check_all_serve(4);
    db.close().get();
}

// Run by itself, with OPENSSL_CONF naming only-tls-1.3.cnf.
TEST_CASE("a system that demands TLS 1.3 is not overruled", "[.strict-system]") {
    const secured s{{.tls = only_version(node_at_first_address({}), TLS1_2_VERSION)}};
    check_error(s.refusal({.ca = root().as_ca()}), cql::errc::tls_failed, {"version"});
}
