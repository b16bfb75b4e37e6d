#include "data/mapper/comparison.hpp"

#include <algorithm>

#include <boost/algorithm/string/erase.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace cql::detail {
namespace {

/// A column in the terms of `system_schema.columns`.
struct schema_column {
    std::string name;
    column_type type;
    std::string kind;
    int position = 0;
    bool descending = false;

    [[nodiscard]] bool is_key() const noexcept { return kind == "partition_key" || kind == "clustering"; }
};

std::vector<schema_column> stored_columns(std::span<const row> rows) {
    std::vector<schema_column> columns;
    for (const row& each : rows) {
        columns.push_back({each.get<std::string>("column_name"), each.get<std::string>("type"),
                           each.get<std::string>("kind"), each.get<int>("position"),
                           equals_ignoring_case(each.get<std::string>("clustering_order"), "desc")});
    }
    std::ranges::stable_sort(columns, {}, &schema_column::position);
    return columns;
}

std::vector<schema_column> wanted_columns(const table_definition& table) {
    std::vector<schema_column> columns;
    columns.reserve(table.partition_key.size() + table.columns.size());
    for (const auto& each : table.partition_key) columns.push_back({each.name, each.type, "partition_key"});
    for (const auto& each : table.clustering_key)
        columns.push_back({each.name, each.type, "clustering", 0, each.order == sort_order::descending});
    for (const auto& each : table.static_columns) columns.push_back({each.name, each.type, "static"});
    for (const auto& each : table.columns) columns.push_back({each.name, each.type, "regular"});
    return columns;
}

/// Such as `(("a", "b"), "c" DESC)`.
std::string spell_primary_key(const std::vector<schema_column>& columns) {
    std::vector<std::string> partition;
    std::string clustering;
    for (const schema_column& each : columns) {
        if (each.kind == "partition_key") partition.push_back(quote_name(each.name));
        if (each.kind == "clustering")
            clustering += ", " + quote_name(each.name) + (each.descending ? " DESC" : "");
    }
    return fmt::format("(({}){})", fmt::join(partition, ", "), clustering);
}

class schema_comparison {
public:
    schema_comparison(const table_definition& table, std::span<const row> user_types)
        : table_{table}, user_types_{user_types} {}

    sync_report run(const std::vector<schema_column>& stored) {
        const std::vector<schema_column> wanted = wanted_columns(table_);
        for (const schema_column& each : wanted) compare_types_in(each.type.type());
        if (stored.empty()) {
            report_.statements.push_back(create_table(table_, if_not_exists));
        } else {
            compare_columns(wanted, stored);
        }
        if (conflicts_.empty()) return std::move(report_);
        throw error{errc::schema_conflict,
                    fmt::format("cannot sync {}.{} without losing data: {}. Make the model agree with the "
                                "schema, or copy the data to a new column or table",
                                table_.name.keyspace, table_.name.name, fmt::join(conflicts_, "; "))};
    }

private:
    void compare_columns(const std::vector<schema_column>& wanted, const std::vector<schema_column>& stored) {
        if (spell_primary_key(wanted) != spell_primary_key(stored)) {
            conflicts_.push_back(fmt::format("the primary key is {}, and cannot become {}",
                                             spell_primary_key(stored), spell_primary_key(wanted)));
        }
        std::vector<std::string> unmapped;
        for (const schema_column& each : stored) {
            if (!std::ranges::contains(wanted, each.name, &schema_column::name))
                unmapped.push_back(each.name);
        }
        std::vector<column_definition> regular;
        std::vector<column_definition> statics;
        for (const schema_column& each : wanted) {
            if (const auto found = std::ranges::find(stored, each.name, &schema_column::name);
                found != stored.end()) {
                compare_column(each, *found);
            } else if (const auto similar = find_name(unmapped, each.name, std::identity{})) {
                conflicts_.push_back(fmt::format(
                    "a new column {} would hide the values in {}, so name that with column_name()",
                    quote_name(each.name), quote_name(unmapped[*similar])));
            } else {
                (each.kind == "static" ? statics : regular).push_back({each.name, each.type});
            }
        }
        if (!regular.empty() || !statics.empty())
            report_.statements.push_back(add_columns(table_.name, regular, statics));
        report_.unmapped.append_range(unmapped);
    }

    void compare_column(const schema_column& wanted, const schema_column& stored) {
        const std::string subject = "the column " + quote_name(wanted.name);
        // The schema names the table's own user types without their keyspace.
        if (boost::erase_all_copy(to_string(wanted.type), quote_name(table_.name.keyspace) + '.') !=
            to_string(stored.type))
            refuse_change(subject, to_string(stored.type), to_string(wanted.type));
        if (wanted.kind != stored.kind && !wanted.is_key() && !stored.is_key())
            refuse_change(subject, stored.kind, wanted.kind);
    }

    /// Inner types first. One that the model knows only by name has no fields, and is left alone.
    void compare_types_in(const type& wanted) {
        for (const type& each : wanted.parameters()) compare_types_in(each);
        if (wanted.field_names().empty() || std::ranges::contains(compared_, wanted)) return;
        compared_.push_back(wanted);

        type_definition definition{.name = {table_.name.keyspace, wanted.name()}};
        for (std::size_t i = 0; i < wanted.field_names().size(); ++i)
            definition.fields.push_back({wanted.field_names()[i], {wanted.parameters()[i], true}});
        const auto found = std::ranges::find(user_types_, wanted.name(), [](const row& each) {
            return each.get<std::string_view>("type_name");
        });
        if (found == user_types_.end())
            return report_.statements.push_back(create_type(definition, if_not_exists));
        compare_fields(definition, found->get<std::vector<std::string>>("field_names"),
                       found->get<std::vector<std::string>>("field_types"));
    }

    void compare_fields(const type_definition& wanted, const std::vector<std::string>& names,
                        const std::vector<std::string>& types) {
        const auto subject = [&](std::string_view field) {
            return fmt::format("the field {} of {}", quote_name(field), quote_name(wanted.name.name));
        };
        for (const column_definition& each : wanted.fields) {
            const auto found = find_name(names, each.name, std::identity{});
            if (!found) {
                report_.statements.push_back(add_field(wanted.name, each));
            } else if (!differ_only_in_freezing(each.type, types.at(*found))) {
                refuse_change(subject(each.name), types[*found], to_string(each.type));
            }
        }
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (find_name(wanted.fields, names[i], &column_definition::name)) continue;
            report_.unmapped.push_back(wanted.name.name + '.' + names[i]);
            // A struct may leave out only the last fields.
            if (i < wanted.fields.size())
                conflicts_.push_back(subject(names[i]) + " has no member, and each write would erase it");
        }
    }

    void refuse_change(std::string_view subject, std::string_view from, std::string_view to) {
        conflicts_.push_back(fmt::format("{} is {}, and cannot become {}", subject, from, to));
    }

    const table_definition& table_;
    std::span<const row> user_types_;
    std::vector<type> compared_;
    std::vector<std::string> conflicts_;
    sync_report report_;
};

}  // namespace

sync_report compare_schema(const table_definition& wanted, std::span<const row> columns,
                           std::span<const row> user_types) {
    return schema_comparison{wanted, user_types}.run(stored_columns(columns));
}

}  // namespace cql::detail
