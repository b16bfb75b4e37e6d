#include <fmt/core.h>

#include <cql/statement.hpp>

#include "base/text.hpp"
#include "session/prepared_statement.hpp"

namespace cql {

void detail::throw_value_count(const bind_target& target, std::size_t given) {
    const std::string markers = join(target.parameters, [](const column& each) {
        return fmt::format("{} {}", each.name, to_string(each.type));
    });
    throw error{errc::wrong_value_count,
                fmt::format("the statement has {} marker(s){}, but {} value(s) were given",
                            target.parameters.size(), markers.empty() ? "" : " (" + markers + ")", given)};
}

void detail::throw_unsuitable() { throw error{errc::type_mismatch, "the types do not match"}; }

void detail::rethrow_binding(const bind_target& target, std::size_t index, std::string (*type_name)()) {
    try {
        throw;
    } catch (const error& reason) {
        const column& marker = target.parameters[index];
        throw error{
            static_cast<errc>(reason.code().value()),
            fmt::format("cannot bind value {} ({}) to \"{}\" ({}) of {}.{}: {}", index + 1, type_name(),
                        marker.name, to_string(marker.type), marker.keyspace, marker.table, reason.what())};
    }
}

void statement::keep_bind_error() {
    bind_error_ =
        std::make_shared<const error>(error::from_current_exception().with_outcome(outcome::not_executed));
}

std::string_view prepared::text() const noexcept { return detail::prepared_statement::of(*target_).text; }

}  // namespace cql
