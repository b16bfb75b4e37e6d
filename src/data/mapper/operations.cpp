// From the shape of a call to its statement. The markers come in the order in which <cql/mapper.hpp> binds.
#include <algorithm>
#include <atomic>
#include <mutex>

#include <cql/builder.hpp>
#include <cql/mapper/operations.hpp>

namespace cql::detail {
namespace {

bool shape_has(const call_shape& shape, clause_kind kind) {
    return std::ranges::contains(shape.clauses, kind, &clause_shape::kind);
}

/// A marker for a whole value, or an amount, of `column`. It tells the builder what the model knows.
marker_t marker_for(const mapped_column& column) {
    if (!column.type) return marker;
    const type_id id = column.type->type().id();
    // What suits a vector or a set may suit a list too, and preparing shows which the table has.
    const bool suits_list = (id == type_id::vector || id == type_id::set) &&
                            column.member.accepts(type::list(column.type->type().parameters()[0]));
    const bool may_be_list = id == type_id::list ? column.type->is_multi_cell() : suits_list;
    return {{.list = may_be_list, .number = id == type_id::counter}};
}

relation relation_for(const table_model& table, const clause_shape& test) {
    const operand column = table.column_of(test.member).name;
    switch (test.sign) {
        case comparison::unequal: return column != marker;
        case comparison::less: return column < marker;
        case comparison::at_most: return column <= marker;
        case comparison::greater: return column > marker;
        case comparison::at_least: return column >= marker;
        case comparison::in: return column.in(marker);
        default: return column == marker;
    }
}

void restrict_rows(auto& query, const table_model& table, const call_shape& shape) {
    for (std::size_t key = 0; const clause_shape& each : shape.clauses) {
        if (each.kind == clause_kind::key) query.where(col(table.column_of(table.key[key++]).name) == marker);
        if (each.kind == clause_kind::range) query.where(relation_for(table, each));
    }
}

void restrict_write(auto& query, const table_model& table, const call_shape& shape) {
    restrict_rows(query, table, shape);
    if (shape_has(shape, clause_kind::if_exists)) query.if_exists();
    for (const clause_shape& each : shape.clauses) {
        if (each.kind == clause_kind::condition) query.only_if(relation_for(table, each));
    }
}

select_query mapped_select(const table_model& table, const call_shape& shape) {
    select_query query{table.name};
    if (table.discriminator) query.columns({*table.discriminator});
    for (const mapped_column& each : table.columns) {
        const operand column = each.name;
        query.columns({each.name == each.member.name ? column : column.as(each.member.name)});
    }
    restrict_rows(query, table, shape);
    if (shape_has(shape, clause_kind::reversed)) {
        const mapped_column& first = table.column_of(table.key[table.partition_size]);
        query.order_by(first.name,
                       first.order == sort_order::ascending ? sort_order::descending : sort_order::ascending);
    }
    if (shape_has(shape, clause_kind::limit)) query.limit(marker);
    return query;
}

insert_query mapped_insert(const table_model& table, const call_shape& shape) {
    insert_query query{table.name};
    for (const std::string_view member : shape.inserted_members)
        query.value(table.column_of(member).name, marker_for(table.column_of(member)));
    if (table.discriminator) query.value(*table.discriminator, shape.inserted_name);
    if (shape_has(shape, clause_kind::write_nulls)) {
        // What another struct of the variant left in the row.
        for (const mapped_column& each : table.columns) {
            const bool is_foreign = !std::ranges::contains(shape.inserted_members, each.member.name);
            if (is_foreign && each.role == column_metadata::role::regular)
                query.value(each.name, std::nullopt);
        }
    }
    if (shape_has(shape, clause_kind::if_not_exists)) query.if_not_exists();
    if (shape_has(shape, clause_kind::ttl)) query.ttl(marker);
    return query;
}

update_query mapped_update(const table_model& table, const call_shape& shape) {
    update_query query{table.name};
    for (const clause_shape& each : shape.clauses) {
        if (each.member.empty()) continue;
        const operand column = table.column_of(each.member).name;
        const marker_t whole = marker_for(table.column_of(each.member));
        switch (each.kind) {
            case clause_kind::set: query.set(column, whole); break;
            case clause_kind::add: query.add(column, whole); break;
            case clause_kind::subtract: query.subtract(column, whole); break;
            case clause_kind::prepend: query.prepend(column, whole); break;
            case clause_kind::set_element:
                // An element is frozen, and its key is an index only in a list.
                query.set(column[marker_t{{.number = whole.may_be.list}}], marker_t{value_kinds{}});
                break;
            default: break;
        }
    }
    if (shape_has(shape, clause_kind::ttl)) query.ttl(marker);
    restrict_write(query, table, shape);
    return query;
}

delete_query mapped_delete(const table_model& table, const call_shape& shape) {
    delete_query query{table.name};
    restrict_write(query, table, shape);
    return query;
}

std::unique_ptr<const built_query> query_for(const table_model& table, const call_shape& shape) {
    switch (shape.verb) {
        case verb::insert: return std::make_unique<insert_query>(mapped_insert(table, shape));
        case verb::update: return std::make_unique<update_query>(mapped_update(table, shape));
        case verb::remove: return std::make_unique<delete_query>(mapped_delete(table, shape));
        default: return std::make_unique<select_query>(mapped_select(table, shape));
    }
}

/// The schema outranks the model, which need not have been synced.
std::vector<bool> multi_cell_members(const table_model& table, const call_shape& shape,
                                     const metadata& cluster) {
    const auto stored = cluster.table(table.name.keyspace, table.name.name);
    std::vector<bool> flags;
    for (const std::string_view member : shape.inserted_members) {
        const mapped_column& column = table.column_of(member);
        const column_metadata* const known = stored ? stored->column(column.name) : nullptr;
        const bool is_frozen = known && known->declared.text.starts_with("frozen<");
        flags.push_back(!is_frozen && (column.type ? column.type->is_multi_cell() : !column.is_key()));
    }
    return flags;
}

/// A list that the model wrongly takes for frozen would be written twice, and preparing does not show that.
table_model with_stored_lists(table_model table, const metadata& cluster) {
    const auto stored = cluster.table(table.name.keyspace, table.name.name);
    for (mapped_column& each : table.columns) {
        const column_metadata* const known = stored ? stored->column(each.name) : nullptr;
        if (known && known->declared.text.starts_with("list<")) each.type = column_type{known->declared.type};
    }
    return table;
}

/// So that a statement means the same table whichever handle runs it.
table_model with_keyspace(table_model table, const session& db) {
    if (table.name.keyspace.empty()) table.name.keyspace = db.keyspace();
    return table;
}

}  // namespace

operation::operation(const table_model& table, const call_shape& wanted, const metadata& cluster,
                     operation* following)
    : shape{wanted},
      next{following},
      multi_cell{multi_cell_members(table, wanted, cluster)},
      query_{query_for(table, wanted)} {}

void operation::set_level(statement& made, consistency level) const noexcept {
    if (is_serial(level) && shape.verb != verb::select) {
        made.serial_consistency(level);
    } else {
        made.consistency(level);
    }
}

void operation::start_preparing(const session& db) {
    if (is_preparing_.exchange(true, std::memory_order_acquire)) return;
    const std::uint64_t asked_in = db.schema_epoch();
    // A failure is not lost: the statement that is sent as text meets it too.
    query_->prepare(db).then([this, alive = shared_from_this(), asked_in](expected<prepared_query> fresh) {
        if (fresh) {
            if (versions_.empty() || !std::ranges::equal(versions_.front().parameters(), fresh->parameters()))
                prepared_.store(&versions_.emplace_front(*std::move(fresh)), std::memory_order_release);
            epoch_.store(asked_in, std::memory_order_release);
        }
        is_preparing_.store(false, std::memory_order_release);
    });
}

operation_cache::operation_cache(const session& on, table_model mapped)
    : db{on}, table{with_keyspace(std::move(mapped), on)} {
    table.check_names();
}

operation& operation_cache::add(const call_shape& shape) {
    const std::lock_guard lock{mutex_};
    for (const auto& each : operations_) {
        if (&each->shape == &shape) return *each;
    }
    std::atomic<operation*>& bucket = bucket_of(shape);
    const metadata cluster = db.metadata();
    operation& added = *operations_.emplace_back(
        std::make_shared<operation>(with_stored_lists(table, cluster), shape, cluster, bucket.load()));
    bucket.store(&added, std::memory_order_release);
    return added;
}

}  // namespace cql::detail
