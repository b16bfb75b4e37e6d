#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <cql/detail/bytes.hpp>

namespace cql {

/// A place in a statement's rows that is safe to hand to a browser: URL-safe text, encrypted and
/// authenticated, that works only with the statement and values that it came from. Empty is the start, and
/// behind the last page.
class cursor {
public:
    cursor() = default;
    /// Takes any text. It is checked when it is used, and refused as `errc::bad_cursor`.
    explicit cursor(std::string_view text);

    [[nodiscard]] const std::string& text() const noexcept { return text_; }
    [[nodiscard]] bool empty() const noexcept { return text_.empty(); }

    friend bool operator==(const cursor&, const cursor&) = default;

private:
    std::string text_;
};

/// The application's secret for its cursors. Cheap to copy, and thread-safe.
class cursor_key {
public:
    static constexpr std::size_t min_size = 32;

    /// `secret` is random bytes or text, the same wherever cursors are exchanged. Cursors made with an
    /// `earlier` one are still accepted, so that it can be changed. Throws `errc::invalid_argument` if one is
    /// too short.
    explicit cursor_key(std::string_view secret, const std::vector<std::string>& earlier = {});
    cursor_key(const cursor_key&) = default;  // Also serves as the move, so that none is ever empty.
    cursor_key& operator=(const cursor_key&) = default;

    /// The cursor of a paging state. `context` says what it is for, and must be given again to open it.
    [[nodiscard]] cursor seal(bytes_view paging_state, bytes_view context) const;
    /// The reverse. Throws `errc::bad_cursor`.
    [[nodiscard]] blob open(const cursor& sealed, bytes_view context) const;

private:
    std::shared_ptr<const std::vector<std::string>> secrets_;
};

/// What `session::fill_page` gives: as many rows as were asked for, or fewer at the end. The server cannot
/// always tell that a full page is the last, so the last one may be empty.
template <class T>
struct filled_page {
    std::vector<T> rows;
    blob paging_state;  ///< Empty at the end.
    cursor next;        ///< The same, if a key was given.
};

}  // namespace cql
