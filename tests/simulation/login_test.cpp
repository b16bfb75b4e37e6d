#include <algorithm>

#include "simulation/world.hpp"

using namespace test;

namespace {

cql::blob bytes_of(std::string_view text) { return cql::detail::to_blob(cql::detail::as_bytes(text)); }

/// The body of an AUTH_CHALLENGE.
cql::testing::reply_raw challenge(std::string_view token) {
    cql::blob body{std::byte{}, std::byte{}, std::byte{}, static_cast<std::byte>(token.size())};
    std::ranges::copy(bytes_of(token), std::back_inserter(body));
    return {0x0E, body};
}

}  // namespace

TEST_CASE("a password is accepted on every version, and a wrong one fails the first connect at once") {
    world w;
    w.cluster.set_login(cql::credentials{"ada", "pässword"});
    const auto config =
        w.config()
            .protocol(
                GENERATE(cql::protocol_version::v3, cql::protocol_version::v4, cql::protocol_version::v5))
            .compression(cql::compression::lz4)
            .contact_points({to_string(w.cluster.endpoint(0)), to_string(w.cluster.endpoint(1))});
    read_all(w.connect(cql::config{config}.credentials("ada", "pässword")));

    auto connecting = cql::connect(cql::config{config}.credentials("ada", "password"));
    REQUIRE(connecting.wait_for(50ms));
    check_error(failure_of(std::move(connecting)), cql::errc::bad_credentials, {"incorrect"});
    CHECK(w.take(request_kind::auth_response).size() == 1);
    check_error(failure_of(cql::connect(config)), cql::errc::bad_credentials,
                {"requires a login", "user:password@"});

    w.cluster.set_login(std::nullopt);
    w.connect(cql::config{config}.credentials("ada", "unasked"));
}

TEST_CASE("a node that cannot check a login is passed over") {
    world w;
    w.cluster.set_login(cql::credentials{"ada", "secret"});
    w.cluster.add_fault(
        {{.kind = request_kind::auth_response, .times = 1},
         server_says(
             cql::errc::bad_credentials,
             {.message = "Unable to perform authentication: Cannot achieve consistency level QUORUM"})});
    read_all(
        w.connect(w.config()
                      .credentials("ada", "secret")
                      .contact_points({to_string(w.cluster.endpoint(0)), to_string(w.cluster.endpoint(1))})));
}

TEST_CASE("reconnection outlasts rejected logins, and asks the provider each time") {
    world w{1};
    std::string password = "hunter2";
    std::size_t asked = 0;
    w.cluster.set_login(cql::credentials{"ada", password});
    const cql::session db =
        w.connect(w.config().credentials([&](const cql::reply_to<cql::credentials>& reply) {
            ++asked;
            reply(cql::credentials{"ada", password});
        }));

    const bool rotated = GENERATE(false, true);
    w.cluster.stop(0);
    if (rotated) w.cluster.set_login(cql::credentials{"ada", "hunter3"});
    if (!rotated)
        w.cluster.add_fault({{.kind = request_kind::auth_response},
                             server_says(cql::errc::bad_credentials, {.message = "hunter2"})});
    w.cluster.start(0);
    asked = 0;
    w.cluster.advance(1min);
    CHECK(asked == w.take(request_kind::auth_response).size());
    CHECK(asked > 10);
    CHECK(asked < 40);
    check_error(failure_of(db.execute(select_text, 1)), cql::errc::no_node_available, {"bad credentials"});

    w.cluster.clear_faults();
    if (rotated) password = "hunter3";
    CHECK(db.ready().wait_for(11s));
    read_all(db);
    CHECK_THAT(w.log.text(), contains("is down: bad credentials") && !contains("hunter"));
}

