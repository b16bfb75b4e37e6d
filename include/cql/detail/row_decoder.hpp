#pragma once

#include <array>
#include <tuple>
#include <utility>

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>

#include <cql/row.hpp>

namespace cql::detail {

/// How a row type falls into fields: `fields` describes them and `tie` gives references to them.
/// This, the general case, is one value.
template <class T>
struct row_layout {
    static_assert(decodable<T>,
                  "cqlpp: a row type is one value, a std::tuple, a struct listed with BOOST_DESCRIBE_STRUCT, "
                  "or cql::row");
    static constexpr std::array fields{field_for<T>()};
    static constexpr bool borrows = borrowing<T>;
    static auto tie(T& row) noexcept { return std::tie(row); }
};

template <class... Parts>
struct row_layout<std::tuple<Parts...>> {
    static constexpr std::array fields{field_for<Parts>()...};
    static constexpr bool borrows = (borrowing<Parts> || ...);
    static std::tuple<Parts...>& tie(std::tuple<Parts...>& row) noexcept { return row; }
};

template <class T, class Members>
struct struct_layout;

template <class T, template <class...> class List, class... Members>
struct struct_layout<T, List<Members...>> {
    template <class Member>
    using type_of = std::remove_cvref_t<decltype(std::declval<T&>().*Member::pointer)>;

    static constexpr std::array fields{field_for<type_of<Members>>(Members::name)...};
    static constexpr bool borrows = (borrowing<type_of<Members>> || ...);
    static auto tie(T& row) noexcept { return std::tie(row.*Members::pointer...); }
};

template <class T>
    requires(boost::describe::has_describe_members<T>::value && !decodable<T>)
struct row_layout<T>
    : struct_layout<T, boost::describe::describe_members<T, boost::describe::mod_any_access |
                                                                boost::describe::mod_inherited>> {};

/// Reads the rows of one page into a `T`. Making one checks the types; lengths are checked as it goes.
template <class T>
class row_decoder {
    using layout = row_layout<T>;
    static constexpr std::size_t field_count = layout::fields.size();
    static_assert(std::is_default_constructible_v<T>, "cqlpp: a row type needs a default constructor");

public:
    static constexpr bool borrows = layout::borrows;

    row_decoder() = default;
    explicit row_decoder(const page& source)
        : plan_{&source.columns->plan_for(layout::fields)}, columns_{source.columns->columns.data()} {}

    void read(byte_reader& source, T& row) const {
        byte_reader in = source;  // A local one can stay in registers.
        if (plan_->in_order) [[likely]] {
            fill(row, [&](std::size_t field) { return std::pair{in.read_cell(), columns_ + field}; });
        } else {
            std::array<cell, field_count> cells;
            for (const std::size_t field : plan_->field_of_column) {
                const cell next = in.read_cell();
                if (field != row_plan::unused) cells[field] = next;
            }
            fill(row, [&](std::size_t field) { return std::pair{cells[field], &column_of(field)}; });
        }
        source = in;
    }

private:
    [[nodiscard]] const column& column_of(std::size_t field) const noexcept {
        return columns_[plan_->column_of_field[field]];
    }

    [[gnu::always_inline]] void fill(T& row, const auto& input_for) const {
        fill(layout::tie(row), input_for, std::make_index_sequence<field_count>{});
    }

    template <std::size_t... Fields>
    [[gnu::always_inline]] void fill(auto&& targets, const auto& input_for,
                                     std::index_sequence<Fields...>) const {
        (fill_one(std::get<Fields>(targets), input_for(Fields), Fields), ...);
    }

    template <class Value>
    [[gnu::always_inline]] void fill_one(Value& target, std::pair<cell, const column*> input,
                                         std::size_t field) const {
        try {
            if (input.first.is_null()) {
                target = null_as<Value>();
            } else {
                decode_value(target, input.first.bytes(), input.second->type);
            }
        } catch (...) {
            rethrow_reading(*input.second, layout::fields[field]);
        }
    }

    const row_plan* plan_ = nullptr;
    const column* columns_ = nullptr;
};

template <>
class row_decoder<row> {
public:
    static constexpr bool borrows = false;

    row_decoder() = default;
    explicit row_decoder(const page& source) noexcept : page_{&source} {}

    void read(byte_reader& in, row& target) const {
        if (target.page_ != page_) target.page_ = page_;
        target.cells_.resize(page_->columns->columns.size());
        for (cell& each : target.cells_) each = in.read_cell();
    }

private:
    const page* page_ = nullptr;
};

}  // namespace cql::detail
