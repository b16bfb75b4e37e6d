#pragma once

#include <array>
#include <string>
#include <tuple>
#include <vector>

#include <cql/column.hpp>
#include <cql/detail/footprint.hpp>
#include <cql/detail/owned.hpp>
#include <cql/named.hpp>

namespace cql {
class value_list;
}

namespace cql::detail {

/// What binding needs to know of a prepared statement.
class bind_target : public ref_counted {
public:
    const std::vector<column> parameters;

protected:
    explicit bind_target(std::vector<column> markers) noexcept : parameters{std::move(markers)} {}
};

[[noreturn]] void throw_value_count(const bind_target& target, std::size_t given);
/// Throws the exception being handled, with the marker and both types added if it is a `cql::error`.
[[noreturn]] void rethrow_binding(const bind_target& target, std::size_t index, std::string (*type_name)());

template <class T>
void encode_parameter(const bind_target& target, std::size_t index, const T& value, byte_buffer& out) {
    static_assert(encodable<T>, "cqlpp: this type cannot be bound to a marker; give it a cql::codec");
    if constexpr (encodable<T>) {
        const type& as = target.parameters[index].type;
        try {
            if (!codec<T>::accepts(as)) [[unlikely]]
                throw_mismatch(as);
            encode_cell(value, as, out);
        } catch (...) {
            rethrow_binding(target, index, &codec<T>::name);
        }
    }
}

/// A named value with its type erased, so that matching names is compiled once.
struct name_source {
    std::string_view name;
    bool is_field;
    const void* value;
    void (*encode)(const bind_target&, std::size_t index, const void* value, byte_buffer&);
    bool used = false;
};

/// `names_differ` if that is known, as it is of one struct's fields.
void encode_by_name(const bind_target& target, byte_buffer& out, std::span<name_source> sources,
                    bool names_differ);

template <class Name, class Value>
name_source source_of(const named_value<Name, Value>& entry) noexcept {
    using stored = std::remove_reference_t<Value>;
    return {entry.name, entry.is_field, &entry.value,
            [](const bind_target& target, std::size_t index, const void* value, byte_buffer& out) {
                encode_parameter<bound_as<stored>>(target, index, *static_cast<const stored*>(value), out);
            }};
}

template <class... Values>
concept by_name = (is_named<Values> || ...);

template <class... Values>
auto flatten(const Values&... values) {
    static_assert((is_named<Values> && ...), "cqlpp: give every value by position, or every value by name");
    if constexpr ((is_named<Values> && ...)) {
        return std::tuple_cat(values.each...);
    } else {
        return std::tuple{};
    }
}

template <class... Values>
void encode_values(const bind_target& target, byte_buffer& out, const Values&... values) {
    if constexpr (by_name<Values...>) {
        const auto encode = [&](const auto&... entries) {
            out.make_room((0 + ... + (sizeof(std::int32_t) + footprint(entries.value))));
            std::array<name_source, sizeof...(entries)> sources{source_of(entries)...};
            encode_by_name(target, out, sources, sizeof...(Values) == 1);
        };
        if constexpr (sizeof...(Values) == 1) {
            std::apply(encode, values.each...);
        } else {
            std::apply(encode, flatten(values...));
        }
    } else {
        if (target.parameters.size() != sizeof...(Values)) [[unlikely]]
            throw_value_count(target, sizeof...(Values));
        out.make_room((0 + ... + (sizeof(std::int32_t) + footprint(values))));
        [[maybe_unused]] std::size_t index = 0;
        (encode_parameter<bound_as<Values>>(target, index++, values, out), ...);
    }
}

/// In <cql/value_list.hpp>.
template <class... Values>
void encode_values(const bind_target& target, byte_buffer& out, const value_list& list,
                   const Values&... rest);

/// CQL text that is not prepared yet, with the values to bind once it is. Immutable.
class statement_text : public ref_counted {
public:
    const std::string text;
    const bool has_values;
    const std::size_t values_size;

    virtual void encode(const bind_target& target, byte_buffer& out) const = 0;

protected:
    statement_text(std::string_view cql, bool any_values, std::size_t size);
};

template <class... Values>
class text_with_values final : public statement_text {
public:
    text_with_values(std::string_view cql, std::size_t size, Values... values)
        : statement_text{cql, sizeof...(Values) != 0, size}, values_{std::move(values)...} {}

    void encode(const bind_target& target, byte_buffer& out) const override {
        std::apply([&](const Values&... each) { encode_values(target, out, each...); }, values_);
    }

private:
    std::tuple<Values...> values_;
};

template <class T>
using owned_copy = decltype(to_owned<bound_as<T>>(std::declval<const T&>()));

template <class... Values>
ref<const statement_text> make_text(std::string_view cql, const Values&... values) {
    if constexpr (by_name<Values...>) {
        const auto keep = [&]<class... T>(const named_value<std::string_view, const T&>&... entries) {
            using kept = named_values<named_value<std::string, owned_copy<T>>...>;
            return make_ref<text_with_values<kept>>(
                cql, (0 + ... + footprint(entries.value)),
                kept{{{std::string{entries.name}, to_owned<bound_as<T>>(entries.value),
                       entries.is_field}...}});
        };
        return std::apply(keep, flatten(values...));
    } else {
        return make_ref<text_with_values<owned_copy<Values>...>>(
            cql, (0 + ... + footprint<bound_as<Values>>(values)), to_owned<bound_as<Values>>(values)...);
    }
}

}  // namespace cql::detail
