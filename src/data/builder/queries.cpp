// SELECT, INSERT, UPDATE and DELETE.
#include <cql/builder/select.hpp>
#include <cql/builder/writes.hpp>

#include "data/builder/spelling.hpp"

namespace cql {
namespace {

/// A list gets new positions for its items each time it is written. Even replacing one repeats them, since
/// the second attempt has the first one's timestamp, and so does not delete what that wrote.
detail::fragment as_stored(const term& given) { return given.cql().unsafe_for({.list = true}); }

/// An index means another item once the list has changed.
detail::fragment as_target(const operand& target) { return target.cql().unsafe_for({.number = true}); }

void require_clause(const detail::fragment& clause, const char* otherwise) {
    if (clause.empty()) throw error{errc::invalid_argument, otherwise};
}

}  // namespace

future<prepared_query> built_query::prepare(const session& db) const {
    detail::fragment whole = assemble();
    future<prepared> parsing = db.prepare(whole.text());
    return detail::transform(std::move(parsing),
                             [whole = std::move(whole), writes = is_write()](prepared parsed) {
                                 if (writes) parsed.idempotent(whole.can_repeat(parsed.parameters()));
                                 return prepared_query{parsed, whole.values()};
                             });
}

select_query::select_query(const qualified_name& table) : table_{detail::full_identifier(table)} {}

select_query& select_query::columns(const std::vector<operand>& selectors) & {
    for (const operand& each : selectors) selectors_.join(", ", each.cql());
    return *this;
}

select_query& select_query::distinct() & {
    distinct_ = true;
    return *this;
}

select_query& select_query::where(const relation& test) & {
    where_.join(" AND ", test.cql());
    return *this;
}

select_query& select_query::group_by(const operand& column) & {
    groups_.join(", ", column.cql());
    return *this;
}

select_query& select_query::order_by(const operand& column, sort_order order) & {
    order_.join(", ", column.cql());
    order_ << (order == sort_order::descending ? " DESC" : " ASC");
    return *this;
}

select_query& select_query::order_by_ann(const operand& column, const term& near) & {
    order_.join(", ", column.cql());
    order_ << " ANN OF " << near.cql();
    return *this;
}

select_query& select_query::per_partition_limit(const term& rows) & {
    per_partition_limit_ = rows.cql();
    return *this;
}

select_query& select_query::limit(const term& rows) & {
    limit_ = rows.cql();
    return *this;
}

select_query& select_query::allow_filtering() & {
    allow_filtering_ = true;
    return *this;
}

detail::fragment select_query::assemble() const {
    detail::fragment whole{distinct_ ? "SELECT DISTINCT " : "SELECT "};
    whole << (selectors_.empty() ? "*" : "") << selectors_ << " FROM " << table_;
    whole.add_clause(" WHERE ", where_);
    whole.add_clause(" GROUP BY ", groups_);
    whole.add_clause(" ORDER BY ", order_);
    whole.add_clause(" PER PARTITION LIMIT ", per_partition_limit_);
    whole.add_clause(" LIMIT ", limit_);
    if (allow_filtering_) whole << " ALLOW FILTERING";
    return whole;
}

detail::write_clauses::write_clauses(const qualified_name& written_to) : table{full_identifier(written_to)} {}

void detail::write_clauses::add_using(fragment& whole) const {
    whole.add_clause(" USING TTL ", ttl);
    whole.add_clause(ttl.empty() ? " USING TIMESTAMP " : " AND TIMESTAMP ", timestamp);
}

void detail::write_clauses::add_restrictions(fragment& whole) const {
    require_clause(where, "an UPDATE or DELETE needs a key; call where()");
    if (if_exists && !conditions.empty())
        throw error{errc::invalid_argument, "a write can have if_exists() or only_if(), but not both"};
    whole << " WHERE " << where << (if_exists ? " IF EXISTS" : "");
    whole.add_clause(" IF ", conditions);
    if (if_exists || !conditions.empty()) whole.forbid_repeats();
}

insert_query& insert_query::value(const operand& column, const term& given) & {
    columns_.join(", ", column.cql());
    values_.join(", ", as_stored(given));
    return *this;
}

insert_query& insert_query::if_not_exists() & {
    if_not_exists_ = true;
    return *this;
}

insert_query& insert_query::ttl(const detail::ttl_term& span) & {
    clauses_.ttl = span.cql();
    return *this;
}

detail::fragment insert_query::assemble() const {
    require_clause(columns_, "an INSERT needs values; call value()");
    detail::fragment whole{"INSERT INTO "};
    whole << clauses_.table << " (" << columns_ << ") VALUES (" << values_ << ")";
    if (if_not_exists_) (whole << " IF NOT EXISTS").forbid_repeats();
    clauses_.add_using(whole);
    return whole;
}

update_query& update_query::set(const operand& target, const term& given) & {
    assignments_.join(", ", as_target(target) << " = " << as_stored(given));
    return *this;
}

update_query& update_query::add(const operand& column, const term& more) & {
    return adjust(column, " + ", more);
}

update_query& update_query::subtract(const operand& column, const term& less) & {
    return adjust(column, " - ", less);
}

update_query& update_query::adjust(const operand& column, std::string_view sign, const term& by) {
    assignments_.join(", ", column.cql());
    assignments_ << " = " << column.cql() << sign << by.cql().unsafe_for(detail::any_kind);
    return *this;
}

update_query& update_query::prepend(const operand& list, const term& items) & {
    assignments_.join(", ", list.cql());
    (assignments_ << " = " << items.cql() << " + " << list.cql()).forbid_repeats();
    return *this;
}

update_query& update_query::ttl(const detail::ttl_term& span) & {
    clauses_.ttl = span.cql();
    return *this;
}

detail::fragment update_query::assemble() const {
    require_clause(assignments_, "an UPDATE needs a change; call set(), add(), subtract() or prepend()");
    detail::fragment whole{"UPDATE " + clauses_.table};
    clauses_.add_using(whole);
    whole << " SET " << assignments_;
    clauses_.add_restrictions(whole);
    return whole;
}

delete_query& delete_query::column(const operand& target) & {
    targets_.join(", ", as_target(target));
    return *this;
}

detail::fragment delete_query::assemble() const {
    detail::fragment whole{"DELETE"};
    whole.add_clause(" ", targets_);
    whole << " FROM " << clauses_.table;
    clauses_.add_using(whole);
    clauses_.add_restrictions(whole);
    return whole;
}

}  // namespace cql
