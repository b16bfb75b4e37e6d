#include "server/engine/script.hpp"

#include "base/text.hpp"
#include "server/engine/engine.hpp"
#include "server/language/parser.hpp"
#include "server/rejection.hpp"

namespace cql::server {

void run_script(database& db, std::string_view text, std::chrono::system_clock::time_point now) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    if (!detail::is_utf8(text) || text.find('\0') != std::string_view::npos) {
        throw error{errc::invalid_argument, "the script is not UTF-8 text; save it in that encoding"};
    }
    std::string keyspace;
    for (cursor in{text}; !in.at_end();) {
        if (in.accept(";")) continue;
        const cursor start = in;
        try {
            const answer result = run(db, compile(db, parse_next(in), keyspace), {.now = now});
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
