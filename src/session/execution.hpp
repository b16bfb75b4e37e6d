#pragma once

#include <cql/future.hpp>
#include <cql/result.hpp>
#include <cql/statement.hpp>

#include "session/request.hpp"

namespace cql::detail {

/// One run of a statement, from `execute` to its result. One block serves as the entry in the loop's queue,
/// the request, and the future's state.
class execution final : public future_state<result>, public request {
public:
    /// What `session::execute` does. Any thread may call it.
    static future<result> start(worker& owner, statement&& query);

private:
    execution(worker& owner, statement&& query) noexcept;

    [[nodiscard]] const prepared_statement* target() const noexcept {
        return query_.target_ ? &prepared_statement::of(*query_.target_) : nullptr;
    }
    [[nodiscard]] std::string_view text() const noexcept {
        return target() ? target()->text : query_.text_->text;
    }

    /// These throw the error that the future gets.
    void admit();
    void bind_to(const ref<const prepared_statement>& prepared);

    void learn(const statement_traits& traits) noexcept;
    void take_timestamp() noexcept;

    [[nodiscard]] bool detour() noexcept override;
    void on_prepared(const ref<const prepared_statement>& fresh) noexcept override;
    [[nodiscard]] routing_info route() const noexcept override;
    protocol::stream_id write(connection& via) noexcept override;
    void conclude_attempt(protocol::answer& answer, const connection& via) noexcept override;
    void deliver(const error& cause) noexcept override { finish(cause); }

    void on_error(const error& cause, const endpoint& node) noexcept;
    void on_result(protocol::executed& done, const connection& via) noexcept;
    void finish(expected<result> ending) noexcept;

    statement query_;
    const prepared_statement::revision* sent_revision_ = nullptr;
    std::optional<token> token_;
    std::optional<std::int64_t> timestamp_;
    statement_traits traits_;
};

}  // namespace cql::detail
