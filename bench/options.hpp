// The command line that every benchmark client takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "workload.hpp"

namespace bench {

enum class style : std::uint8_t {
    callback,  ///< Each completion issues the next request.
    future,    ///< The main thread submits `in_flight` requests, waits for each, and repeats.
};

using setting_map = std::map<std::string, int>;

struct options {
    std::uint16_t port = 0;  ///< On 127.0.0.1.
    workload work = workload::select;
    std::size_t in_flight = 1;
    double seconds = 0;
    style mode = style::callback;
    setting_map settings;
};

/// Reads `PORT WORKLOAD IN_FLIGHT SECONDS callback|future [NAME=VALUE...]`.
/// `defaults` names the settings that this client has. A bad command line ends the process.
options parse_options(int argc, char** argv, setting_map defaults = {});

}  // namespace bench
