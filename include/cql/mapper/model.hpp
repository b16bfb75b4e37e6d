#pragma once

#include <algorithm>

#include <cql/builder/definitions.hpp>
#include <cql/mapper/variant_rows.hpp>
#include <cql/schema.hpp>

namespace cql {

/// Pointers to the members that make each key, in order.
template <auto... Members>
struct partition_key {};
template <auto... Members>
struct clustering_key {};

namespace detail {

struct mapped_column {
    [[nodiscard]] bool is_key() const noexcept { return role <= column_metadata::role::clustering_key; }

    field member;
    std::string name;
    std::optional<column_type> type;  ///< Only `sync` cannot do without.
    column_metadata::role role = column_metadata::role::regular;
    sort_order order = sort_order::ascending;
};

/// A model without its C++ types.
struct table_model {
    /// A member that several structs have is one column.
    void add(const field& member, const std::optional<type>& default_type);
    /// Call it once all members are added. `members` must have static storage.
    void set_key(std::span<const std::string_view> members, std::size_t in_partition);
    void set_type(std::string_view member, column_type declared);

    [[nodiscard]] mapped_column& column_of(std::string_view member);
    [[nodiscard]] const mapped_column& column_of(std::string_view member) const;
    /// Throws `errc::invalid_argument` if two columns have one name, or one has none.
    void check_names() const;
    /// Throws `errc::invalid_argument` if a column has no type.
    [[nodiscard]] table_definition definition() const;

    qualified_name name;
    std::vector<mapped_column> columns{};  ///< In the order of the members, in which rows are read fastest.
    std::span<const std::string_view> key{};  ///< The members of the primary key.
    std::size_t partition_size = 0;
    std::optional<std::string> discriminator{};
    table_options options{};
};

template <class Struct>
void add_members(table_model& table) {
    static_assert(!row_layout<Struct>::borrows,
                  "cqlpp: a mapped struct must own its values; use std::string and cql::blob");
    row_layout<Struct>::check();
    const auto add = [&]<class... Types>(std::type_identity<std::tuple<Types...>>) {
        const field* member = row_layout<Struct>::fields.data();
        (table.add(*member++, default_type<Types>()), ...);
    };
    add(std::type_identity<typename described_members<Struct>::types>{});
}

template <class Struct>
consteval bool has_members(std::span<const std::string_view> wanted) {
    return std::ranges::all_of(wanted, [](std::string_view name) {
        return name.empty() || std::ranges::count(described_members<Struct>::names, name) != 0;
    });
}

template <std::size_t Size>
consteval bool all_differ(std::array<std::string_view, Size> names) {
    return std::ranges::all_of(names,
                               [&](std::string_view name) { return std::ranges::count(names, name) == 1; });
}

template <class... Structs>
consteval bool are_described(std::type_identity<std::variant<Structs...>>) {
    return (described<Structs> && ...);
}

template <class... Structs>
consteval bool are_told_apart(std::type_identity<std::variant<Structs...>>) {
    if constexpr ((has_cql_name<Structs> && ...))
        return all_differ<sizeof...(Structs)>({Structs::cql_name...});
    return false;
}

}  // namespace detail

template <class Row, class PartitionKey, class ClusteringKey = clustering_key<>>
class model;

/// How a struct listed with `BOOST_DESCRIBE_STRUCT`, or a `std::variant` of several, lies in a table: each
/// member is the column of exactly its name. It knows no session, and is immutable; each setting gives a
/// changed copy.
template <class Row, auto... Partition, auto... Clustering>
class model<Row, partition_key<Partition...>, clustering_key<Clustering...>> {
    static constexpr std::type_identity<detail::alternatives_of<Row>> structs{};
    static_assert(
        detail::are_described(structs),
        "cqlpp: a model is of a struct listed with BOOST_DESCRIBE_STRUCT, or a std::variant of them");
    static_assert(!detail::polymorphic_row<Row> || detail::are_told_apart(structs),
                  "cqlpp: each struct of a variant needs a `static constexpr std::string_view cql_name` of "
                  "its own, which is stored in the discriminator column");
    static_assert(sizeof...(Partition) != 0, "cqlpp: a partition key needs at least one member");

public:
    using row_type = Row;
    using key_types = std::tuple<detail::member_type<Partition>..., detail::member_type<Clustering>...>;
    static constexpr std::size_t partition_size = sizeof...(Partition);
    static constexpr std::array<std::string_view, std::tuple_size_v<key_types>> key_names{
        detail::member_name<Row, Partition>()..., detail::member_name<Row, Clustering>()...};
    static_assert(!detail::are_described(structs) || detail::all_differ(key_names),
                  "cqlpp: a member can be in the primary key only once");

