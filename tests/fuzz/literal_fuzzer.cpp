// The input is a type, a line break, and what is then taken both for a literal and for the bytes of a value.
#include <algorithm>
#include <chrono>
#include <map>
#include <vector>

#include <cql/codecs.hpp>

#include "fuzz.hpp"

namespace {

struct point {
    std::optional<cql::varint> x;
    std::vector<std::string> tags;
};
BOOST_DESCRIBE_STRUCT(point, (), (x, tags))

cql::type user_type(std::string_view, std::string_view) {
    return cql::type::udt("k", "point", {"x", "Y", "tags"},
                          {cql::type_id::varint, cql::type_id::date, cql::type::set(cql::type_id::text)});
}

template <class T>
std::optional<T> unless_refused(std::invocable auto make) {
    try {
        return make();
    } catch (const cql::error&) {
        return std::nullopt;
    }
}

/// Bytes may differ once, where a value leaves out its last fields.
void check_literal_of(const cql::value& any) {
    const cql::value again = cql::value::parse(any.type(), any.to_literal());
    fuzz::require(cql::value::parse(any.type(), again.to_literal()) == again);
    fuzz::require(again == any || !any.type().parameters().empty());
}

template <class... Types>
void decode_as_each(const cql::type& as, cql::bytes_view bytes) {
    ((cql::codec<Types>::accepts(as) &&
      unless_refused<Types>([&] { return cql::codec<Types>::decode(bytes, as); })),
     ...);
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view input{reinterpret_cast<const char*>(data), size};
    const std::size_t line = std::min(input.find('\n'), size);
    const auto as =
        unless_refused<cql::type>([&] { return cql::type::parse(input.substr(0, line), user_type); });
    if (!as) return 0;
    const std::string_view rest = input.substr(std::min(line + 1, size));
    const cql::bytes_view bytes = cql::detail::as_bytes(rest);

    if (const auto parsed = unless_refused<cql::value>([&] { return cql::value::parse(*as, rest); })) {
        fuzz::require(parsed->is_null() || cql::value::from_bytes(*as, parsed->bytes()) == *parsed);
        check_literal_of(*parsed);
    }
    if (const auto valid = unless_refused<cql::value>([&] { return cql::value::from_bytes(*as, bytes); }))
        check_literal_of(*valid);
    decode_as_each<std::int32_t, cql::decimal, std::chrono::seconds, std::chrono::year_month_day, point,
                   std::vector<float>, std::vector<cql::value>, std::map<std::string, std::vector<int>>,
                   std::tuple<cql::value, cql::value>>(*as, bytes);
    return 0;
}
