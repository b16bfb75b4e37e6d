#include <cql/detail/page_cursor.hpp>

#include "session/execution.hpp"
#include "session/session_core.hpp"

namespace cql::detail {
namespace {

blob paging_state_of(const ref<const rare_options>& options) {
    return options ? options->paging_state.value_or(blob{}) : blob{};
}

}  // namespace

page_cursor::page_cursor(std::shared_ptr<session_core> session, statement query)
    : session_{std::move(session)}, query_{std::move(query)} {
    statement_access::options(query_).asks_for_page = true;
    refuse_write(statement_access::body(query_));
    fetching_ = current();
}

page_cursor::page_cursor(page_cursor&&) noexcept = default;
page_cursor::~page_cursor() = default;

blob page_cursor::position() const { return paging_state_of(statement_access::options(query_).rare); }
blob page_cursor::previous_position() const { return paging_state_of(previous_); }

future<result> page_cursor::current() {
    if (fetching_.valid()) return std::move(fetching_);
    worker& owner = session_->choose_worker({&statement_access::body(query_), 1});
    return execution::start(owner, statement{query_});
}

result page_cursor::wait() { return current().get(); }

void page_cursor::advance(const result& page) {
    previous_ = statement_access::options(query_).rare;
    finished_ = !page.has_more();
    if (finished_) return;
    query_.paging_state(page.paging_state());
    if (prefetches_) fetching_ = current();
}

ref<executor> page_cursor::loop() const { return &session_->choose_worker().loop(); }

void throw_stream_misused(const char* why) { throw error{errc::invalid_argument, why}; }

}  // namespace cql::detail
