#include "session/schema_wait.hpp"

#include <algorithm>

#include "control/node_tables.hpp"
#include "session/session_core.hpp"

namespace cql::detail {
namespace {

using namespace std::chrono_literals;

class schema_wait : public std::enable_shared_from_this<schema_wait> {
public:
    schema_wait(worker& owner, const uuid& coordinator, schema_change change, std::function<void(bool)> done)
        : worker_{owner}, coordinator_{coordinator}, change_{std::move(change)}, done_{std::move(done)} {}

    void start(io::instant deadline) {
        const io::duration left = deadline - worker_.loop().now();
        const io::duration patience = std::min(worker_.core().values().schema_agreement_timeout, left);
        worker_.later(patience, [self = shared_from_this()] { self->stop_polling(); });
        // The control connection may be down, and then has no snapshot to wait for.
        const io::duration limit =
            patience + std::min(worker_.core().values().connect_timeout, left - patience);
        worker_.later(limit, [self = shared_from_this()] { self->finish(false); });
        poll();
    }

private:
    /// The coordinator if possible: another node may not have heard of the change, and see agreement without
    /// it.
    [[nodiscard]] connection* choose_connection() const {
        if (const pool* const first = worker_.routes().pool_of(coordinator_); first && first->is_up())
            return first->ready();
        for (const auto& each : worker_.routes().pools()) {
            if (each && each->ready()) return each->ready();
        }
        return nullptr;
    }

    void poll() {
        if (!polling_ || worker_.is_stopped()) return;
        connection* const link = choose_connection();
        if (!link) return poll_later();
        read_tables(*link, schema_version_queries(), worker_.core().values().connect_timeout,
                    [self = shared_from_this()](expected<std::vector<table_rows>> tables) {
                        if (!self->polling_) return;
                        self->agreed_ = self->shows_agreement(tables);
                        self->agreed_ ? self->stop_polling() : self->poll_later();
                    });
    }

    [[nodiscard]] bool shows_agreement(const expected<std::vector<table_rows>>& tables) const {
        try {
            return schema_versions_agree(
                *tables, [&](const uuid& host) { return worker_.routes().seems_alive(host); });
        } catch (const error&) {
            return false;
        }
    }

    void poll_later() {
        worker_.later(pause_, [self = shared_from_this()] { self->poll(); });
        pause_ = std::min<io::duration>(2 * pause_, 200ms);
    }

    void stop_polling() {
        if (!std::exchange(polling_, false)) return;
        worker_.core().refresh_schema(change_, worker_.loop(),
                                      [self = shared_from_this()] { self->finish(self->agreed_); });
    }

    void finish(bool agreed) {
        polling_ = false;
        if (done_) std::exchange(done_, nullptr)(agreed);
    }

    worker& worker_;
    uuid coordinator_;
    schema_change change_;
    std::function<void(bool)> done_;
    io::duration pause_ = 10ms;
    bool polling_ = true;
    bool agreed_ = false;
};

}  // namespace

void await_schema(worker& owner, const uuid& coordinator, const schema_change& change, io::instant deadline,
                  std::function<void(bool)> done) {
    if (change.change != schema_change::verb::created) owner.core().statements().begin_epoch();
    std::make_shared<schema_wait>(owner, coordinator, change, std::move(done))->start(deadline);
}

}  // namespace cql::detail
