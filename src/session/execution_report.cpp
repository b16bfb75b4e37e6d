// What an execution tells the application's observer, and the log of slow requests.
#include <algorithm>
#include <set>

#include "session/execution.hpp"
#include "session/session_core.hpp"
#include "types/statement_outline.hpp"

namespace cql::detail {

request_summary execution::summarize() const {
    const settings& defaults = worker_.core().values();
    request_summary summary{.batch_size = batch_ ? batch_->parts.size() : 0,
                            .consistency = consistency_,
                            .page_size = options_.page_size.value_or(defaults.page_size),
                            .context = rare_ ? rare_->context : std::any{}};
    std::set<std::string_view> texts;
    std::set<std::string> outlined;
    for (const statement_body& part : parts()) {
        if (!part.target && !part.text) continue;
        const statement_key source = preparation_key(part, keyspace());
        if (!texts.insert(source.text).second) continue;
        statement_outline own = outline(source.text);
        if (own.keyspace.empty())
            own.keyspace = source.keyspace.empty() ? defaults.keyspace : source.keyspace;
        if (!outlined.insert(own.text).second) continue;

        const bool is_first = outlined.size() == 1;
        const auto keep_if_same = [&](std::string& common, const std::string& value) {
            common = is_first || common == value ? value : "";
        };
        keep_if_same(summary.operation, own.operation);
        keep_if_same(summary.keyspace, own.keyspace);
        keep_if_same(summary.table, own.table);
        summary.text.append(is_first ? "" : "; ").append(own.text);
    }
    if (summary.keyspace.empty() && outlined.size() > 1) summary.table.clear();
    if (batch_) summary.operation = summary.operation.empty() ? "BATCH" : "BATCH " + summary.operation;
    return summary;
}

void execution::start_watcher() noexcept {
    tell_observer([this] { watcher_ = worker_.core().values().observer(summarize()); });
}

void execution::end_watcher(const expected<result>& ending) noexcept {
    tell_observer([&] { watcher_->on_end(ending, idempotent_); });
    watcher_.reset();
}

void execution::log_if_slow(const expected<result>& ending) const noexcept {
    if (started_ == io::instant{}) return;
    const io::duration taken = worker_.loop().recent_time() - started_;
    if (taken < *worker_.core().values().slow_query_threshold) return;

    constexpr std::size_t longest_text = 1000;
    // Text that no node has parsed may have a value anywhere.
    const bool is_cql = ending || std::ranges::all_of(parts(), [](const statement_body& part) {
                            return part.target != nullptr;
                        });
    const std::string how = ending
                                ? fmt::format("answered by {} at attempt {}",
                                              to_string(ending->info().coordinator), ending->info().attempts)
                                : ending.error().redacted();
    worker_.loop().log().warn("slow request, {} ms, {}: {}", taken / std::chrono::milliseconds{1}, how,
                              is_cql ? summarize().text.substr(0, longest_text) : "?");
}

}  // namespace cql::detail
