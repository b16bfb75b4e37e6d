#pragma once

#include <cql/builder/query.hpp>

namespace cql {
namespace detail {

/// The clauses that writes share.
struct write_clauses {
    explicit write_clauses(const qualified_name& written_to);

    /// Adds USING.
    void add_using(fragment& whole) const;
    /// Adds WHERE and IF.
    void add_restrictions(fragment& whole) const;

    std::string table;
    fragment ttl, timestamp, where, conditions;
    bool if_exists = false;
};

template <class Self>
class write_query : public built_query {
public:
    /// The time of the write, instead of the moment of `execute`. Unlike the option, it holds in a batch.
    Self& timestamp(const timestamp_term& at) & {
        clauses_.timestamp = at.cql();
        return self();
    }
    Self timestamp(const timestamp_term& at) && { return std::move(timestamp(at)); }

protected:
    Self& self() noexcept { return static_cast<Self&>(*this); }

    write_clauses clauses_;

    // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): `restricted_write` derives from it too
    explicit write_query(const qualified_name& table) : clauses_{table} {}
};

/// An UPDATE or DELETE.
template <class Self>
class restricted_write : public write_query<Self> {
public:
    /// All of them must hold.
    Self& where(const relation& test) & {
        this->clauses_.where.join(" AND ", test.cql());
        return this->self();
    }
    Self where(const relation& test) && { return std::move(where(test)); }

    /// Makes it a conditional write: see `result::applied`. All of them must hold.
    Self& only_if(const relation& test) & {
        this->clauses_.conditions.join(" AND ", test.cql());
        return this->self();
    }
    Self only_if(const relation& test) && { return std::move(only_if(test)); }

    Self& if_exists() & {
        this->clauses_.if_exists = true;
        return this->self();
    }
    Self if_exists() && { return std::move(if_exists()); }

private:
    friend Self;
    explicit restricted_write(const qualified_name& table) : write_query<Self>{table} {}
};

}  // namespace detail

class insert_query final : public detail::write_query<insert_query> {
public:
    explicit insert_query(const qualified_name& table) : write_query{table} {}

    insert_query& value(const operand& column, const term& given) &;
    insert_query value(const operand& column, const term& given) && {
        return std::move(value(column, given));
    }

    insert_query& if_not_exists() &;
    insert_query if_not_exists() && { return std::move(if_not_exists()); }

    /// How long the values live. Zero is for ever.
    insert_query& ttl(const detail::ttl_term& span) &;
    insert_query ttl(const detail::ttl_term& span) && { return std::move(ttl(span)); }

private:
    [[nodiscard]] detail::fragment assemble() const override;

    detail::fragment columns_, values_;
    bool if_not_exists_ = false;
};

class update_query final : public detail::restricted_write<update_query> {
public:
    explicit update_query(const qualified_name& table) : restricted_write{table} {}

    /// `target` is a column, or an element or field of one.
    update_query& set(const operand& target, const term& given) &;
    update_query set(const operand& target, const term& given) && { return std::move(set(target, given)); }

    /// Adds a number to a counter, or a collection to a set, a map or the end of a list.
    update_query& add(const operand& column, const term& more) &;
    update_query add(const operand& column, const term& more) && { return std::move(add(column, more)); }

    /// Takes a number from a counter, items from a set or list, or a set of keys from a map.
    update_query& subtract(const operand& column, const term& less) &;
    update_query subtract(const operand& column, const term& less) && {
        return std::move(subtract(column, less));
    }

    update_query& prepend(const operand& list, const term& items) &;
    update_query prepend(const operand& list, const term& items) && {
        return std::move(prepend(list, items));
    }

    /// How long the values live. Zero is for ever.
    update_query& ttl(const detail::ttl_term& span) &;
    update_query ttl(const detail::ttl_term& span) && { return std::move(ttl(span)); }

private:
    [[nodiscard]] detail::fragment assemble() const override;
    update_query& adjust(const operand& column, std::string_view sign, const term& by);

    detail::fragment assignments_;
};

class delete_query final : public detail::restricted_write<delete_query> {
public:
    explicit delete_query(const qualified_name& table) : restricted_write{table} {}

    /// Deletes only this column, element or field, and those of other calls. With no call, rows go whole.
    delete_query& column(const operand& target) &;
    delete_query column(const operand& target) && { return std::move(column(target)); }

private:
    [[nodiscard]] detail::fragment assemble() const override;

    detail::fragment targets_;
};

[[nodiscard]] inline insert_query insert_into(const qualified_name& table) { return insert_query{table}; }
[[nodiscard]] inline update_query update(const qualified_name& table) { return update_query{table}; }
[[nodiscard]] inline delete_query delete_from(const qualified_name& table) { return delete_query{table}; }

}  // namespace cql
