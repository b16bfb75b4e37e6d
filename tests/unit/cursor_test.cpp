#include <cql/cursor.hpp>

#include "support/failures.hpp"

using cql::detail::as_bytes;
using cql::detail::as_text;
using test::check_error;
using test::failure_of;

namespace {

constexpr std::string_view secret = "0123456789abcdef0123456789abcdef";

}  // namespace

TEST_CASE("a cursor hides its paging state, and no change to it goes unseen") {
    const cql::cursor_key key{secret};
    const std::string state = std::string{"the key of the last row"}.substr(GENERATE(0, 1, 2));
    const cql::cursor sealed = key.seal(as_bytes(state), as_bytes("context"));
    CHECK(as_text(key.open(cql::cursor{' ' + sealed.text() + "\r\n"}, as_bytes("context"))) == state);
    CHECK(sealed != key.seal(as_bytes(state), as_bytes("context")));

    const auto refused = [&](const std::string& text, std::string_view context = "context") {
        check_error(failure_of([&] { return key.open(cql::cursor{text}, as_bytes(context)); }),
                    cql::errc::bad_cursor);
    };
    for (std::size_t at = 0; at < sealed.text().size(); ++at) {
        std::string changed = sealed.text();
        changed[at] = changed[at] == 'A' ? 'B' : 'A';
        refused(changed);
        refused(sealed.text().substr(0, at) + "%");
        if (at != 0) refused(sealed.text().substr(0, at));
    }
    refused(sealed.text(), "contexu");
    refused(std::string(300'000, 'A'));
}

TEST_CASE("a cursor key can be changed without breaking cursors in use") {
    const cql::cursor old = cql::cursor_key{secret}.seal(as_bytes("state"), {});
    const cql::cursor_key rotated{std::string(40, 'n'), {std::string{secret}}};
    CHECK(as_text(rotated.open(old, {})) == "state");
    check_error(
        failure_of([&] { return cql::cursor_key{secret}.open(rotated.seal(as_bytes("state"), {}), {}); }),
        cql::errc::bad_cursor);
    check_error(failure_of([] { return cql::cursor_key{"password"}; }), cql::errc::invalid_argument,
                {"32 bytes"});
}
