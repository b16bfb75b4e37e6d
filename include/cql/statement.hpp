#pragma once

#include <memory>
#include <string_view>

#include <cql/detail/binding.hpp>
#include <cql/options.hpp>

namespace cql {

namespace detail {
class execution;
class page_cursor;
}  // namespace detail

/// CQL with its values and options, ready for `session::execute`. It owns all that it needs, and can be
/// copied and run any number of times. If a value did not suit its marker, running it fails with that error.
class statement : public detail::with_options<statement> {
public:
    /// Text without values is sent as it is. Text with values, one for each `?`, is prepared on first use.
    template <class... Values>
    explicit statement(std::string_view text, const Values&... values)
        : text_{detail::make_text(text, values...)} {}

    /// Continues where a `result::paging_state()` of the same statement and values left off, or starts at
    /// the beginning if it is empty. Like `page_size`, it lets `result::rows` give a page that is not the
    /// last.
    statement& paging_state(bytes_view state) & {
        paging_state_ = std::make_shared<const blob>(detail::to_blob(state));
        return *this;
    }
    statement paging_state(bytes_view state) && { return std::move(paging_state(state)); }

private:
    friend class prepared;
    friend class session;
    friend detail::execution;
    friend detail::page_cursor;

    template <class... Values>
    statement(detail::ref<const detail::bind_target> target, const detail::option_values& options,
              const Values&... values)
        : target_{std::move(target)} {
        options_ = options;
        try {
            detail::encode_values(*target_, values_, values...);
        } catch (...) {
            keep_bind_error();
        }
    }

    void keep_bind_error();
    [[nodiscard]] const detail::option_values& options() const noexcept { return options_; }

    detail::ref<const detail::bind_target> target_;
    detail::byte_buffer values_;  ///< Encoded for `target_`.
    detail::ref<const detail::statement_text> text_;
    std::shared_ptr<const blob> paging_state_;
    std::shared_ptr<const error> bind_error_;
};

/// A statement that the cluster has parsed, for the session that prepared it. Cheap to copy. Any number of
/// threads may bind it at once. Options set on it are the starting point of each statement bound later.
class prepared : public detail::with_options<prepared> {
public:
    explicit prepared(detail::ref<const detail::bind_target> target) noexcept : target_{std::move(target)} {}
    prepared(const prepared&) = default;  // Also serves as the move, so that none is ever empty.
    prepared& operator=(const prepared&) = default;

    /// Checks and encodes one value for each marker, in order. `std::nullopt` binds null, and `cql::unset`
    /// leaves a column alone.
    template <class... Values>
    [[nodiscard]] statement bind(const Values&... values) const {
        return statement{target_, options_, values...};
    }

    [[nodiscard]] std::string_view text() const noexcept;
    /// The markers, each with the name and type of its column.
    [[nodiscard]] std::span<const column> parameters() const noexcept { return target_->parameters; }

private:
    detail::ref<const detail::bind_target> target_;
};

}  // namespace cql
