#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "simulator/stage.hpp"

namespace simulator {

/// Makes requests whose effects can be told apart afterwards, and holds the driver to its promises about
/// them.
class workload {
public:
    explicit workload(stage& where) noexcept : stage_{where} {}

    void submit_one();
    /// Cancels some of those in flight, and returns whether there were any that can be.
    bool cancel_some();
    [[nodiscard]] std::size_t in_flight() const noexcept { return in_flight_; }

    /// From now on no fault explains a lost connection, or a request that is not sent.
    void expect_calm() noexcept { calm_ = true; }
    /// Once the faults are over: checks what the cluster holds against what each caller was told.
    void expect_right_effects();

private:
    enum class kind : std::uint8_t {
        read,
        scan,
        prepare,
        alter,
        overwrite,
        mark,
        append,
        batch,
        count,
        claim
    };

    /// Its place in `ledger_` is also the key that it writes to, or for an overwrite the value.
    struct entry {
        int number = 0;
        kind is = kind::read;
        int key = 0;
        std::chrono::steady_clock::time_point deadline;
        int completions = 0;
        std::optional<cql::error> failure;
    };

    [[nodiscard]] cql::future<cql::result> execute(const entry& request, const cql::session& db);
    [[nodiscard]] cql::statement read(const entry& request, const cql::session& db);
    cql::future<void> await(entry& request, cql::future<cql::result> pending);
    cql::future<void> prepare(entry& request, cql::session db);
    cql::future<void> scan(entry& request, cql::session db, int page_size);
    void check_answer(entry& request, const cql::expected<cql::result>& answer);
    void complete(entry& request, const std::optional<cql::error>& failure);
    void expect_applied(const entry& request, std::size_t times);

    stage& stage_;
    std::deque<entry> ledger_;
    std::vector<cql::future<void>> cancellable_;
    std::size_t in_flight_ = 0;
    bool calm_ = false;
};

}  // namespace simulator
