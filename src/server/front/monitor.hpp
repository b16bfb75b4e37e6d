#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <cql/testing/faults.hpp>

#include "server/front/request.hpp"

namespace cql::server {

/// Sees each request of a cluster before its node does: it keeps the log, and picks the faults.
class monitor {
public:
    void record(bool on) noexcept { recording_ = on; }
    [[nodiscard]] std::vector<testing::received_request> take_requests() { return std::exchange(log_, {}); }

    /// Returns its number, for `hits`.
    std::size_t add_fault(testing::fault rule);
    void clear_faults() noexcept { faults_.clear(); }
    /// Throws `errc::invalid_argument` if no fault has had that number.
    [[nodiscard]] std::size_t hits(std::size_t fault) const;

    /// Lets an EXECUTE be known by its text, also on a node that does not know the statement.
    void learn(bytes_view statement_id, std::string_view text);

    /// While this is false, `log` and `fault_for` do nothing.
    [[nodiscard]] bool is_watching() const noexcept { return recording_ || !faults_.empty(); }
    void log(const request& incoming, std::size_t node, std::size_t connection,
             std::chrono::steady_clock::time_point at);
    /// What is to be done instead of answering a request, if anything. It counts as one of the fault's times.
    [[nodiscard]] std::optional<testing::fault_action> fault_for(const request& incoming, std::size_t node);

private:
    [[nodiscard]] std::string_view text_of(bytes_view statement_id) const;
    [[nodiscard]] std::string_view text_of(const batch_child& child) const;
    [[nodiscard]] std::string_view text_of(const request& incoming) const;
    [[nodiscard]] bool matches(const testing::fault_match& when, const request& incoming,
                               std::size_t node) const;

    bool recording_ = false;
    std::vector<testing::received_request> log_;
    std::map<std::size_t, testing::fault> faults_;  ///< By number.
    std::vector<std::size_t> hits_;
    std::map<std::string, std::string, std::less<>> texts_;  ///< By statement id.
};

}  // namespace cql::server
