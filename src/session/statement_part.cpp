#include "session/statement_part.hpp"

#include <fmt/format.h>

#include "session/session_core.hpp"

namespace cql::detail {

statement_traits admit(statement_body& part, session_core& core, std::string_view keyspace) {
    if (part.bind_error) [[unlikely]]
        throw *part.bind_error;
    if (const prepared_statement* const bound = target_of(part)) [[likely]] {
        if (bound->session == core.statements().session_id()) [[likely]]
            return bound->traits;
        throw error{errc::invalid_argument,
                    "this statement was prepared by another session; prepare it on this one"};
    }
    if (!part.text) throw error{errc::invalid_argument, "this statement is empty, because it was moved from"};
    if (const auto known =
            part.text->has_values ? core.find_prepared(preparation_key(part, keyspace)) : nullptr) {
        adopt(part, known);
        return known->traits;
    }

    const statement_traits traits = classify(part.text->text);
    if (traits.is == statement_traits::kind::use) throw use_is_refused();
    if (traits.markers != 0 && !part.text->has_values) {
        throw error{errc::wrong_value_count,
                    fmt::format("the statement has {} marker(s), but no values were given", traits.markers)};
    }
    return traits;
}

void adopt(statement_body& part, const ref<const prepared_statement>& fresh) {
    if (part.target && target_of(part)->confirm(*fresh)) return;
    if (!part.text) {
        throw error{
            errc::statement_changed,
            "the types of the statement's markers have changed since its values were bound, as when a table "
            "is dropped and made anew; run the text again, or prepare it again"};
    }
    part.values.assign([&](byte_buffer& out) { part.text->encode(*fresh, out); });
    part.target = fresh;
}

void refuse_write(statement_body& part) {
    if (!part.target && !part.text) return;
    if ((part.target ? target_of(part)->traits : classify(part.text->text)).is !=
        statement_traits::kind::write)
        return;
    part.bind_error = std::make_shared<const error>(errc::invalid_argument,
                                                    "a write has no pages to read; run it with execute");
}

bool has_unset_value(const statement_body& part) {
    for (byte_reader in{part.values.view()}; in.remaining() != 0;) {
        if (in.read_cell().size == cell::unset_size) return true;
    }
    return false;
}

}  // namespace cql::detail
