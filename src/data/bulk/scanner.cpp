#include <cql/bulk/scanner.hpp>

#include "data/bulk/require_option.hpp"
#include "data/bulk/scan_core.hpp"

namespace cql::detail {
namespace {

constexpr std::size_t max_scan_concurrency = 4096;

/// The steps of `scanner::open`: wait for the schema, prepare the statement, and check the checkpoint.
class scan_opening : public std::enable_shared_from_this<scan_opening> {
public:
    scan_opening(const session& db, scan_options options) : db_{db}, options_{std::move(options)} {}

    future<untyped_scanner> start(std::string keyspace, std::string table,
                                  std::span<const std::string_view> fields) {
        future<untyped_scanner> opened = done_.get_future();
        after(db_.ready(), [this, keyspace = std::move(keyspace), table = std::move(table), fields](auto) {
            settle_options();
            prepare({db_.metadata(), keyspace, table}, fields);
        });
        return opened;
    }

private:
    void settle_options() {
        require_option(options_.part < options_.parts, "part counts from 0, and must be less than parts");
        require_option(options_.concurrency > 0 && options_.concurrency <= max_scan_concurrency,
                       "concurrency must be from 1 to 4,096");
        require_option(options_.page_size > 0, "page_size must be at least 1");
        require_option(options_.retry_for.count() >= 0, "retry_for cannot be negative; zero asks only once");
        // Under a low limit, a full page would come as a burst.
        options_.page_size =
            static_cast<std::int32_t>(rate_limiter{options_.rows_per_second}.small_share(options_.page_size));
    }

    void prepare(const scan_target& target, std::span<const std::string_view> fields) {
        after(db_.prepare(target.select_text(options_, fields)), [this, target](const prepared& select) {
            done_.set(untyped_scanner{
                std::make_shared<scan_core>(db_, scan_query{target, select, options_}, options_)});
        });
    }

    /// The failure of `step`, or what `next` throws, fails the whole.
    template <class T>
    void after(future<T> step, auto next) {
        done_.follow(step);
        step.then([self = shared_from_this(), next = std::move(next)](const expected<T>& outcome) {
            try {
                next(outcome.value());
            } catch (...) {
                self->done_.set(error::from_current_exception());
            }
        });
    }

    session db_;
    scan_options options_;
    promise<untyped_scanner> done_{loop_of(db_)};
};

/// One run of `for_each`.
struct scan_visit {
    static void resume(std::unique_ptr<scan_visit> self) {
        future<scan_core::next_result> next = self->scan->next_page();
        self->done.follow(next);
        next.then([self = std::move(self)](const expected<scan_core::next_result>& arrived) mutable {
            if (!arrived) return self->done.set(arrived.error());
            if (!*arrived) return self->done.set({});
            if (self->visit(**arrived)) resume(std::move(self));
        });
    }

    bool visit(const scanned_result& page) {
        try {
            if (done.cancel_requested()) was_cancelled().raise();
            function(page.answer);
        } catch (...) {
            scan->give_back(page);
            done.set(error::from_current_exception());
            return false;
        }
        scan->finish(*page.receipt);
        return true;
    }

    std::shared_ptr<scan_core> scan;
    std::function<void(const result&)> function;
    promise<void> done{scan->home()};
};

}  // namespace

future<untyped_scanner> untyped_scanner::open(const session& db, std::string keyspace, std::string table,
                                              scan_options options,
                                              std::span<const std::string_view> fields) {
    return std::make_shared<scan_opening>(db, std::move(options))
        ->start(std::move(keyspace), std::move(table), fields);
}

/// Requests hold the core itself. This is a second count, of those who want its rows.
untyped_scanner::untyped_scanner(const std::shared_ptr<scan_core>& core)
    : core_{core.get(), [kept = core](scan_core*) { kept->stop_reading_ahead(); }} {}

future<std::optional<scanned_result>> untyped_scanner::next_page() { return core().next_page(); }

future<void> untyped_scanner::for_each_page(std::function<void(const result&)> function) {
    static_cast<void>(core());
    auto visit = std::make_unique<scan_visit>(core_, std::move(function));
    future<void> finished = visit->done.get_future();
    scan_visit::resume(std::move(visit));
    return finished;
}

scan_checkpoint untyped_scanner::checkpoint() const { return core().state().encode(); }

scan_progress untyped_scanner::progress() const { return core().state().progress(); }

void untyped_scanner::finish(const scanned_result& page) {
    if (const auto scan = page.receipt->scan.lock()) scan->finish(*page.receipt);
}

void untyped_scanner::give_back(const scanned_result& page) {
    if (const auto scan = page.receipt->scan.lock()) scan->give_back(page);
}

scan_core& untyped_scanner::core() const {
    if (!core_) throw error{errc::invalid_argument, "this scanner is empty, because it was moved from"};
    return *core_;
}

}  // namespace cql::detail
