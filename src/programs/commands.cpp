#include "programs/commands.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace cql::programs {

std::string obey(server::cluster& nodes, std::string_view line) {
    using action = void (*)(server::cluster&, std::size_t);
    static const std::map<std::string_view, action> commands{
        {"stop", [](server::cluster& of, std::size_t node) { of.stop(node); }},
        {"start", [](server::cluster& of, std::size_t node) { of.start(node); }},
        {"leave", [](server::cluster& of, std::size_t node) { of.leave(node); }},
        {"replace", [](server::cluster& of, std::size_t node) { of.replace(node, false); }},
        {"change-address", [](server::cluster& of, std::size_t node) { of.change_address(node); }},
        {"forget-prepared", [](server::cluster& of, std::size_t node) { of.forget_prepared(node); }},
    };
    const std::vector<std::string_view> words = detail::split(line, ' ');
    const bool has_two_words = words.size() == 2;
    const auto node = has_two_words ? detail::parse_integer<std::size_t>(words[1]) : std::nullopt;
    try {
        if (has_two_words && words[0] == "join") {
            nodes.join({.datacenter = std::string{words[1]}});
        } else if (node && commands.contains(words[0])) {
            commands.at(words[0])(nodes, *node);
        } else {
            return fmt::format("error: expected join and a datacenter, or one of {} and a node's number",
                               detail::join(commands, [](const auto& entry) { return entry.first; }));
        }
        return "ok";
    } catch (const std::exception& failure) {
        return fmt::format("error: {}", failure.what());
    }
}

}  // namespace cql::programs
