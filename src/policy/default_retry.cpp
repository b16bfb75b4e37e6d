#include <cql/retry.hpp>

namespace cql {
namespace {

class default_retry_policy final : public retry_policy {
public:
    retry_decision decide(const failed_attempt& attempt, policy_context&) override {
        constexpr std::size_t max_attempts = 5;
        const auto only_if = [](bool worthwhile, retry_decision decision) {
            return worthwhile ? decision : retry_decision::fail;
        };
        const bool first = attempt.failures == 1;
        const server_details* const server = attempt.error.server();

        switch (static_cast<errc>(attempt.error.code().value())) {
            case errc::connection_lost:
            case errc::malformed_message:
            case errc::server_error:
            case errc::server_overloaded:
            case errc::bootstrapping:
            case errc::truncate_error:
            case errc::unprepared: return only_if(attempt.failures < max_attempts, retry_decision::next_node);
            case errc::unavailable: return only_if(first, retry_decision::next_node);
            case errc::read_timeout:
                return only_if(
                    first && server && server->received >= server->required && !server->data_present,
                    retry_decision::same_node);
            case errc::write_timeout:
                return only_if(first && server && server->write_type == "BATCH_LOG",
                               retry_decision::same_node);
            default: return retry_decision::fail;
        }
    }
};

}  // namespace

policy_factory<retry_policy> default_retry() { return make_policy<default_retry_policy>(); }

}  // namespace cql
