#include "connection/login.hpp"

#include <fmt/format.h>

#include "connection/handshake.hpp"

namespace cql::detail {

void login::guard(const auto& step) {
    const ref<connection> keep{&link_};
    try {
        step();
    } catch (...) {
        keep->fail(error::from_current_exception().with_outcome(outcome::not_executed));
    }
}

void login::start(connection& opening, const std::string& server_class) {
    const auto self = opening.login_ = std::make_shared<login>(opening);
    self->guard([&] {
        if (opening.settings_.login)
            self->mechanism_ = (*opening.settings_.login)(opening.peer(), server_class);
        if (self->mechanism_) return self->respond(std::nullopt);
        if (opening.settings_.tls && server_class.contains(".MutualTls")) return self->send({});
        throw error{errc::bad_credentials,
                    fmt::format("the node requires a login ({}); give a user and password, as in "
                                "cql://user:password@host, or an authenticator",
                                server_class)};
    });
}

void login::respond(const std::optional<blob>& challenge) {
    // The reply may come on any thread, at any time, and more than once.
    mechanism_->respond(challenge, [loop = ref<io::reactor>{&link_.loop()}, wanted = weak_from_this(),
                                    turn = tokens_sent_](expected<blob> token) {
        loop->post([wanted, turn, token = std::move(token)] {
            if (const auto self = wanted.lock(); self && self->tokens_sent_ == turn)
                self->guard([&] { self->send(*token); });
        });
    });
}

/// The connection's own timer limits the whole exchange.
void login::send(const blob& token) {
    ++tokens_sent_;
    byte_buffer body;
    body.write_cell(token);
    link_.call(protocol::opcode::auth_response, body.view(), io::duration::max(),
               [wanted = weak_from_this()](const protocol::answer& answer) {
                   if (const auto self = wanted.lock()) self->guard([&] { self->on_answer(answer); });
               });
}

void login::on_answer(const protocol::answer& answer) {
    if (const auto* const refusal = std::get_if<error>(&answer)) {
        // Cassandra has the same code for a wrong password and for too few replicas of system_auth.
        const server_details* const server = refusal->server();
        if (server && server->message.starts_with("Unable to perform authentication"))
            throw error{errc::connect_failed, "the node cannot read system_auth to check the login"};
        refusal->raise();
    }
    const auto& [token, is_success] = std::get<protocol::authentication_step>(answer);
    if (!is_success && !mechanism_)
        throw error{errc::bad_credentials, "the node wants more than the client certificate"};
    if (!is_success) return respond(token);
    if (mechanism_) mechanism_->on_success(token);
    link_.login_.reset();
    handshake{link_}.on_logged_in();
}

}  // namespace cql::detail
