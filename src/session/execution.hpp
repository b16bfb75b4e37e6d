#pragma once

#include <cql/batch.hpp>
#include <cql/future.hpp>
#include <cql/result.hpp>

#include "protocol/requests.hpp"
#include "session/request.hpp"
#include "session/statement_part.hpp"

namespace cql::detail {

/// One run of a statement or batch, from `execute` to its result. One block serves as the entry in the loop's
/// queue, the request, and the future's state.
class execution final : public future_state<result>, public request {
public:
    /// What `session::execute` does. Any thread may call them.
    static future<result> start(worker& owner, statement&& query);
    static future<result> start(worker& owner, batch&& writes);

private:
    execution(worker& owner, option_values&& options) noexcept;

    [[nodiscard]] auto parts(this auto& self) noexcept {
        using all = decltype(std::span{&self.single_, 1});
        return self.batch_ ? all{self.batch_->parts} : all{&self.single_, 1};
    }
    [[nodiscard]] std::string_view keyspace() const noexcept;

    future<result> begin() noexcept;
    /// These throw the error that the future gets.
    void examine();
    void examine_batch();
    void reexamine();
    [[nodiscard]] std::size_t own_size() const noexcept;
    [[nodiscard]] std::size_t content_size() const noexcept;
    void take_timestamp() noexcept;

    void interrupt() noexcept override { fail_if_under_way(); }
    [[nodiscard]] bool detour() noexcept override;
    void on_prepared(const ref<const prepared_statement>& fresh) noexcept override;
    [[nodiscard]] const char* unmet_need(protocol_version version) const noexcept override;
    [[nodiscard]] routing_info route() const noexcept override;

    protocol::stream_id write(attempt& next) noexcept override;
    void write_payload(byte_buffer& out) const noexcept;
    std::size_t write_execute(byte_buffer& out, attempt& next,
                              protocol::query_parameters& parameters) noexcept;
    void write_batch(byte_buffer& out, protocol_version version,
                     const protocol::query_parameters& parameters) const noexcept;

    void conclude(const attempt& done, protocol::answer& answer, const connection& link) noexcept override;
    void on_error(const error& cause, const connection& link) noexcept;
    [[nodiscard]] bool may_run_in_part(const server_details& unavailable) const noexcept;
    void on_result(const attempt& winner, protocol::executed& done, const connection& link) noexcept;
    void take_tablet(execution_info& info) noexcept;
    void deliver(const error& cause) noexcept override { finish(cause); }
    void finish(expected<result> ending) noexcept;

    [[nodiscard]] request_summary summarize() const;
    void start_watcher() noexcept;
    void end_watcher(const expected<result>& ending) noexcept;
    void log_if_slow(const expected<result>& ending) const noexcept;

    option_values options_;
    statement_body single_;
    std::unique_ptr<batch_body> batch_;
    /// To prepare again before the next attempt.
    std::forward_list<ref<const prepared_statement>> forgotten_;
    /// What attempts in flight were sent with, before it was prepared anew.
    std::forward_list<ref<const bind_target>> replaced_;
    const prepared_statement* routed_by_ = nullptr;
    std::uint64_t preparing_for_ =
        0;  ///< The epoch at which it began to prepare its statements, while it does.
    std::optional<token> token_;
    statement_traits traits_;
    bool sampled_ = false;
    bool newly_prepared_ = false;  ///< Since `examine` last ran.
};

}  // namespace cql::detail