TEST_CASE("a provider may answer later, twice, with an error or never") {
    world w{1};
    w.cluster.set_login(cql::credentials{"ada", "secret"});
    std::vector<cql::reply_to<cql::credentials>> waiting;
    const auto config = w.config().credentials(
        [&](cql::reply_to<cql::credentials> reply) { waiting.push_back(std::move(reply)); });

    auto connecting = cql::connect(config);
    for (std::size_t connection = 0; connection < 2; ++connection) {
        w.cluster.advance(1s);
        for (int twice = 0; twice < 2; ++twice) waiting.at(connection)(cql::credentials{"ada", "secret"});
    }
    connecting.get().close().get();
    CHECK(w.take(request_kind::auth_response).size() == 2);

    check_error(failure_of(cql::connect(config)), cql::errc::connect_failed, {"no login within 5s"});
    waiting.back()(cql::credentials{"ada", "too late"});
    connecting = cql::connect(config);
    w.cluster.advance(1s);
    waiting.back()(cql::error{cql::errc::bad_credentials, "the vault is sealed"});
    check_error(failure_of(std::move(connecting)), cql::errc::bad_credentials, {"the vault is sealed"});
}

TEST_CASE("an authenticator of one's own takes any number of rounds, and has the last word") {
    class scripted final : public cql::authenticator {
    public:
        scripted(std::vector<std::optional<cql::blob>>& heard, bool trusts)
            : heard_{heard}, trusts_{trusts} {}

        void respond(const std::optional<cql::blob>& challenge, cql::reply_to<cql::blob> reply) override {
            heard_.push_back(challenge);
            reply(bytes_of({"\0ada\0secret", 11}));
        }
        void on_success(const cql::blob&) override {
            if (!trusts_) throw std::runtime_error{"the node is an impostor"};
        }

    private:
        std::vector<std::optional<cql::blob>>& heard_;
        bool trusts_;
    };
    world w{1};
    w.cluster.set_login(cql::credentials{"ada", "secret"});
    std::vector<std::optional<cql::blob>> heard;
    const auto with = [&](bool trusts) {
        return w.config().authenticator([&heard, trusts](const cql::endpoint&,
                                                         std::string_view server_class) {
            return server_class.ends_with("PasswordAuthenticator") ? std::make_unique<scripted>(heard, trusts)
                                                                   : nullptr;
        });
    };
    for (const char* const token : {"one", ""})
        w.cluster.add_fault({{.kind = request_kind::auth_response, .times = 1}, challenge(token)});
    w.connect(with(true));
    CHECK(heard == decltype(heard){std::nullopt, bytes_of("one"), cql::blob{}, std::nullopt});
    check_error(failure_of(cql::connect(with(false))), cql::errc::connect_failed, {"impostor"});

    w.cluster.add_fault({{.kind = request_kind::auth_response}, challenge("more")});
    check_error(failure_of(cql::connect(w.config().credentials("ada", "secret"))), cql::errc::bad_credentials,
                {"more than a password"});
}

TEST_CASE("DataStax Enterprise is told the mechanism before the password") {
    const auto factory = cql::password_authenticator(
        [](const cql::reply_to<cql::credentials>& reply) { reply(cql::credentials{"a", "b"}); });
    const auto login = factory({}, "com.datastax.bdp.cassandra.auth.DseAuthenticator");
    std::vector<cql::blob> tokens;
    const auto keep = [&](const cql::expected<cql::blob>& token) { tokens.push_back(*token); };
    login->respond(std::nullopt, keep);
    login->respond(bytes_of("PLAIN-START"), keep);
    CHECK(tokens == std::vector{bytes_of("PLAIN"), bytes_of({"\0a\0b", 4})});
}

TEST_CASE("a session in the background logs a wrong password, also after a time of finding nobody") {
    world w{1};
    w.cluster.set_login(cql::credentials{"ada", "secret"});
    w.cluster.stop(0);
    const cql::session db =
        cql::connect(w.config().connect_in_background().credentials("ada", "wrong")).get();
    w.cluster.advance(1min);
    w.cluster.start(0);
    w.cluster.advance(1min);
    CHECK_THAT(w.log.text(), contains("waiting for the cluster: cannot connect to any contact point (tried "
                                      "127.0.0.1:40000: bad credentials"));
    db.close().get();
}
