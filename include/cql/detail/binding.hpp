#pragma once

#include <string>
#include <tuple>
#include <vector>

#include <cql/column.hpp>
#include <cql/detail/footprint.hpp>
#include <cql/detail/owned.hpp>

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
[[noreturn]] void throw_unsuitable();

template <class T>
void encode_parameter(const bind_target& target, std::size_t index, const T& value, byte_buffer& out) {
    static_assert(encodable<T>, "cqlpp: this type cannot be bound to a marker; give it a cql::codec");
    const type& as = target.parameters[index].type;
    try {
        if (!codec<T>::accepts(as)) [[unlikely]]
            throw_unsuitable();
        encode_cell(value, as, out);
    } catch (...) {
        rethrow_binding(target, index, &codec<T>::name);
    }
}

template <class... Values>
void encode_values(const bind_target& target, byte_buffer& out, const Values&... values) {
    if (target.parameters.size() != sizeof...(Values)) [[unlikely]]
        throw_value_count(target, sizeof...(Values));
    out.make_room((0 + ... + (sizeof(std::int32_t) + footprint(values))));
    [[maybe_unused]] std::size_t index = 0;
    (encode_parameter<bound_as<Values>>(target, index++, values, out), ...);
}

/// CQL text that is not prepared yet, with the values to bind once it is. Immutable.
class statement_text : public ref_counted {
public:
    const std::string text;
    const bool has_values;
    const std::size_t values_size;

    virtual void encode(const bind_target& target, byte_buffer& out) const = 0;

protected:
    statement_text(std::string_view cql, bool any_values, std::size_t size)
        : text{cql}, has_values{any_values}, values_size{size} {}
};

template <class... Values>
class text_with_values final : public statement_text {
public:
    explicit text_with_values(std::string_view cql, Values... values)
        : statement_text{cql, sizeof...(Values) != 0, (0 + ... + footprint(values))},
          values_{std::move(values)...} {}

    void encode(const bind_target& target, byte_buffer& out) const override {
        std::apply([&](const Values&... each) { encode_values(target, out, each...); }, values_);
    }

private:
    std::tuple<Values...> values_;
};

template <class... Values>
ref<const statement_text> make_text(std::string_view cql, const Values&... values) {
    return make_ref<text_with_values<decltype(to_owned<bound_as<Values>>(values))...>>(
        cql, to_owned<bound_as<Values>>(values)...);
}

}  // namespace cql::detail
