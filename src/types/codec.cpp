#include <fmt/format.h>

#include <cql/codec.hpp>

#include "base/text.hpp"
#include "types/lexer.hpp"

namespace cql::detail {
namespace {

/// Adds the fields of each user type in `described`, which its name does not show.
void describe_user_types(const type& described, std::string& text) {
    if (described.id() == type_id::udt) {
        const std::string opening = fmt::format("; {} is {{", to_string(described));
        if (text.contains(opening)) return;
        const type* field = described.parameters().data();
        text += opening +
                join(described.field_names(),
                     [&](const std::string& name) { return spell_name(name) + ": " + to_string(*field++); }) +
                '}';
    }
    for (const type& each : described.parameters()) describe_user_types(each, text);
}

}  // namespace

std::string integer_name(bool is_signed, std::size_t size) {
    return fmt::format("std::{}int{}_t", is_signed ? "" : "u", 8 * size);
}

std::string template_name(std::string_view outer, const std::string& argument) {
    return fmt::format("{}<{}>", outer, argument);
}

void throw_mismatch(const type& with) {
    std::string reason = "the types do not match";
    describe_user_types(with, reason);
    throw error{errc::type_mismatch, std::move(reason)};
}

void throw_bad_value(const char* reason) { throw error{errc::bad_value, reason}; }

void throw_wrong_size(std::size_t found) {
    if (found == 0)
        throw_bad_value("it is empty (zero bytes), which is neither null nor a value; use cql::maybe_empty");
    throw error{errc::bad_value, fmt::format("it has {} bytes, which no value of its type has", found)};
}

void throw_null(std::string (*name)()) {
    throw error{errc::null_value, fmt::format("it is null; use std::optional<{}>", name())};
}

}  // namespace cql::detail

void cql::codec<cql::blob>::assign(blob& target, bytes_view bytes, const type&) {
    target.assign(bytes.begin(), bytes.end());
}
