#pragma once

#include <optional>
#include <string>

#include <cql/builder/expressions.hpp>
#include <cql/session.hpp>

namespace cql {

/// A built statement that the cluster has parsed, for the session that prepared it. Any number of threads may
/// bind it at once.
class prepared_query {
public:
    prepared_query(const prepared& parsed, value_list values) noexcept
        : parsed_{parsed}, values_{std::move(values)} {}

    /// Takes a value for each `cql::marker`, in the order of the text. The builder's own values stay.
    template <class... Values>
    [[nodiscard]] statement bind(const Values&... values) const {
        return parsed_.bind(values_, values...);
    }

    /// All markers of the text, also those of the builder's own values.
    [[nodiscard]] std::span<const column> parameters() const noexcept { return parsed_.parameters(); }

private:
    prepared parsed_;
    value_list values_;
};

/// What the four builders have in common. Each is a value, which can be copied and built on, and converts to
/// a `statement` that is marked idempotent or not. Their setters return their object, by value if that was a
/// temporary.
///
/// Errors: what cannot be written as CQL, such as an empty name, throws `errc::invalid_argument`. The server
/// judges the rest.
class built_query {
public:
    virtual ~built_query() = default;

    [[nodiscard]] std::string text() const { return assemble().text(); }
    /// Whether running it twice is certain to do no harm, by the C++ types of its values.
    [[nodiscard]] bool is_idempotent() const { return !is_write() || assemble().can_repeat(); }

    /// The statement, with a value for each `cql::marker` in the order of the text.
    template <class... Values>
    [[nodiscard]] statement bind(const Values&... values) const {
        const detail::fragment whole = assemble();
        statement made{whole.text(), whole.values(), values...};
        if (is_write()) made.idempotent(whole.can_repeat());
        return made;
    }
    operator statement() const { return bind(); }

    /// For a statement that is run often. The types of its markers then settle whether it is idempotent.
    future<prepared_query> prepare(const session& db) const;

protected:
    built_query() = default;
    built_query(const built_query&) = default;
    built_query(built_query&&) = default;
    built_query& operator=(const built_query&) = default;
    built_query& operator=(built_query&&) = default;

private:
    [[nodiscard]] virtual detail::fragment assemble() const = 0;
    [[nodiscard]] virtual bool is_write() const noexcept { return true; }
};

}  // namespace cql
