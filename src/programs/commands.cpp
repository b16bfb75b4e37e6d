#include "programs/commands.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace cql::programs {

std::string routing_line(const server::cluster& nodes) {
    return fmt::format("routed={} misrouted={}", nodes.routing().routed, nodes.routing().misrouted);
}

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
    const auto number = [&](std::size_t index) {
        return index < words.size() ? detail::parse_integer<std::size_t>(words[index]) : std::nullopt;
    };
    const auto is = [&](std::string_view command, std::size_t arguments) {
        return words.size() == arguments + 1 && words[0] == command;
    };
    try {
        if (is("routing", 0)) return routing_line(nodes);
        if (is("join", 1)) {
            nodes.join({.datacenter = std::string{words[1]}});
        } else if (is("reshard", 2) && number(1) && number(2)) {
            nodes.reshard(*number(1), *number(2));
        } else if (is("split-tablets", 2)) {
            nodes.split_tablets(words[1], words[2]);
        } else if (is("merge-tablets", 2)) {
            nodes.merge_tablets(words[1], words[2]);
        } else if (is("move-tablets", 2)) {
            nodes.move_tablets(words[1], words[2]);
        } else if (words.size() == 2 && number(1) && commands.contains(words[0])) {
            commands.at(words[0])(nodes, *number(1));
        } else {
            return fmt::format(
                "error: expected join and a datacenter; one of {} and a node's number; reshard, a node's "
                "number and a count; "
                "split-tablets, merge-tablets or move-tablets, a keyspace and a table; or routing",
                detail::join(commands, [](const auto& entry) { return entry.first; }));
        }
        return "ok";
    } catch (const std::exception& failure) {
        return fmt::format("error: {}", failure.what());
    }
}

}  // namespace cql::programs
