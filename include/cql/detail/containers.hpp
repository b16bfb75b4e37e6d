#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

#include <cql/codec.hpp>

/// What kind of container a type is, and how each kind is filled.
namespace cql::detail {

template <class T>
struct writable {
    using type = T;
};
template <class Key, class Mapped>
struct writable<std::pair<const Key, Mapped>> {
    using type = std::pair<Key, Mapped>;
};

/// For a map, a pair whose key is not constant.
template <class Range>
using element_of =
    typename writable<std::iter_value_t<decltype(std::begin(std::declval<const Range&>()))>>::type;

/// Such as `std::optional`.
template <class T>
concept optional_like = requires(const T& maybe) { maybe.has_value(), *maybe; };

template <class T>
concept pair_like = std::same_as<T, std::pair<typename T::first_type, typename T::second_type>>;

template <class Range>
concept keyed = requires { typename Range::key_type; };

template <class Range>
concept mapping = keyed<Range> && requires { typename Range::mapped_type; };

/// Such as `std::array`. A `subrange` has a tuple size too, but that of its two ends.
template <class Range>
concept fixed_size = !std::ranges::enable_view<Range> && requires { std::tuple_size<Range>::value; };

/// Its elements can be overwritten where they are, which reuses their memory.
template <class Range>
concept overwritable = std::default_initializable<element_of<Range>> && requires(Range& range) {
    { *range.begin() } -> std::same_as<element_of<Range>&>;
    requires fixed_size<Range> || requires { range.resize(std::size_t{}); };
};

template <class Range>
concept growable =
    requires(Range& range, element_of<Range> element) { range.insert(range.end(), std::move(element)); };

template <class Range>
concept fillable =
    overwritable<Range> || growable<Range> || requires(Range& range, element_of<Range> element) {
        range.insert_after(range.before_begin(), std::move(element));
    };

template <class Range>
std::size_t size_of(const Range& range) {
    if constexpr (requires { std::size(range); }) {
        return std::size(range);
    } else {
        return static_cast<std::size_t>(std::distance(std::begin(range), std::end(range)));
    }
}

template <overwritable Range>
void resize(Range& range, std::size_t count) {
    if constexpr (!fixed_size<Range>) {
        range.resize(count);
    } else if (count != range.size()) {
        throw_bad_value("the array has another number of elements");
    }
}

/// Moves as many nodes as it can from `spare` to `target`, each with a new element, and returns how many.
template <class Range>
std::size_t refill_nodes(Range& target, Range spare, std::size_t count, auto& source) {
    std::size_t done = 0;
    for (target.clear(); done < count && !spare.empty(); ++done) {
        auto node = spare.extract(spare.begin());
        if constexpr (mapping<Range>) {
            source.read_into(node.key(), node.mapped());
        } else {
            source.read_into(node.value());
        }
        target.insert(target.end(), std::move(node));
    }
    return done;
}

/// Replaces the content of `target` with `count` elements. `source` has `read()`, which gives the next, and
/// `read_into`, which puts it in an element or in a key and its value.
template <fillable Range>
[[gnu::always_inline]] inline void fill(Range& target, std::size_t count, auto& source) {
    if constexpr (overwritable<Range>) {
        resize(target, count);
        for (element_of<Range>& each : target) source.read_into(each);
    } else if constexpr (growable<Range>) {
        std::size_t done = 0;
        if constexpr (keyed<Range> && requires { typename Range::node_type; }) {
            done = refill_nodes(target, std::move(target), count, source);
        } else {
            target.clear();
        }
        if constexpr (requires { target.reserve(count); }) target.reserve(count);
        for (; done < count; ++done) target.insert(target.end(), source.read());
        if (keyed<Range> && target.size() != count)
            throw_bad_value("the container takes two of its keys for the same");
    } else {
        target.clear();
        for (auto last = target.before_begin(); count > 0; --count)
            last = target.insert_after(last, source.read());
    }
}

}  // namespace cql::detail
