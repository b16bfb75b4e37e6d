// The command line that every benchmark client takes: words of the form NAME=VALUE. runner/cases.py writes
// them, and the clients in other languages read the same names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace bench {

/// What one request does. Only cqlpp has those from `text` on, which are all a `select`.
enum class work : std::uint8_t {
    select,  ///< Reads a key and its text.
    page,    ///< Reads partition 0 in one answer.
    insert,  ///< Writes a key and `insert_text`.
    upload,  ///< Writes a key and a blob.
    batch,   ///< `batch_size` inserts of one key, unlogged.
    text,
    builder,
    mapper,
};

/// How requests are issued. Only cqlpp has those from `coroutine` on.
enum class way : std::uint8_t {
    callback,  ///< Each completion issues the next request.
    future,    ///< Each application thread submits its share of `in_flight`, waits for each, and repeats.
    paced,     ///< At a fixed rate, whether or not answers come.
    idle,      ///< None are.
    coroutine,
    awaitable,  ///< Asio's coroutines.
    bulk,
    scanner,
    stream,  ///< One statement through all its pages.
};

using setting_map = std::map<std::string, std::string, std::less<>>;

struct options {
    /// `own` names the settings that only this client has, with their defaults. A bad command line ends the
    /// process.
    options(int argc, char** argv, setting_map own = {});

    [[nodiscard]] int number(const std::string& setting) const;
    [[nodiscard]] bool is_write() const { return what >= work::insert && what <= work::batch; }

    setting_map settings;
    std::uint16_t port;  ///< On 127.0.0.1.
    work what;
    way how;
    std::string cql;
    std::string shape;  ///< Which types the rows are read into.
    std::size_t in_flight;
    std::size_t threads;
    std::size_t rows;    ///< Of a page.
    std::int64_t tally;  ///< What they must add up to: see workload.hpp.
    std::size_t bytes;   ///< Of an upload.
    std::int64_t rate;   ///< Paced requests a second.
    bool tls;
    bool lz4;
    double warm_up;
    double seconds;
    std::uint64_t requests;  ///< Unless 0, the run ends after so many, with no warm-up: for callgrind.
};

}  // namespace bench
