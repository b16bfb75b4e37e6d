#pragma once

#include <iterator>
#include <string>

#include <cql/codec.hpp>

/// The codecs of `list`, `set` and `map`, for any container that looks like a standard one.
namespace cql {
namespace detail {

template <class Range>
using element_of = std::iter_value_t<decltype(std::begin(std::declval<const Range&>()))>;

template <class T>
concept convertible_value = encodable<T> || decodable<T>;

template <class Range>
concept range_of_values = convertible_value<element_of<Range>> && !std::is_array_v<Range>;

template <class Range>
using key_of = std::remove_const_t<typename element_of<Range>::first_type>;
template <class Range>
using mapped_of = typename element_of<Range>::second_type;

template <class Range>
concept range_of_pairs = convertible_value<key_of<Range>> && convertible_value<mapped_of<Range>>;

template <class Range>
concept growable =
    requires(Range& range, element_of<Range> element) { range.insert(range.end(), std::move(element)); };

/// What lists, sets and maps share. The server stores an empty one as null, so null reads as empty.
template <class Range>
struct collection_codec {
    static Range null()
        requires growable<Range>
    {
        return {};
    }

protected:
    /// A view, such as a span, owns no more than its elements do.
    static constexpr bool is_view = !growable<Range> && !requires { std::tuple_size<Range>::value; };

    static void encode_each(const Range& range, byte_writer& out, const auto& encode_element) {
        out.write(checked_cast<std::int32_t>(std::distance(std::begin(range), std::end(range))));
        for (const auto& element : range) encode_element(element);
    }

    template <class T>
    static void encode_part(const T& value, const type& as, byte_writer& out) {
        if constexpr (requires { codec<T>::is_null(value); }) {
            if (codec<T>::is_null(value)) throw_bad_value("a collection cannot hold null");
        }
        encode_cell(value, as, out);
    }

    static Range decode_each(bytes_view bytes, std::size_t cells_each, const auto& decode_element) {
        Range range;
        if (bytes.empty()) return range;
        byte_reader in{bytes};
        const std::size_t count = in.read_count(cells_each * sizeof(std::int32_t));
        if constexpr (requires { range.reserve(count); }) range.reserve(count);
        for (std::size_t i = 0; i < count; ++i) range.insert(range.end(), decode_element(in));
        if constexpr (requires { typename Range::key_type; }) {
            if (range.size() != count) throw_bad_value("the container takes two of its keys for the same");
        }
        return range;
    }
};

}  // namespace detail

/// A sequence suits a list or a set. A set suits only a set, as it would lose a list's order and repeats.
template <detail::range_of_values Range>
struct codec<Range> : detail::collection_codec<Range> {
    using element = detail::element_of<Range>;
    static constexpr bool is_set = requires { typename Range::key_type; };
    static constexpr bool borrows = codec::is_view || detail::borrowing<element>;

    static std::string name() { return (is_set ? "a set of " : "a sequence of ") + codec<element>::name(); }
    static bool accepts(const type& as) {
        return (as.id() == type_id::set || (as.id() == type_id::list && !is_set)) &&
               codec<element>::accepts(as.parameters()[0]);
    }
    static void encode(const Range& range, const type& as, byte_writer& out)
        requires encodable<element>
    {
        const type& inner = as.parameters()[0];
        codec::encode_each(range, out, [&](const element& each) { codec::encode_part(each, inner, out); });
    }
    static Range decode(bytes_view bytes, const type& as)
        requires decodable<element> && detail::growable<Range>
    {
        const type& inner = as.parameters()[0];
        return codec::decode_each(bytes, 1, [&](detail::byte_reader& in) {
            return detail::decode_cell<element>(in.read_cell(), inner);
        });
    }
};

/// A map, or any other range of pairs.
template <detail::range_of_pairs Range>
struct codec<Range> : detail::collection_codec<Range> {
    using key = detail::key_of<Range>;
    using mapped = detail::mapped_of<Range>;
    static constexpr bool borrows = codec::is_view || detail::borrowing<key> || detail::borrowing<mapped>;

    static std::string name() { return "a map from " + codec<key>::name() + " to " + codec<mapped>::name(); }
    static bool accepts(const type& as) {
        return as.id() == type_id::map && codec<key>::accepts(as.parameters()[0]) &&
               codec<mapped>::accepts(as.parameters()[1]);
    }
    static void encode(const Range& range, const type& as, byte_writer& out)
        requires encodable<key> && encodable<mapped>
    {
        const std::span<const type> inner = as.parameters();
        codec::encode_each(range, out, [&](const auto& entry) {
            codec::encode_part(entry.first, inner[0], out);
            codec::encode_part(entry.second, inner[1], out);
        });
    }
    static Range decode(bytes_view bytes, const type& as)
        requires decodable<key> && decodable<mapped> && detail::growable<Range>
    {
        const std::span<const type> inner = as.parameters();
        return codec::decode_each(bytes, 2, [&](detail::byte_reader& in) {
            key first = detail::decode_cell<key>(in.read_cell(), inner[0]);
            return std::pair<key, mapped>{std::move(first),
                                          detail::decode_cell<mapped>(in.read_cell(), inner[1])};
        });
    }
};

}  // namespace cql
