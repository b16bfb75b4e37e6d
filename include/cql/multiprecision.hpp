#pragma once

#include <iterator>
#include <limits>
#include <string>
#include <vector>

#include <boost/multiprecision/cpp_dec_float.hpp>
#include <boost/multiprecision/cpp_int.hpp>

#include <cql/decimal.hpp>

/// Codecs for Boost.Multiprecision. Include this before any use of them.
namespace cql {
namespace detail {

template <class Number, int Kind>
concept multiprecision = boost::multiprecision::is_number<Number>::value &&
                         boost::multiprecision::number_category<Number>::value == Kind;

}  // namespace detail

/// `cpp_int`, `int128_t` and the other integers suit `varint`. A number that does not fit is an error.
template <detail::multiprecision<boost::multiprecision::number_kind_integer> Integer>
struct codec<Integer> : detail::accepting<type_id::varint> {
    static std::string name() { return "a Boost.Multiprecision integer"; }

    static void encode(const Integer& value, const type&, byte_writer& out) {
        const unbounded number{value};
        std::vector<std::uint8_t> digits{0};
        export_bits(number, std::back_inserter(digits), 8);  // Of its magnitude.
        const std::span<std::byte> bytes = std::as_writable_bytes(std::span{digits});
        if (number < 0) detail::negate(bytes);
        out.append(detail::shortest_varint(bytes));
    }

    static Integer decode(bytes_view bytes, const type&) {
        if (bytes.empty()) detail::throw_wrong_size(0);
        blob magnitude = detail::to_blob(bytes);
        if (detail::is_negative(bytes)) detail::negate(magnitude);
        const auto* const digits = reinterpret_cast<const std::uint8_t*>(magnitude.data());
        unbounded number;
        import_bits(number, digits, digits + magnitude.size(), 8);
        if (detail::is_negative(bytes)) number = -number;

        using limits = std::numeric_limits<Integer>;
        if (limits::is_bounded && (number < unbounded{limits::lowest()} || number > unbounded{limits::max()}))
            detail::throw_bad_value("the number is out of range");
        return static_cast<Integer>(number);
    }

private:
    using unbounded = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                    boost::multiprecision::et_off>;
};

/// `cpp_dec_float` suits `decimal`, but has no scale: 1.50 is read as 1.5. Reading more digits than it has is
/// an error. Binding rounds off the guard digits that its arithmetic keeps beyond those.
template <unsigned Digits, class Exponent, class Allocator,
          boost::multiprecision::expression_template_option Option>
struct codec<
    boost::multiprecision::number<boost::multiprecision::cpp_dec_float<Digits, Exponent, Allocator>, Option>>
    : detail::accepting<type_id::decimal> {
    using real =
        boost::multiprecision::number<boost::multiprecision::cpp_dec_float<Digits, Exponent, Allocator>,
                                      Option>;

    static std::string name() { return "cpp_dec_float<" + std::to_string(Digits) + '>'; }

    static void encode(const real& value, const type& as, byte_writer& out) {
        codec<decimal>::encode(to_decimal(value), as, out);
    }

    static real decode(bytes_view bytes, const type& as) {
        const decimal exact = codec<decimal>::decode(bytes, as);
        const real value{to_string(exact)};
        if (std::is_neq(to_decimal(value) <=> exact))
            detail::throw_bad_value("it would lose digits; use cql::decimal");
        return value;
    }

private:
    static decimal to_decimal(const real& value) {
        const std::optional<decimal> exact = decimal::parse(value.str(Digits));
        if (!exact) detail::throw_bad_value("the number is out of range, or is no number");
        return *exact;
    }
};

}  // namespace cql
