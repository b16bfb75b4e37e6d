#include <fmt/format.h>

#include <cql/batch.hpp>

#include "session/prepared_statement.hpp"

namespace cql {

void detail::statement_body::keep_bind_error() {
    bind_error =
        std::make_shared<const error>(error::from_current_exception().with_outcome(outcome::not_executed));
}

detail::statement_text::statement_text(std::string_view cql, bool any_values, std::size_t size)
    : text{cql}, has_values{any_values}, values_size{size} {}

statement::statement(detail::ref<const detail::statement_text> text) noexcept
    : body_{.text = std::move(text)} {}

statement::statement(const prepared* source, detail::ref<const detail::bind_target> target) noexcept
    : body_{.target = std::move(target)} {
    if (source) options_ = detail::statement_access::options(*source);
    options_.asks_for_page = false;
}

std::string_view statement::text() const noexcept {
    if (body_.target) return detail::prepared_statement::of(*body_.target).text;
    return body_.text ? std::string_view{body_.text->text} : std::string_view{};
}

std::span<const column> statement::parameters() const noexcept {
    return body_.target ? std::span{body_.target->parameters} : std::span<const column>{};
}

std::optional<bytes_view> statement::bound_value(std::size_t index) const {
    if (body_.bind_error) body_.bind_error->raise();
    if (index >= parameters().size()) {
        throw error{errc::invalid_argument, fmt::format("there is no value {}: the statement has {} bound",
                                                        index, parameters().size())};
    }
    const detail::cell found = detail::nth_value(body_.values.view(), index);
    return found.is_null() ? std::nullopt : std::optional{found.bytes()};
}

options statement::own_options() const {
    cql::options own;
    detail::statement_access::options(own) = options_;
    return own;
}

batch& batch::add(statement write) & {
    // Growing from one would move every statement several times.
    constexpr std::size_t usual_size = 16;
    if (empty()) body_.parts.reserve(usual_size);

    const detail::option_values& own = detail::statement_access::options(write);
    detail::statement_body& added =
        body_.parts.emplace_back(std::move(detail::statement_access::body(write)));
    body_.all_idempotent = body_.all_idempotent && own.idempotent.value_or(false);
    body_.some_not_idempotent = body_.some_not_idempotent || !own.idempotent.value_or(true);
    if (own.timestamp || (own.rare && own.rare->keyspace)) {
        added.bind_error =
            std::make_shared<const error>(errc::invalid_argument,
                                          "a statement in a batch cannot have a timestamp or keyspace option "
                                          "of its own; set it on the batch, or "
                                          "write USING TIMESTAMP or keyspace.table");
    }
    return *this;
}

std::string_view prepared::text() const noexcept { return detail::prepared_statement::of(*target_).text; }
std::span<const column> prepared::parameters() const noexcept { return target_->parameters; }

}  // namespace cql
