// The parts of binding that are no templates: matching values to markers by name, and the errors.
#include <algorithm>

#include <fmt/format.h>

#include <cql/statement.hpp>

#include "base/error_codes.hpp"
#include "base/text.hpp"

namespace cql {
namespace {

std::string list_markers(const detail::bind_target& target) {
    return detail::join(target.parameters, [](const column& each) {
        return fmt::format("{} {}", each.name, to_string(each.type));
    });
}

/// The exact name beats one in other letters, and then a value named by hand beats a field.
detail::name_source* best_source(std::span<detail::name_source> sources, std::string_view name) {
    const auto rank = [&](const detail::name_source& each) {
        if (!detail::equals_ignoring_case(each.name, name)) return 0;
        return 1 + (each.is_field ? 0 : 1) + (each.name == name ? 2 : 0);
    };
    const auto best = std::ranges::max_element(sources, {}, rank);
    if (best == sources.end() || rank(*best) == 0) return nullptr;
    if (std::ranges::count(sources, rank(*best), rank) > 1) {
        throw error{
            errc::wrong_value_count,
            fmt::format("several values are named for the marker \"{}\"; give one with cql::named", name)};
    }
    return &*best;
}

}  // namespace

void detail::throw_value_count(const bind_target& target, std::size_t given) {
    const std::string markers = list_markers(target);
    throw error{errc::wrong_value_count,
                fmt::format("the statement has {} marker(s){}, but {} value(s) were given{}",
                            target.parameters.size(), markers.empty() ? "" : " (" + markers + ")", given,
                            given == 1 && target.parameters.size() > 1
                                ? "; to bind a struct's members, use cql::fields_of"
                                : "")};
}

void detail::rethrow_binding(const bind_target& target, std::size_t index, std::string (*type_name)()) {
    try {
        throw;
    } catch (const error& reason) {
        const column& marker = target.parameters[index];
        throw error{errc_of(reason), fmt::format("cannot bind value {} ({}) to \"{}\" ({}) of {}.{}: {}",
                                                 index + 1, type_name(), marker.name, to_string(marker.type),
                                                 marker.keyspace, marker.table, reason.what())};
    }
}

void detail::encode_by_name(const bind_target& target, byte_buffer& out, std::span<name_source> sources,
                            bool names_differ) {
    std::size_t next = 0;
    for (std::size_t index = 0; index < target.parameters.size(); ++index) {
        const std::string& name = target.parameters[index].name;
        // Fields mostly come in the order of their markers.
        const bool in_order = names_differ && next < sources.size() && sources[next].name == name;
        name_source* const source = in_order ? &sources[next] : best_source(sources, name);
        if (!source) {
            throw error{
                errc::wrong_value_count,
                fmt::format("no value is named for the marker \"{}\"; the names given are {}, and cql::unset "
                            "leaves a column alone",
                            name, join(sources, [](const name_source& each) { return each.name; }))};
        }
        source->encode(target, index, source->value, out);
        source->used = true;
        next = static_cast<std::size_t>(source - sources.data()) + 1;
    }
    for (const name_source& source : sources) {
        if (source.used || source.is_field) continue;
        throw error{errc::wrong_value_count,
                    fmt::format("the value named \"{}\" has no marker; the markers are {}", source.name,
                                list_markers(target))};
    }
}

}  // namespace cql
