#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "simulator/workload.hpp"

namespace simulator {

/// Does harm, and in time undoes it.
class faults {
public:
    faults(stage& where, workload& load) noexcept : stage_{where}, load_{load} {}

    [[nodiscard]] static std::vector<std::string_view> names();

    void make_one();
    /// Lets time pass, and ends the faults whose time is up.
    void advance(nanoseconds time);
    void end_all();

private:
    struct kind;
    static const std::vector<kind>& kinds();
    [[nodiscard]] bool applies(const kind& fault) const;

    [[nodiscard]] stage::member& any_member();
    /// With these two, the fault counts as a hit only if that node owes an answer.
    [[nodiscard]] stage::member& victim();
    stage::member& aimed_at(stage::member& node);
    void end_later(std::function<void()> undo);
    /// The same, unless the node has left by then.
    void end_later(std::size_t node, std::function<void()> undo);
    void heal(std::size_t node);
    /// For the next few requests of some kind, on one node or any.
    void add_rule(cql::testing::fault_action action);

    void partition();
    void restart();
    void restart_all_elsewhere();
    void change_address();
    void join();
    void leave();
    void replace();
    void lose_events();
    void send_false_event();
    void change_schema();
    void change_tablets();
    void reshard();
    void refuse();
    void corrupt();
    void close();

    stage& stage_;
    workload& load_;
    std::multimap<std::chrono::steady_clock::time_point, std::function<void()>> endings_;
    std::string_view making_;
    bool reaches_requests_ = false;  ///< Whether the fault being made does so at once.
    std::vector<std::pair<std::string_view, std::size_t>> rules_;  ///< Their kinds and numbers.
};

}  // namespace simulator
