#pragma once

#include <string>

#include <cql/detail/containers.hpp>
#include <cql/detail/described.hpp>
#include <cql/detail/items.hpp>
#include <cql/detail/vint.hpp>
#include <cql/tuples.hpp>

/// The codecs of `list`, `set`, `map` and `vector`, for any container that looks like a standard one.
namespace cql {
namespace detail {

template <class Range>
concept range_of_values = !std::is_array_v<Range> && !described<Range> && has_codec<element_of<Range>>;

/// Its elements lie in memory as those of a vector of their own width do on the wire, but for byte order.
template <class Range>
concept range_of_words =
    (std::floating_point<element_of<Range>> || std::signed_integral<element_of<Range>>) &&
    sizeof(element_of<Range>) >= 4 && std::contiguous_iterator<decltype(std::begin(std::declval<Range&>()))>;

/// The elements of a list or set, or the entries of a map.
template <class T>
struct collection_source {
    byte_reader in;
    const type* parameters;
    bool is_map;

    T read() {
        if constexpr (pair_like<T>) {
            if (is_map) return {next<typename T::first_type>(0), next<typename T::second_type>(1)};
        }
        return next<T>(0);
    }
    [[gnu::always_inline]] void read_into(T& element) {
        if constexpr (pair_like<T>) {
            if (is_map) return read_into(element.first, element.second);
        }
        read_value(in, element, parameters[0]);
    }
    [[gnu::always_inline]] void read_into(auto& key, auto& mapped) {
        read_value(in, key, parameters[0]);
        read_value(in, mapped, parameters[1]);
    }

    template <class Part>
    Part next(std::size_t parameter) {
        return decode_cell<Part>(in.read_cell(), parameters[parameter]);
    }
};

template <class T>
struct vector_source {
    byte_reader in;
    const type& as;
    std::size_t width;

    T read() { return codec<T>::decode(next(), as); }
    void read_into(T& element) { decode_value(element, next(), as); }
    bytes_view next() { return in.take(width != 0 ? width : read_unsigned_vint(in)); }
};

}  // namespace detail

/// A sequence suits a list, a set and a vector, and if it holds pairs also a map. A set or map suits no list
/// or vector, as it would lose their order and repeats.
template <detail::range_of_values Range>
struct codec<Range> {
    using element = detail::element_of<Range>;
    static constexpr bool is_readable = decodable<element> && detail::fillable<Range>;
    /// A view, such as a span, owns no more than its elements do.
    static constexpr bool borrows =
        !(detail::fillable<Range> || detail::fixed_size<Range>) || detail::borrowing<element>;

    static std::string name() {
        if constexpr (detail::mapping<Range>) {
            return "a map from " + codec<typename Range::key_type>::name() + " to " +
                   codec<typename Range::mapped_type>::name();
        } else if constexpr (detail::fixed_size<Range>) {
            return "an array of " + std::to_string(std::tuple_size_v<Range>) + ' ' + codec<element>::name();
        } else {
            return (detail::keyed<Range> ? "a set of " : "a sequence of ") + codec<element>::name();
        }
    }

    static bool accepts(const type& as) {
        const std::span<const type> inner = as.parameters();
        if constexpr (detail::pair_like<element>) {
            if (as.id() == type_id::map) {
                return codec<typename element::first_type>::accepts(inner[0]) &&
                       codec<typename element::second_type>::accepts(inner[1]);
            }
        }
        if constexpr (detail::fixed_size<Range>) {
            if (as.id() == type_id::vector && as.dimension() != std::tuple_size_v<Range>) return false;
        }
        const bool has_order = as.id() == type_id::list || as.id() == type_id::vector;
        return (has_order ? !detail::keyed<Range> : as.id() == type_id::set && !detail::mapping<Range>) &&
               codec<element>::accepts(inner[0]);
    }

    /// The server stores an empty collection as null, so null reads as empty. A vector is never empty.
    static Range null(const type& as)
        requires is_readable && (!detail::fixed_size<Range>)
    {
        if (as.id() == type_id::vector) detail::throw_null(&name);
        return {};
    }

    static void encode(const Range& range, const type& as, byte_writer& out)
        requires encodable<element>
    {
        if constexpr (!detail::keyed<Range>) {
            if (as.id() == type_id::vector) return encode_vector(range, as, out);
        }
        const std::size_t start = out.size();
        const std::size_t count = detail::size_of(range);
        out.write(detail::checked_cast<std::int32_t>(count));
        if (!encode_words(range, as, out)) {
            for (const auto& each : range) encode_entry(each, as, out);
        }
        if (as.id() != type_id::list && count > 1) detail::put_in_order(as, out, start);
    }

