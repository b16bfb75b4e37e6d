#include <fmt/format.h>

#include <cql/retry.hpp>

#include "policy/child.hpp"

namespace cql {
namespace {

class default_retry_policy : public retry_policy {
public:
    retry_decision decide(const failed_attempt& attempt, policy_context&) override {
        constexpr std::size_t max_attempts = 5;
        const auto only_if = [](bool worthwhile, retry_decision decision) {
            return worthwhile ? decision : retry_decision::fail;
        };

        switch (static_cast<errc>(attempt.error.code().value())) {
            case errc::connection_lost:
            case errc::malformed_message:
            case errc::server_error:
            case errc::server_overloaded:
            case errc::bootstrapping:
            case errc::truncate_error:
            case errc::unprepared: return only_if(attempt.failures < max_attempts, retry_decision::next_node);
            case errc::unavailable: return only_if(attempt.failures == 1, retry_decision::next_node);
            // The coordinator has just learned which replica is not answering.
            case errc::read_timeout:
            case errc::write_timeout: return only_if(attempt.failures <= 2, retry_decision::same_node);
            default: return retry_decision::fail;
        }
    }
};

class fallthrough_policy final : public retry_policy {
public:
    retry_decision decide(const failed_attempt&, policy_context&) override { return retry_decision::fail; }
};

/// The highest level below `wanted` that so many replicas can meet.
std::optional<consistency> level_for(consistency wanted, std::int32_t replicas) noexcept {
    // The count is that of the one datacenter that fell short.
    if (wanted == consistency::each_quorum) return consistency::local_quorum;
    if (replicas < 1) return std::nullopt;
    if (wanted == consistency::local_quorum) return consistency::local_one;
    return replicas == 1 ? consistency::one : replicas == 2 ? consistency::two : consistency::three;
}

class downgrading_policy final : public default_retry_policy {
public:
    retry_decision decide(const failed_attempt& attempt, policy_context& context) override {
        const std::optional<consistency> lower = lower_level(attempt);
        return lower ? retry_decision::same_node.at(*lower) : default_retry_policy::decide(attempt, context);
    }

private:
    static std::optional<consistency> lower_level(const failed_attempt& attempt) noexcept {
        const std::error_code code = attempt.error.code();
        if (code != errc::unavailable && code != errc::read_timeout && code != errc::write_timeout) return {};
        const server_details& server = *attempt.error.server();
        const std::int32_t replicas = code == errc::unavailable ? server.alive : server.received;
        // The level that fell short may be another than the request's: a condition's, or the batch log's.
        if (attempt.downgraded || is_serial(server.consistency) ||
            server.consistency != attempt.consistency || server.write_type == "BATCH_LOG" ||
            replicas >= server.required) {
            return {};
        }
        return level_for(attempt.consistency, replicas);
    }
};

class logging_policy final : public retry_policy {
public:
    explicit logging_policy(const policy_factory<retry_policy>& child) : child_{detail::instantiate(child)} {}

    retry_decision decide(const failed_attempt& attempt, policy_context& context) override {
        const retry_decision decision = child_->decide(attempt, context);
        if (decision.action == retry_decision::verb::fail) return decision;
        context.log(fmt::format("retrying on the {} node at {} after failure {}, on {}: {}",
                                decision.action == retry_decision::verb::same_node ? "same" : "next",
                                to_string(decision.consistency.value_or(attempt.consistency)),
                                attempt.failures, to_string(attempt.node), attempt.error.redacted()));
        return decision;
    }

private:
    std::unique_ptr<retry_policy> child_;
};

}  // namespace

policy_factory<retry_policy> default_retry() { return make_policy<default_retry_policy>(); }
policy_factory<retry_policy> fallthrough_retry() { return make_policy<fallthrough_policy>(); }
policy_factory<retry_policy> downgrading_retry() { return make_policy<downgrading_policy>(); }

policy_factory<retry_policy> logging_retry(policy_factory<retry_policy> child) {
    detail::require_child(child, "logging_retry", "default_retry()");
    return make_policy<logging_policy>(std::move(child));
}

}  // namespace cql
