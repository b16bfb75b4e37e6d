#include <cql/detail/page_cursor.hpp>

#include "session/execution.hpp"
#include "session/session_core.hpp"

namespace cql::detail {

page_cursor::page_cursor(std::shared_ptr<session_core> session, statement query)
    : session_{std::move(session)}, query_{std::move(query)} {
    statement_access::options(query_).asks_for_page = true;
    refuse_write(statement_access::body(query_));
    fetching_ = current();
}

blob page_cursor::position() const {
    const auto& rare = statement_access::options(query_).rare;
    return rare ? rare->paging_state.value_or(blob{}) : blob{};
}

future<result> page_cursor::current() {
    if (fetching_.valid()) return std::move(fetching_);
    worker& owner = session_->choose_worker({&statement_access::body(query_), 1});
    return execution::start(owner, statement{query_});
}

void page_cursor::advance(const result& page) {
    finished_ = !page.has_more();
    if (finished_) return;
    query_.paging_state(page.paging_state());
    if (prefetches_) fetching_ = current();
}

ref<executor> page_cursor::loop() const { return &session_->choose_worker().loop(); }

void throw_stream_misused(const char* why) { throw error{errc::invalid_argument, why}; }

}  // namespace cql::detail
