#pragma once

#include <memory>
#include <string_view>

#include <cql/detail/binding.hpp>
#include <cql/detail/shared_bytes.hpp>
#include <cql/options.hpp>

namespace cql {

class prepared;

class session;

namespace detail {

/// A statement without its options: text, or a prepared statement with its encoded values, or both.
struct statement_body {
    /// Keeps the exception being handled as `bind_error`.
    void keep_bind_error();

    ref<const bind_target> target{};
    shared_bytes values{};  ///< Encoded for `target`.
    ref<const statement_text> text{};
    std::shared_ptr<const error> bind_error{};
};

}  // namespace detail

/// CQL with its values and options, ready for `session::execute`. It owns all that it needs, and can be
/// copied and run any number of times. If a value did not suit its marker, running it fails with that error.
class statement : public detail::with_options {
public:
    /// Text without values is sent as it is. Text with values, given as to `prepared::bind`, is prepared on
    /// first use.
    template <class... Values>
    explicit statement(std::string_view text, const Values&... values)
        : statement{detail::make_text(text, values...)} {}

    [[nodiscard]] std::string_view text() const noexcept;
    /// The markers; none for text that has yet to be bound.
    [[nodiscard]] std::span<const column> parameters() const noexcept;
    /// The encoded value of one of `parameters()`; none if it is null or unset. Throws
    /// `errc::invalid_argument` if there is no such marker, and the error if binding failed.
    [[nodiscard]] std::optional<bytes_view> bound_value(std::size_t index) const;
    /// Those set on it, or on its `prepared`.
    [[nodiscard]] cql::options own_options() const;

private:
    friend class prepared;
    friend class session;
    friend detail::statement_access;

    explicit statement(detail::ref<const detail::statement_text> text) noexcept;
    /// With no values yet, and the options of `source`, if there is one.
    statement(const prepared* source, detail::ref<const detail::bind_target> target) noexcept;

    template <class... Values>
    statement(detail::ref<const detail::bind_target> target, const prepared* source, const Values&... values)
        : statement{source, std::move(target)} {
        try {
            body_.values.assign(
                [&](byte_writer& out) { detail::encode_values(*body_.target, out, values...); });
        } catch (...) {
            body_.keep_bind_error();
        }
    }

    detail::statement_body body_;
};

/// What `session::inspect` can tell of a statement without running it.
struct statement_info {
    bool is_write = false;
    bool is_conditional = false;
    /// Whether it may be sent again when its fate is unknown. Never for a write with values that has yet to
    /// be prepared, which may turn out to be to a counter.
    bool is_idempotent = false;
    bool has_timestamp = false;  ///< As an option, its own or the session's.
    /// Whether it is a write that a logged or unlogged batch takes, and has no condition.
    bool fits_batch = false;
    std::optional<token> partition;  ///< If it names just one, and that is known.
    std::size_t size = 0;            ///< About how many bytes it holds.
};

/// A statement that the cluster has parsed, for the session that prepared it. Cheap to copy. Any number of
/// threads may bind it at once. Options set on it are the starting point of each statement bound later.
class prepared : public detail::with_options {
public:
    explicit prepared(detail::ref<const detail::bind_target> target) noexcept : target_{std::move(target)} {}
    prepared(const prepared&) = default;  // Also serves as the move, so that none is ever empty.
    prepared& operator=(const prepared&) = default;

    /// Checks and encodes one value for each marker: in order, or all by `cql::named` and `cql::fields_of`.
    /// `std::nullopt` binds null, and `cql::unset` leaves a column alone.
    template <class... Values>
    [[nodiscard]] statement bind(const Values&... values) const {
        return statement{target_, this, values...};
    }

    [[nodiscard]] std::string_view text() const noexcept;
    /// The markers, each with the name and type of its column.
    [[nodiscard]] std::span<const column> parameters() const noexcept;

private:
    friend detail::statement_access;

    detail::ref<const detail::bind_target> target_;
};

struct detail::statement_access {
    static auto& body(auto& query) noexcept { return query.body_; }
    static const bind_target& target(const prepared& source) noexcept { return *source.target_; }
    static auto& options(auto& query) noexcept { return query.options_; }
};

}  // namespace cql
