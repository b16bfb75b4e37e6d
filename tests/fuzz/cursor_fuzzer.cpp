// Cursors from outside: any text is refused cleanly, and any paging state comes back.
#include <cql/cursor.hpp>
#include <cql/error.hpp>

#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const cql::cursor_key key{std::string(32, 'a'), {std::string(32, 'b')}};
    const cql::bytes_view input = std::as_bytes(std::span{data, size});
    try {
        fuzz::require(key.open(cql::cursor{cql::detail::as_text(input)}, {}).empty());
    } catch (const cql::error& refusal) {
        fuzz::require(refusal.code() == cql::errc::bad_cursor);
    }
    const cql::bytes_view context = input.first(size / 2);
    fuzz::require(key.open(key.seal(input, context), context) == cql::detail::to_blob(input));
    return 0;
}