    static consteval bool is_clustering(std::string_view member) {
        return std::ranges::count(std::span{key_names}.subspan(partition_size), member) != 0;
    }
    static consteval bool is_key(std::string_view member) {
        return std::ranges::count(key_names, member) != 0;
    }

    /// Throws `errc::invalid_argument` if two structs of a variant give one member different CQL types.
    explicit model(qualified_name table) : table_{.name = std::move(table)} {
        (detail::check_member<Row, Partition>(), ...);
        (detail::check_member<Row, Clustering>(), ...);
        if constexpr (detail::are_described(structs)) add_structs(structs);
        table_.set_key(key_names, partition_size);
        if (detail::polymorphic_row<Row>) table_.discriminator = "kind";
    }

    template <auto Member>
    [[nodiscard]] model descending() const {
        static_assert(name_of<Member>.empty() || is_clustering(name_of<Member>),
                      "cqlpp: only a clustering column has an order");
        return with<Member>(
            [](auto& table) { table.column_of(name_of<Member>).order = sort_order::descending; });
    }

    /// One value for the whole partition.
    template <auto Member>
    [[nodiscard]] model static_column() const {
        static_assert(sizeof...(Clustering) != 0 && !is_key(name_of<Member>),
                      "cqlpp: a static column is no part of the key, and its table needs a clustering key");
        return with<Member>(
            [](auto& table) { table.column_of(name_of<Member>).role = column_metadata::role::static_; });
    }

    template <auto Member>
    [[nodiscard]] model column_name(std::string_view name) const {
        return with<Member>([&](auto& table) { table.column_of(name_of<Member>).name = name; });
    }

    /// Instead of the default for its C++ type. Throws `errc::type_mismatch` if it does not suit that.
    template <auto Member>
    [[nodiscard]] model type(const column_type& declared) const {
        return with<Member>([&](auto& table) { table.set_type(name_of<Member>, declared); });
    }

    /// The text column that says which struct of the variant a row is. By default it is `kind`.
    [[nodiscard]] model discriminator(std::string_view name) const {
        static_assert(detail::polymorphic_row<Row>,
                      "cqlpp: only a model of a std::variant has a discriminator");
        return with([&](auto& table) { table.discriminator = name; });
    }

    /// For when the table is created.
    [[nodiscard]] model options(const table_options& given) const {
        return with([&](auto& table) { table.options = given; });
    }

    /// The same for another table.
    [[nodiscard]] model in_table(const qualified_name& name) const {
        return with([&](auto& table) { table.name = name; });
    }

    /// For `create_table`. Throws `errc::invalid_argument` if a member's CQL type is not known.
    [[nodiscard]] table_definition definition() const { return table_.definition(); }

private:
    template <class>
    friend class mapper;

    template <auto Member>
    static constexpr std::string_view name_of = detail::member_name<Row, Member>();

    template <class... Structs>
    void add_structs(std::type_identity<std::variant<Structs...>>) {
        static_assert((detail::has_members<Structs>(key_names) && ...),
                      "cqlpp: each struct of a variant needs the members of the primary key");
        (detail::add_members<Structs>(table_), ...);
    }

    /// `Member` is the one that the change is about, if any.
    template <auto Member = nullptr>
    model with(const auto& change) const {
        detail::check_member<Row, Member>();
        model changed = *this;
        change(changed.table_);
        return changed;
    }

    detail::table_model table_;
};

}  // namespace cql
