#include "server/engine/script.hpp"

#include "base/text.hpp"
#include "server/engine/engine.hpp"
#include "server/language/parser.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

void check_encoding(std::string_view text) {
    for (std::size_t start = 0; start < text.size();) {
        const std::string_view line = text.substr(start, text.find_first_of("\r\n", start) - start);
        if (!detail::is_utf8(line) || line.contains('\0')) {
            throw error{errc::invalid_argument,
                        fmt::format("{} this line is not UTF-8 text; save the script in that encoding",
                                    position_after(text.substr(0, start)))};
        }
        start += line.size() + 1;
    }
}

}  // namespace

void run_script(database& db, std::string_view text, std::chrono::system_clock::time_point now) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    check_encoding(text);
    // Each write takes the next microsecond, and a client's first write must be later than them all.
    const execution call{.now = now, .backdated_by = std::chrono::microseconds{std::ssize(text)}};
    std::string keyspace;
    for (cursor in{text}; !in.at_end();) {
        if (in.accept(";")) continue;
        const cursor start = in;
        try {
            const answer result = run(db, compile(db, parse_next(in), keyspace), call);
            if (const auto* chosen = std::get_if<keyspace_choice>(&result)) keyspace = chosen->name;
        } catch (const error& problem) {
            server_details details = *problem.server();
            if (!details.message.starts_with("line ")) details.message.insert(0, start.position() + " ");
            throw error{std::move(details)};
        }
    }
    db.unannounced.clear();
}

}  // namespace cql::server
