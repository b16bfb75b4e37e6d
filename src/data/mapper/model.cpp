#include <algorithm>

#include <fmt/format.h>

#include <cql/mapper/model.hpp>

#include "data/builder/spelling.hpp"
#include "data/mapper/comparison.hpp"

namespace cql::detail {
namespace {

bool mentions_user_type(const type& of) {
    return of.id() == type_id::udt || std::ranges::any_of(of.parameters(), mentions_user_type);
}

std::string_view member_of(const mapped_column& column) noexcept { return column.member.name; }

std::optional<type> find_user_type(const type& within, std::string_view name) {
    if (within.id() == type_id::udt && within.name() == name) return within;
    for (const type& each : within.parameters()) {
        if (auto found = find_user_type(each, name)) return found;
    }
    return std::nullopt;
}

/// `declared` with the user types of `own`, which have their fields where text has only their names.
type with_user_types_of(const type& own, const column_type& declared) {
    return type::parse(to_string(declared), [&](std::string_view, std::string_view name) {
        return find_user_type(own, name).value_or(find_user_type(declared.type(), name).value());
    });
}

}  // namespace

std::optional<type> preferred_scalar(bool (*accepts)(const type&)) {
    for (const type_id each :
         {type_id::text,     type_id::blob, type_id::boolean,  type_id::double_,   type_id::float_,
          type_id::bigint,   type_id::int_, type_id::smallint, type_id::tinyint,   type_id::varint,
          type_id::decimal,  type_id::uuid, type_id::timeuuid, type_id::timestamp, type_id::date,
          type_id::duration, type_id::time, type_id::inet,     type_id::ascii,     type_id::counter}) {
        if (accepts(each)) return each;
    }
    return std::nullopt;
}

type integer_type(std::size_t size, bool is_signed) {
    switch (is_signed ? size : 2 * size) {
        case 1: return type_id::tinyint;
        case 2: return type_id::smallint;
        case 4: return type_id::int_;
        case 8: return type_id::bigint;
        default: return type_id::varint;
    }
}

std::size_t find_alternative(byte_reader row, const column& discriminator,
                             std::span<const std::string_view> names) {
    const cell stored = row.read_cell();
    const bool is_text = codec<std::string>::accepts(discriminator.type);
    const auto found = std::ranges::find(names, as_text(stored.bytes()));
    if (is_text && !stored.is_null() && found != names.end()) [[likely]]
        return static_cast<std::size_t>(found - names.begin());

    const auto refusal = [&](errc code, std::string_view why) {
        return error{code,
                     fmt::format("cannot read a row of {}.{} into a std::variant of {}: its discriminator "
                                 "\"{}\" {}",
                                 discriminator.keyspace, discriminator.table, join(names, std::identity{}),
                                 discriminator.name, why),
                     outcome::unknown};
    };
    if (!is_text) throw refusal(errc::type_mismatch, "is not text; select the discriminator first");
    if (stored.is_null())
        throw refusal(
            errc::null_value,
            "is null, as after an update without an insert, or where a partition has only static values");
    throw refusal(errc::bad_value, "names another struct; add that to the variant");
}

void table_model::add(const field& member, const std::optional<type>& default_type) {
    // A user type is frozen, so that writing one leaves no tombstone.
    std::optional<column_type> declared;
    if (default_type) declared.emplace(*default_type, default_type->id() == type_id::udt);

    const auto shared = std::ranges::find(columns, member.name, member_of);
    if (shared == columns.end()) {
        columns.push_back({member, std::string{member.name}, declared});
    } else if (shared->type && default_type && shared->type->type() != *default_type) {
        throw error{
            errc::invalid_argument,
            fmt::format("the member {} is {} in one struct of the variant and {} in another, but they "
                        "share its column; rename one",
                        member.name, to_string(*shared->type), to_string(*declared))};
    }
}

void table_model::set_key(std::span<const std::string_view> members, std::size_t in_partition) {
    key = members;
    partition_size = in_partition;
    for (std::size_t i = 0; i < key.size(); ++i) {
        mapped_column& column = column_of(key[i]);
        using role = column_metadata::role;
        column.role = i < partition_size ? role::partition_key : role::clustering_key;
        if (column.type) column.type = column_type{column.type->type(), true};
    }
}

void table_model::set_type(std::string_view member, column_type declared) {
    mapped_column& column = column_of(member);
    const bool frozen = !declared.is_multi_cell() || column.is_key();
    if (column.type && differ_only_in_freezing(*column.type, declared)) {
        declared = *column.type;
    } else if (mentions_user_type(declared.type())) {
        if (column.type) declared = column_type{with_user_types_of(column.type->type(), declared)};
    } else if (!column.member.accepts(declared.type())) {
        throw error{errc::type_mismatch, fmt::format("the member {} ({}) does not suit a column of type {}",
                                                     member, column.member.type_name(), to_string(declared))};
    }
    column.type = column_type{declared.type(), frozen};
}

mapped_column& table_model::column_of(std::string_view member) {
    return *std::ranges::find(columns, member, member_of);
}

const mapped_column& table_model::column_of(std::string_view member) const {
    return *std::ranges::find(columns, member, member_of);
}

void table_model::check_names() const {
    static_cast<void>(full_identifier(name));
    std::vector<std::string> names;
    names.reserve(columns.size() + 1);
    for (const mapped_column& each : columns) names.push_back(identifier(each.name));
    if (discriminator) names.push_back(identifier(*discriminator));
    std::ranges::sort(names);
    if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
        throw error{
            errc::invalid_argument,
            fmt::format("the model of {} has two columns named {}; use column_name() or discriminator()",
                        name.name, *twice)};
    }
    // A member is selected under its own name, whatever its column's.
    if (discriminator && std::ranges::contains(columns, *discriminator, member_of)) {
        throw error{errc::invalid_argument,
                    fmt::format("the discriminator of {} has the name of the member {}; use discriminator()",
                                name.name, *discriminator)};
    }
}

table_definition table_model::definition() const {
    table_definition table{.name = name, .options = options};
    if (discriminator) table.columns.push_back({*discriminator, type_id::text});
    for (const mapped_column& each : columns) {
        if (!each.type) {
            throw error{errc::invalid_argument,
                        fmt::format("the member {} ({}) has no CQL type by default; give it one with the "
                                    "model's type(), or give each struct in it a cql_name",
                                    each.member.name, each.member.type_name())};
        }
        if (each.role == column_metadata::role::static_)
            table.static_columns.push_back({each.name, *each.type});
        if (each.role == column_metadata::role::regular) table.columns.push_back({each.name, *each.type});
    }
    for (const std::string_view member : key) {
        const mapped_column& part = column_of(member);
        if (part.role == column_metadata::role::partition_key) {
            table.partition_key.push_back({part.name, *part.type});
        } else {
            table.clustering_key.push_back({part.name, *part.type, part.order});
        }
    }
    return table;
}

}  // namespace cql::detail
