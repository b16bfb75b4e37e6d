#pragma once

#include <array>
#include <tuple>
#include <utility>

#include <cql/row.hpp>

namespace cql::detail {

/// How a row type falls into fields: `fields` describes them, `tie` gives references to them, and `check`
/// refuses those that cannot be read. This, the general case, is one value.
template <class T>
struct row_layout {
    static constexpr std::array fields{field_for<T>()};
    static constexpr bool borrows = decodable<T> && borrowing<T>;
    static auto tie(T& row) noexcept { return std::tie(row); }
    static constexpr void check() noexcept {
        static_assert(
            decodable<T>,
            "cqlpp: a row type is one value, a std::tuple, a struct listed with BOOST_DESCRIBE_STRUCT, "
            "or cql::row");
    }
};

template <class... Parts>
struct positional_layout {
    static constexpr std::array fields{field_for<Parts>()...};
    static constexpr bool borrows = (borrowing<Parts> || ...);
    static auto& tie(auto& row) noexcept { return row; }
    static constexpr void check() noexcept { (check_readable<Parts>(), ...); }
};

template <class... Parts>
struct row_layout<std::tuple<Parts...>> : positional_layout<Parts...> {};

template <class First, class Second>
struct row_layout<std::pair<First, Second>> : positional_layout<First, Second> {};

/// A struct that has a codec of the user's own is one value.
template <described T>
    requires made_of_fields<T>
struct row_layout<T> {
    using members = described_members<T>;

    static constexpr std::array fields = []<std::size_t... Index>(std::index_sequence<Index...>) consteval {
        return std::array{
            field_for<std::tuple_element_t<Index, typename members::types>>(members::names[Index])...};
    }(std::make_index_sequence<members::size>{});
    static constexpr bool borrows = borrowing<T>;
    static auto tie(T& row) noexcept { return members::tie(row); }
    static constexpr void check() noexcept { row_layout<typename members::types>::check(); }
};

/// A row to read into. Its decoder refuses a type that has none.
template <class T>
[[gnu::always_inline]] inline T blank_row() {
    if constexpr (std::is_default_constructible_v<T>) {
        return T{};
    } else {
        refused();
    }
}

/// Reads the rows of one page into a `T`. Making one checks the types; lengths are checked as it goes.
template <class T>
class row_decoder {
    using layout = row_layout<T>;
    static constexpr std::size_t field_count = layout::fields.size();

public:
    static constexpr bool borrows = layout::borrows;

    row_decoder() = default;
    explicit row_decoder(const page& source)
        : plan_{&source.columns->plan_for(layout::fields)}, columns_{source.columns->columns.data()} {
        layout::check();
        static_assert(!decodable<T> || std::is_default_constructible_v<T>,
                      "cqlpp: a row type needs a default constructor");
    }

    [[gnu::always_inline]] void read(byte_reader& in, T& row) const {
        read(in, layout::tie(row), std::make_index_sequence<field_count>{});
    }

private:
    // All of this is inlined into the caller's loop, so that the reader stays in registers.
    template <std::size_t... Fields>
    [[gnu::always_inline]] void read(byte_reader& in, auto&& targets, std::index_sequence<Fields...>) const {
        if (plan_->in_order) [[likely]] {
            (read_column<Fields>(in, std::get<Fields>(targets), columns_[Fields]), ...);
            return;
        }
        std::array<byte_reader, field_count> starts;
        in = plan_->find_fields(in, starts.data());
        (read_column<Fields>(starts[Fields], std::get<Fields>(targets),
                             columns_[plan_->column_of_field[Fields]]),
         ...);
    }

    template <std::size_t Field, class Value>
    [[gnu::always_inline]] static void read_column(byte_reader& in, Value& target, const column& from) {
        try {
            if constexpr (decodable<Value>) read_value(in, target, from.type);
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
        if (target.page_ != page_) target.move_to(*page_);
        byte_reader next = in;  // A copy can stay in registers.
        const column* from = target.columns_;
        for (cell& each : target.cells_) {
            const auto width = static_cast<std::uint32_t>((from++)->type.width());
            const std::byte* const usual = width != 0 ? next.try_read_cell(width) : nullptr;
            each = usual ? cell{usual, static_cast<std::int32_t>(width)} : next.read_cell();
        }
        in = next;
    }

private:
    const page* page_ = nullptr;
};

}  // namespace cql::detail
