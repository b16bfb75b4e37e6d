#pragma once

#include <any>
#include <cstdint>
#include <memory>
#include <string>

#include <cql/consistency.hpp>
#include <cql/expected.hpp>
#include <cql/policy.hpp>
#include <cql/result.hpp>

namespace cql {

/// A statement, batch or page as it starts. It has no value or literal, if it is valid CQL.
struct request_summary {
    std::string operation;  ///< Such as `SELECT` or `BATCH INSERT`; empty if the text is not CQL.
    std::string keyspace;   ///< That of the table, or else the session's.
    std::string table;      ///< Empty unless it is about one.
    /// With `?` for each literal, and no comments. The distinct ones of a batch, with `; ` between them. Of
    /// anything but a read or write only the first word, since such statements can have passwords.
    std::string text;
    std::size_t batch_size = 0;  ///< 0 unless it is a `batch`.
    cql::consistency consistency = cql::consistency::local_quorum;
    std::int32_t page_size = 0;
    std::any context;  ///< The option of that name.
};

/// Follows one request, and is destroyed when that ends. The calls come one at a time, on the request's loop;
/// or on the caller's thread for a request that is refused at once.
class request_watcher {
public:
    virtual ~request_watcher() = default;

    /// When an attempt has ended, with its answer or without.
    virtual void on_attempt(const finished_attempt& /*attempt*/) {}
    /// Just before the future completes.
    virtual void on_end(const expected<result>& outcome, bool idempotent) = 0;
};

/// Called for each request on the thread that starts it, and so from any number at once. It returns null to
/// pass the request over. Neither it nor a watcher may block; what they throw is logged.
using request_observer = std::function<std::unique_ptr<request_watcher>(const request_summary&)>;

}  // namespace cql
