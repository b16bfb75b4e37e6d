#pragma once

#include <array>
#include <string>
#include <string_view>
#include <type_traits>

#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>

#include <cql/codec.hpp>

namespace cql {
namespace detail {

template <class Enum>
struct enumerator {
    Enum value;
    std::string_view name;
};

template <class Enum, template <class...> class List, class... Descriptors>
consteval auto enumerators_in(List<Descriptors...>) {
    return std::array<enumerator<Enum>, sizeof...(Descriptors)>{{{Descriptors::value, Descriptors::name}...}};
}

}  // namespace detail

/// An enum listed with `BOOST_DESCRIBE_ENUM` is its enumerator's name in a text column, and its number in an
/// integer column. A value that is not listed is an error, both ways.
template <class Enum>
    requires boost::describe::has_describe_enumerators<Enum>::value
struct codec<Enum> {
    static std::string name() { return "a described enum"; }
    static bool accepts(const type& as) noexcept {
        return codec<std::string_view>::accepts(as) || codec<number>::accepts(as);
    }

    static void encode(Enum value, const type& as, byte_writer& out) {
        const std::string_view text = find(&entry::value, value).name;
        if (codec<std::string_view>::accepts(as)) return codec<std::string_view>::encode(text, as, out);
        codec<number>::encode(static_cast<number>(value), as, out);
    }
    static Enum decode(bytes_view bytes, const type& as) {
        if (codec<std::string_view>::accepts(as)) return find(&entry::name, detail::as_text(bytes)).value;
        const number stored = codec<number>::decode(bytes, as);
        for (const entry& each : entries) {
            if (static_cast<number>(each.value) == stored) return each.value;
        }
        throw_unlisted();
    }

private:
    using number =
        std::conditional_t<std::is_signed_v<std::underlying_type_t<Enum>>, std::int64_t, std::uint64_t>;
    using entry = detail::enumerator<Enum>;
    static constexpr auto entries =
        detail::enumerators_in<Enum>(boost::describe::describe_enumerators<Enum>{});

    static const entry& find(auto member, auto wanted) {
        for (const entry& each : entries) {
            if (each.*member == wanted) return each;
        }
        throw_unlisted();
    }
    [[noreturn]] static void throw_unlisted() {
        detail::throw_bad_value("it is none of the enum's described values");
    }
};

}  // namespace cql
