#include <cql/session.hpp>

#include "session/execution.hpp"
#include "session/session_core.hpp"

namespace cql {
namespace detail {
namespace {

/// Asks for as many rows as are still missing, until there are enough or no more. The last answer then ends
/// just behind the last row, so its paging state is where the next page starts.
class page_filler : public std::enable_shared_from_this<page_filler> {
public:
    page_filler(std::shared_ptr<session_core> session, statement query, std::int32_t rows,
                const cursor_key* key, cursor from)
        : session_{std::move(session)},
          query_{std::move(query)},
          missing_{rows},
          key_{key ? std::optional{*key} : std::nullopt},
          from_{std::move(from)},
          done_{&session_->choose_worker().loop()} {}

    future<filled_page<result>> start() {
        future<filled_page<result>> outcome = done_.get_future();
        refuse_write(statement_access::body(query_));
        guard([this] { key_ ? bind() : fetch(); });
        return outcome;
    }

private:
    void guard(const auto& step) noexcept {
        try {
            step();
        } catch (...) {
            done_.set(error::from_current_exception());
        }
    }

    /// A cursor is tied to the values as they are sent, which are known only once the text is prepared.
    void bind() {
        const option_values& options = statement_access::options(query_);
        statement_body& body = statement_access::body(query_);
        static_cast<void>(admit(body, *session_, session_->keyspace_override(options)));
        if (body.target || !body.text->has_values) return open_cursor();

        future<prepared> preparing = start_prepare(session_->choose_worker(), body.text->text, options);
        done_.follow(preparing);
        preparing.then([self = shared_from_this()](expected<prepared> found) {
            self->guard([&] {
                adopt(statement_access::body(self->query_),
                      &prepared_statement::of(statement_access::target(*found)));
                self->open_cursor();
            });
        });
    }

    /// The context is part of the cursor's format: the keyspace, the text and the values.
    void open_cursor() {
        const statement_body& body = statement_access::body(query_);
        const statement_key source =
            preparation_key(body, session_->keyspace_override(statement_access::options(query_)));
        context_.write_long_string(source.keyspace.empty() ? session_->values().keyspace : source.keyspace);
        context_.write_long_string(source.text);
        context_.append(body.values.view());
        query_.paging_state(key_->open(from_, context_.view()));
        fetch();
    }

    void fetch() {
        future<result> fetching =
            execution::start(session_->choose_worker(), statement{query_}.page_size(missing_));
        done_.follow(fetching);
        fetching.then([self = shared_from_this()](expected<result> answer) {
            self->guard([&] { self->take(*answer); });
        });
    }

    void take(const result& answer) {
        // The last answer is kept even if it is empty, so that the row type is always checked.
        missing_ -= static_cast<std::int32_t>(answer.size());
        const bool last = missing_ <= 0 || !answer.has_more();
        if (last || answer.size() != 0) filled_.rows.push_back(answer);
        if (!last) {
            query_.paging_state(answer.paging_state());
            return fetch();
        }
        filled_.paging_state = answer.paging_state();
        if (key_) filled_.next = key_->seal(filled_.paging_state, context_.view());
        done_.set(std::move(filled_));
    }

    std::shared_ptr<session_core> session_;
    statement query_;
    std::int32_t missing_;
    std::optional<cursor_key> key_;
    cursor from_;
    byte_buffer context_;
    filled_page<result> filled_;
    promise<filled_page<result>> done_;
};

}  // namespace
}  // namespace detail

future<filled_page<result>> session::fill_with_results(statement query, std::int32_t rows,
                                                       const cursor_key* key, const cursor& from) const {
    return std::make_shared<detail::page_filler>(core_, with_defaults(std::move(query)), rows, key, from)
        ->start();
}

}  // namespace cql
