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

    [[gnu::always_inline]] void read(byte_reader& in, T& row) const {
        read(in, layout::tie(row), std::make_index_sequence<field_count>{});
    }

private:
    // All of this is inlined into the caller's loop, so that the reader stays in registers.
    template <std::size_t... Fields>
    [[gnu::always_inline]] void read(byte_reader& in, auto&& targets, std::index_sequence<Fields...>) const {
        if (plan_->in_order) [[likely]] {
            (read_field<Fields>(in, std::get<Fields>(targets), columns_[Fields]), ...);
            return;
        }
        std::array<byte_reader, field_count> starts;
        in = plan_->find_fields(in, starts.data());
        (read_field<Fields>(starts[Fields], std::get<Fields>(targets),
                            columns_[plan_->column_of_field[Fields]]),
         ...);
    }

    template <std::size_t Field, class Value>
    [[gnu::always_inline]] static void read_field(byte_reader& in, Value& target, const column& from) {
        try {
            read_value(in, target, from.type);
        } catch (...) {
            rethrow_reading(from, layout::fields[Field]);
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
