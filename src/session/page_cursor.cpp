#include <cql/detail/page_cursor.hpp>

#include "session/execution.hpp"
#include "session/session_core.hpp"

namespace cql::detail {

page_cursor::page_cursor(std::shared_ptr<session_core> session, statement query)
    : session_{std::move(session)}, query_{std::move(query)} {
    if (!query_.options().page_size) query_.page_size(session_->values().page_size);
    fetching_ = current();
}

future<result> page_cursor::current() {
    if (fetching_.valid()) return std::move(fetching_);
    if (!session_)
        throw error{errc::invalid_argument, "this stream is empty, because it was moved from or drained"};
    return execution::start(session_->choose_worker(), statement{query_});
}

void page_cursor::advance(const result& page) {
    finished_ = !page.has_more();
    if (finished_) return;
    query_.paging_state(page.paging_state());
    fetching_ = current();
}

ref<executor> page_cursor::loop() const { return session_ ? &session_->choose_worker().loop() : nullptr; }

}  // namespace cql::detail