    static Range decode(bytes_view bytes, const type& as)
        requires is_readable
    {
        return detail::assigned<Range>(bytes, as);
    }

    static void assign(Range& target, bytes_view bytes, const type& as)
        requires is_readable
    {
        if constexpr (!detail::keyed<Range>) {
            if (as.id() == type_id::vector) return assign_vector(target, bytes, as);
        }
        detail::collection_source<element> source{detail::byte_reader{bytes}, as.parameters().data(),
                                                  as.id() == type_id::map};
        const std::size_t count = bytes.empty() ? 0 : source.in.read_count(sizeof(std::int32_t));
        if (assign_words(target, count, source.in.rest(), as)) return;
        detail::fill(target, count, source);
        detail::expect_end(source.in);
    }

private:
    static constexpr std::size_t word_cell_size = sizeof(std::int32_t) + sizeof(element);

    /// Whether a list or set of so many is worth converting in one go, and has numbers of the same width.
    static bool has_many_words(const type& as, std::size_t count) noexcept {
        return count >= 16 && as.parameters()[0].width() == sizeof(element);
    }
    /// These two are false if it has to go element by element.
    static bool encode_words(const Range& range, const type& as, byte_writer& out) {
        if constexpr (detail::range_of_words<Range>) {
            const std::span words{range};
            if (!has_many_words(as, words.size())) return false;
            detail::copy_to_cells<sizeof(element)>(out.extend(words.size() * word_cell_size),
                                                   std::as_bytes(words));
        }
        return detail::range_of_words<Range>;
    }
    static bool assign_words(Range& target, std::size_t count, bytes_view cells, const type& as) {
        if constexpr (detail::range_of_words<Range> && detail::overwritable<Range>) {
            if (!has_many_words(as, count) || cells.size() != count * word_cell_size) return false;
            detail::resize(target, count);
            return detail::copy_from_cells<sizeof(element)>(std::as_writable_bytes(std::span{target}).data(),
                                                            cells);
        }
        return false;
    }

    template <class T>
    static const T& present(const T& item) {
        if (detail::binds_null(item) || detail::binds_unset(item)) detail::throw_null_item();
        return item;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used at once
    }

    /// `entry` is as the range gives it, so that a map's keys are not copied.
    static void encode_entry(const auto& entry, const type& as, byte_writer& out) {
        const std::span<const type> inner = as.parameters();
        if constexpr (detail::pair_like<element>) {
            if (as.id() == type_id::map) {
                detail::encode_cell(present(entry.first), inner[0], out);
                return detail::encode_cell(present(entry.second), inner[1], out);
            }
        }
        if constexpr (!detail::mapping<Range>) detail::encode_cell(present<element>(entry), inner[0], out);
    }

    static void encode_vector(const Range& range, const type& as, byte_writer& out) {
        const type& inner = as.parameters()[0];
        const std::size_t width = detail::packed_width(inner);
        detail::check_dimension(as, detail::size_of(range));
        if constexpr (detail::range_of_words<Range>) {
            if (width == sizeof(element))
                return detail::copy_swapped<sizeof(element)>(out.extend(as.dimension() * width),
                                                             std::as_bytes(std::span{range}));
        }
        byte_writer one;
        for (const element& each : range) {
            one.truncate(0);
            codec<element>::encode(present(each), inner, one);
            detail::write_vector_element(out, one.view(), width);
        }
    }

    static void assign_vector(Range& target, bytes_view bytes, const type& as) {
        const type& inner = as.parameters()[0];
        const std::size_t width = detail::packed_width(inner);
        if (width != 0 ? bytes.size() != std::uint64_t{width} * as.dimension()
                       : bytes.size() < as.dimension()) [[unlikely]]
            detail::throw_wrong_size(bytes.size());
        if constexpr (detail::range_of_words<Range> && detail::overwritable<Range>) {
            if (width == sizeof(element)) {
                detail::resize(target, as.dimension());
                return detail::copy_swapped<sizeof(element)>(std::as_writable_bytes(std::span{target}).data(),
                                                             bytes);
            }
        }
        detail::vector_source<element> source{detail::byte_reader{bytes}, inner, width};
        detail::fill(target, as.dimension(), source);
        detail::expect_end(source.in);
    }
};

}  // namespace cql
