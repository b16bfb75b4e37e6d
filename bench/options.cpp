#include "options.hpp"

#include <charconv>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace bench {
namespace {

[[noreturn]] void reject(std::string_view argument) { fail("bad argument '" + std::string(argument) + "'"); }

template <class Number>
Number number(std::string_view text, Number least, Number most) {
    Number value{};
    const char* const end = std::to_address(text.end());
    const auto parsed = std::from_chars(std::to_address(text.begin()), end, value);
    if (parsed.ec != std::errc{} || parsed.ptr != end) reject(text);
    if (value >= least && value <= most) return value;
    reject(text);
}

workload parse_workload(std::string_view name) {
    for (std::size_t i = 0; i < workloads.size(); ++i) {
        if (workloads.at(i).name == name) return static_cast<workload>(i);
    }
    reject(name);
}

style parse_style(std::string_view name) {
    if (name == "callback") return style::callback;
    if (name == "future") return style::future;
    reject(name);
}

}  // namespace

options parse_options(int argc, char** argv, setting_map defaults) {
    const std::vector<std::string_view> args(argv, argv + argc);
    if (args.size() < 6) {
        fail("usage: CLIENT PORT WORKLOAD IN_FLIGHT SECONDS callback|future [NAME=VALUE...]");
    }
    options parsed{
        .port = number<std::uint16_t>(args[1], 1, 65535),
        .work = parse_workload(args[2]),
        .in_flight = number<std::size_t>(args[3], 1, 32768),
        .seconds = number(args[4], 0.001, 3600.0),
        .mode = parse_style(args[5]),
        .settings = std::move(defaults),
    };
    for (std::size_t i = 6; i < args.size(); ++i) {
        const std::size_t equals = args[i].find('=');
        const auto setting = parsed.settings.find(std::string(args[i].substr(0, equals)));
        if (equals == std::string_view::npos || setting == parsed.settings.end()) reject(args[i]);
        setting->second = number(args[i].substr(equals + 1), 0, 1 << 30);
    }
    return parsed;
}

}  // namespace bench
