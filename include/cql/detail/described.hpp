#pragma once

#include <array>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>

namespace cql::detail {

/// A struct listed with `BOOST_DESCRIBE_STRUCT`, or a class with `BOOST_DESCRIBE_CLASS`.
template <class T>
concept described = boost::describe::has_describe_members<T>::value;

template <class T>
using descriptors_of =
    boost::describe::describe_members<T, boost::describe::mod_any_access | boost::describe::mod_inherited>;

/// The data members of a described type, those of its bases first.
template <class T, class Descriptors = descriptors_of<T>>
struct described_members;

template <class T, template <class...> class List, class... Members>
struct described_members<T, List<Members...>> {
    using types = std::tuple<std::remove_cvref_t<decltype(std::declval<T&>().*Members::pointer)>...>;

    static constexpr std::size_t size = sizeof...(Members);
    static constexpr std::array<std::string_view, size> names{Members::name...};

    /// A tuple of references to them.
    static auto tie(T& object) noexcept { return std::tie(object.*Members::pointer...); }
    static auto tie(const T& object) noexcept { return std::tie(object.*Members::pointer...); }
};

}  // namespace cql::detail
