#pragma once

#include <string>
#include <tuple>
#include <utility>

#include <cql/codec.hpp>

/// The codec of `tuple`, for `std::tuple` and `std::pair`.
namespace cql {
namespace detail {

/// Whether `T` is made of fields by a codec of the library's, and not by one of the user's own.
template <class T>
concept made_of_fields = requires { typename codec<T>::field_types; };

template <class T>
void write_field(const T& value, const type& as, byte_buffer& out) {
    if (binds_unset(value)) throw_bad_value("a field cannot be unset; it is written with the others");
    encode_cell(value, as, out);
}

/// A value may end before its last fields, which are then null.
template <class T>
[[gnu::always_inline]] inline void read_field(byte_reader& in, T& target, const type& as) {
    if (in.remaining() == 0) [[unlikely]] {
        target = null_as<T>(as);
    } else {
        read_value(in, target, as);
    }
}

template <class Tuple, class Indexes = std::make_index_sequence<std::tuple_size_v<Tuple>>>
struct tuple_codec;

template <class Tuple, std::size_t... Index>
struct tuple_codec<Tuple, std::index_sequence<Index...>> {
    template <std::size_t At>
    using part = std::remove_cvref_t<std::tuple_element_t<At, Tuple>>;
    using field_types = std::tuple<part<Index>...>;

    static constexpr bool borrows =
        ((borrowing<part<Index>> || std::is_reference_v<std::tuple_element_t<Index, Tuple>>) || ...);
    static constexpr bool is_readable =
        ((decodable<part<Index>> && std::same_as<part<Index>, std::tuple_element_t<Index, Tuple>>) && ...);

    static std::string name() {
        std::string names;
        ((names += (Index == 0 ? "" : ", ") + codec<part<Index>>::name()), ...);
        return "a tuple of (" + names + ')';
    }
    static bool accepts(const type& as) {
        return as.id() == type_id::tuple && as.parameters().size() == sizeof...(Index) &&
               (codec<part<Index>>::accepts(as.parameters()[Index]) && ...);
    }
    static auto tie(const Tuple& value) noexcept { return std::tie(std::get<Index>(value)...); }

    static void encode(const Tuple& value, const type& as, byte_writer& out)
        requires(encodable<part<Index>> && ...)
    {
        (write_field(std::get<Index>(value), as.parameters()[Index], out), ...);
    }
    static Tuple decode(bytes_view bytes, const type& as)
        requires is_readable
    {
        return assigned<Tuple>(bytes, as);
    }
    static void assign(Tuple& target, bytes_view bytes, const type& as)
        requires is_readable
    {
        byte_reader in{bytes};
        const type* const fields = as.parameters().data();
        (read_field(in, std::get<Index>(target), fields[Index]), ...);
        expect_end(in);
    }
};

}  // namespace detail

template <class... Parts>
    requires(sizeof...(Parts) > 0 && (detail::has_codec<std::remove_cvref_t<Parts>> && ...))
struct codec<std::tuple<Parts...>> : detail::tuple_codec<std::tuple<Parts...>> {};

template <class First, class Second>
    requires detail::has_codec<std::remove_cvref_t<First>> && detail::has_codec<std::remove_cvref_t<Second>>
struct codec<std::pair<First, Second>> : detail::tuple_codec<std::pair<First, Second>> {};

}  // namespace cql
