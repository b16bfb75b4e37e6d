// What the two halves of the DataStax client share.
#pragma once

#include <memory>

#include <cassandra.h>

#include "workload.hpp"

namespace bench {

struct release {
    void operator()(CassBatch* handle) const { cass_batch_free(handle); }
    void operator()(CassCluster* handle) const { cass_cluster_free(handle); }
    void operator()(CassFuture* handle) const { cass_future_free(handle); }
    void operator()(CassIterator* handle) const { cass_iterator_free(handle); }
    void operator()(CassSession* handle) const { cass_session_free(handle); }
    void operator()(CassStatement* handle) const { cass_statement_free(handle); }
    void operator()(const CassPrepared* handle) const { cass_prepared_free(handle); }
    void operator()(const CassResult* handle) const { cass_result_free(handle); }
};

template <class T>
using owned = std::unique_ptr<T, release>;

inline void check(CassError code) {
    if (code != CASS_OK) fail(cass_error_desc(code));
}

/// Reads and checks the answer to a select of `key`.
void read_point(const CassResult* answer, std::int64_t key, bool owns);

/// Reads every value of a page, and gives their tally.
using page_reader = std::int64_t (*)(const CassResult*);

/// Ends the process if there is no such shape.
page_reader reader_of(std::string_view shape);

}  // namespace bench
