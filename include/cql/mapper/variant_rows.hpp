#pragma once

#include <cql/detail/row_decoder.hpp>
#include <cql/mapper/members.hpp>

namespace cql::detail {

/// The place among `names` of the discriminator in the first column of `row`. Throws if it has none.
[[nodiscard]] std::size_t find_alternative(byte_reader row, const column& discriminator,
                                           std::span<const std::string_view> names);

/// A `std::variant` as a row type: the first column holds the `cql_name` of the struct to read.
template <has_cql_name... Structs>
class row_decoder<std::variant<Structs...>> {
public:
    static constexpr bool borrows = (row_decoder<Structs>::borrows || ...);

    row_decoder() = default;
    explicit row_decoder(const page& source)
        : each_{row_decoder<Structs>{source}...}, discriminator_{&source.columns->columns.at(0)} {}

    void read(byte_reader& in, std::variant<Structs...>& row) const {
        const std::size_t chosen = find_alternative(in, *discriminator_, names);
        std::size_t index = 0;
        ((index++ == chosen ? read_as<Structs>(in, row) : void()), ...);
    }

private:
    static constexpr std::array<std::string_view, sizeof...(Structs)> names{Structs::cql_name...};

    template <class Struct>
    void read_as(byte_reader& in, std::variant<Structs...>& row) const {
        Struct* const reusable = std::get_if<Struct>(&row);
        std::get<row_decoder<Struct>>(each_).read(in, reusable ? *reusable : row.template emplace<Struct>());
    }

    std::tuple<row_decoder<Structs>...> each_;
    const column* discriminator_ = nullptr;
};

}  // namespace cql::detail
