#pragma once

#include <string_view>

#include <fmt/format.h>

#include <cql/codecs.hpp>
#include <cql/config.hpp>
#include <cql/token.hpp>
#include <cql/trace.hpp>

/// Lets fmt and spdlog format the public value types, as `to_string` does and with a string's options.
/// A program that includes this links `fmt::fmt` itself.
namespace cql::detail {

struct text_formatter : fmt::formatter<std::string_view> {
    auto format(const auto& subject, auto& context) const {
        if constexpr (requires { subject.what(); }) {
            return formatter::format(subject.what(), context);
        } else {
            return formatter::format(to_string(subject), context);
        }
    }
};

}  // namespace cql::detail

// clang-format off
template <> struct fmt::formatter<cql::config> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::consistency> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::date> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::decimal> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::duration> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::endpoint> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::error> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::inet> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::time_of_day> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::token> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::trace> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::type> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::uuid> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::value> : cql::detail::text_formatter {};
template <> struct fmt::formatter<cql::varint> : cql::detail::text_formatter {};
// clang-format on
