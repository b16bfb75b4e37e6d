#include "options.hpp"

#include <algorithm>
#include <charconv>
#include <memory>
#include <span>
#include <utility>

#include "workload.hpp"

namespace bench {
namespace {

[[noreturn]] void reject(std::string_view argument) { fail("bad argument '" + std::string(argument) + "'"); }

template <class Number>
Number parse(std::string_view text, Number least, Number most) {
    Number value{};
    const char* const end = std::to_address(text.end());
    const auto parsed = std::from_chars(std::to_address(text.begin()), end, value);
    if (parsed.ec != std::errc{} || parsed.ptr != end) reject(text);
    if (value >= least && value <= most) return value;
    reject(text);
}

/// `names` are in the order of the enum.
template <class Enum>
Enum choose(std::string_view name, std::initializer_list<std::string_view> names) {
    const auto* const found = std::ranges::find(names, name);
    if (found == names.end()) reject(name);
    return static_cast<Enum>(found - names.begin());
}

setting_map read_settings(std::span<char*> words, setting_map settings) {
    settings.insert({
        {"port", "9042"},
        {"work", "select"},
        {"way", "callback"},
        {"cql", "SELECT k, v FROM bench.kv WHERE k = ?"},
        {"shape", "wide"},
        {"in_flight", "64"},
        {"threads", "1"},
        {"rows", "0"},
        {"tally", "0"},
        {"bytes", "0"},
        {"rate", "1000"},
        {"tls", "0"},
        {"lz4", "0"},
        {"warm_up", "0.15"},
        {"seconds", "1"},
        {"requests", "0"},
    });
    for (const std::string_view word : words) {
        const std::size_t equals = word.find('=');
        const auto setting = settings.find(word.substr(0, equals));
        if (equals == std::string_view::npos || setting == settings.end()) reject(word);
        setting->second = word.substr(equals + 1);
    }
    return settings;
}

}  // namespace

options::options(int argc, char** argv, setting_map own)
    : settings{read_settings({argv + 1, argv + argc}, std::move(own))},
      port{parse<std::uint16_t>(settings["port"], 1, UINT16_MAX)},
      what{choose<work>(settings["work"],
                        {"select", "page", "insert", "upload", "batch", "text", "builder", "mapper"})},
      how{choose<way>(settings["way"], {"callback", "future", "paced", "idle", "coroutine", "awaitable",
                                        "bulk", "scanner", "stream"})},
      cql{settings["cql"]},
      shape{settings["shape"]},
      in_flight{parse<std::size_t>(settings["in_flight"], 1, 32768)},
      threads{parse<std::size_t>(settings["threads"], 1, in_flight)},
      rows{static_cast<std::size_t>(number("rows"))},
      tally{parse<std::int64_t>(settings["tally"], INT64_MIN, INT64_MAX)},
      bytes{static_cast<std::size_t>(number("bytes"))},
      rate{parse<std::int64_t>(settings["rate"], 1, 10'000'000)},
      tls{number("tls") != 0},
      lz4{number("lz4") != 0},
      warm_up{parse(settings["warm_up"], 0.0, 3600.0)},
      seconds{parse(settings["seconds"], 0.001, 3600.0)},
      requests{static_cast<std::uint64_t>(number("requests"))} {}

int options::number(const std::string& setting) const { return parse(settings.at(setting), 0, 1 << 30); }

}  // namespace bench
