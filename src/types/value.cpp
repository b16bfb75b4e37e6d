#include <ostream>

#include <fmt/format.h>

#include <cql/value.hpp>

#include "base/error_codes.hpp"
#include "types/literal.hpp"
#include "types/value_rules.hpp"

namespace cql {

value value::from_bytes(cql::type as, bytes_view bytes) {
    value made = null(std::move(as));
    made.bytes_ = detail::validated(made.type_, bytes);
    return made;
}

value value::parse(cql::type as, std::string_view literal) {
    value made = null(std::move(as));
    made.bytes_ = detail::parse_literal(made.type_, literal);
    return made;
}

std::string value::to_literal() const { return detail::spell_literal(type_, bytes_); }

void value::throw_converting(const error& reason, const std::string& other, bool is_reading) const {
    const std::string own = "a value of type " + to_string(type_);
    throw error{detail::errc_of(reason), fmt::format("cannot convert {} to {}: {}", is_reading ? own : other,
                                                     is_reading ? other : own, reason.what())};
}

std::ostream& operator<<(std::ostream& out, const value& any) { return out << any.to_literal(); }

void codec<value>::encode(const value& any, const type& as, byte_writer& out) {
    if (!detail::can_hold(as, any.type())) {
        const std::string own = to_string(any.type());
        throw error{errc::type_mismatch,
                    own == to_string(as)
                        ? "its user type has other fields than the statement knows; prepare it again"
                        : "it is of type " + own};
    }
    out.append(any.bytes());
}

value codec<value>::decode(bytes_view bytes, const type& as) {
    value read = value::null(as);
    read.bytes_ = detail::to_blob(bytes);
    return read;
}

}  // namespace cql
