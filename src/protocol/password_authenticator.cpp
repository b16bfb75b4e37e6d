#include <cql/authentication.hpp>

namespace cql {
namespace {

expected<blob> plain_token(const expected<credentials>& login) {
    if (!login) return login.error();
    if ((login->user + login->password).contains('\0'))
        return error{errc::bad_credentials, "a user name or password cannot have a NUL character"};
    return detail::to_blob(detail::as_bytes('\0' + login->user + '\0' + login->password));
}

class plain_authenticator final : public authenticator {
public:
    plain_authenticator(std::shared_ptr<const credentials_provider> provider, bool names_mechanism) noexcept
        : provider_{std::move(provider)}, names_mechanism_{names_mechanism} {}

    void respond(const std::optional<blob>& /*challenge*/, reply_to<blob> reply) override {
        if (std::exchange(names_mechanism_, false)) return reply(detail::to_blob(detail::as_bytes("PLAIN")));
        if (std::exchange(has_answered_, true))
            throw error{
                errc::bad_credentials,
                "the node wants more than a password; give the config an authenticator for its mechanism"};
        (*provider_)(
            [reply = std::move(reply)](const expected<credentials>& login) { reply(plain_token(login)); });
    }

private:
    std::shared_ptr<const credentials_provider> provider_;
    bool names_mechanism_;
    bool has_answered_ = false;
};

}  // namespace

authenticator_factory password_authenticator(credentials_provider provider) {
    if (!provider) throw error{errc::bad_config, "the credentials provider is empty"};
    return [shared = std::make_shared<const credentials_provider>(std::move(provider))](
               const endpoint&, std::string_view server_class) {
        // DataStax Enterprise offers several mechanisms, and wants to hear which.
        return std::make_unique<plain_authenticator>(shared, server_class.ends_with(".DseAuthenticator"));
    };
}

}  // namespace cql
