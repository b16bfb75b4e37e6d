#pragma once

#include <cql/mapper/lookup.hpp>      // IWYU pragma: export
#include <cql/mapper/operations.hpp>  // IWYU pragma: export
#include <cql/mapper/sync.hpp>        // IWYU pragma: export

namespace cql {

/// Reads and writes the rows of a `model` through one session. Cheap to copy, and safe to use from any number
/// of threads. No member blocks. Keep it: it prepares each statement on first use.
///
/// A call takes the values of the key in order, and then clauses in any order. Each call also takes a
/// `cql::consistency`; on a write, a serial one is for its condition. For a batch, or any other option, each
/// has a twin that only makes the statement. Arguments need not outlive the call.
template <class Model>
class mapper {
    using enum detail::clause_kind;
    template <class... Arguments>
    using traits = detail::call_traits<Model, detail::clause_for<Arguments>...>;

public:
    using row_type = typename Model::row_type;

    /// Throws `errc::invalid_argument` if the model has an empty name, or two columns of one name.
    mapper(const session& db, const Model& mapped)
        : operations_{std::make_shared<detail::operation_cache>(db, mapped.table_)} {}
    mapper(const mapper&) = default;  // Also serves as the move, so that none is ever empty.
    mapper& operator=(const mapper&) = default;

    /// Creates the table and its user types, or adds the columns and fields that they lack. It drops and
    /// changes nothing: where the model needs that, it fails with `errc::schema_conflict`, before any change.
    future<sync_report> sync() const { return detail::run_sync(db(), operations_->table); }
    /// What `sync` would do.
    future<sync_report> plan_sync() const { return detail::plan_sync(db(), operations_->table); }

    /// The row with this primary key, if there is one.
    lookup<row_type> get(const auto&... key) const {
        return lookup<row_type>{db().execute(get_statement(key...))};
    }

    /// The rows of a partition, or those whose clustering key begins with further values. Takes comparisons
    /// of the next clustering column, `reversed` and `limit`.
    stream<row_type> find(const auto&... arguments) const {
        return db().template query<row_type>(find_statement(arguments...));
    }

    /// Writes each member that has a value. For an empty optional or collection it leaves the column alone,
    /// and so writes no tombstone, unless told to `write_nulls`. Takes `ttl` and `if_not_exists`.
    template <class Struct = row_type>
    future<result> insert(const Struct& row, const auto&... clauses) const {
        return db().execute(insert_statement(row, clauses...));
    }

    /// Changes fields without reading the row, which it creates if need be. Static columns alone take only
    /// the partition key. Takes `ttl`, and `only_if` or `if_exists`.
    future<result> update(const auto&... arguments) const {
        return db().execute(update_statement(arguments...));
    }

    /// Deletes the row with this primary key. Takes `only_if` or `if_exists`.
    future<result> remove(const auto&... arguments) const {
        return db().execute(remove_statement(arguments...));
    }

    /// Deletes all that `find` gives for these values and comparisons, with one tombstone.
    future<result> remove_all(const auto&... arguments) const {
        return db().execute(remove_all_statement(arguments...));
    }

    template <class... Arguments>
    [[nodiscard]] statement get_statement(const Arguments&... arguments) const {
        using given = traits<Arguments...>;
        constexpr bool fits = given::has_whole_key && given::template has_only<key>;
        static_assert(fits,
                      "cqlpp: get() takes the whole primary key and a consistency; for more rows use find()");
        return keyed_statement<detail::verb::select, fits>(detail::as_clause(arguments)...);
    }

    template <class... Arguments>
    [[nodiscard]] statement find_statement(const Arguments&... arguments) const {
        using given = traits<Arguments...>;
        constexpr bool fits = given::has_partition && given::template has_only<key, range, reversed, limit>;
        static_assert(fits,
                      "cqlpp: find() takes at least the partition key, and then comparisons, cql::reversed, "
                      "cql::limit and a consistency");
        static_assert(given::template count<reversed> == 0 || Model::key_names.size() > Model::partition_size,
                      "cqlpp: cql::reversed needs a clustering key");
        return keyed_statement<detail::verb::select, fits>(detail::as_clause(arguments)...);
    }

    template <class Struct = row_type, class... Arguments>
    [[nodiscard]] statement insert_statement(const Struct& row, const Arguments&... clauses) const {
        constexpr bool fits = traits<Arguments...>::template has_only<ttl, if_not_exists, write_nulls>;
        static_assert(fits,
                      "cqlpp: insert() takes a row, and then cql::ttl, cql::if_not_exists, cql::write_nulls "
                      "and a consistency");
        constexpr bool is_mapped = detail::is_alternative<Struct, detail::alternatives_of<row_type>>;
        if constexpr (!fits) {
            detail::refused();
        } else if constexpr (is_mapped) {
            return row_statement(row, detail::as_clause(clauses)...);
        } else if constexpr (std::same_as<Struct, row_type>) {
            return std::visit([&](const auto& held) { return insert_statement(held, clauses...); }, row);
        } else {
            static_assert(is_mapped, "cqlpp: insert() takes the model's struct, or one of its variant");
            detail::refused();
        }
    }

    template <class... Arguments>
    [[nodiscard]] statement update_statement(const Arguments&... arguments) const {
        using given = traits<Arguments...>;
        constexpr bool fits =
            given::changes != 0 && given::template has_only<key, set, set_element, add, subtract, prepend,
                                                            ttl, condition, if_exists>;
        constexpr bool has_key = given::has_whole_key || given::template count<key> == Model::partition_size;
        static_assert(!fits || has_key,
                      "cqlpp: update() needs the whole primary key, or for static columns the partition key");
        static_assert(fits,
                      "cqlpp: update() takes changes such as cql::field<&T::x> = 1, and then cql::ttl, "
                      "cql::only_if(comparison), cql::if_exists and a consistency");
        return keyed_statement<detail::verb::update, (fits && has_key)>(detail::as_clause(arguments)...);
    }

    template <class... Arguments>
    [[nodiscard]] statement remove_statement(const Arguments&... arguments) const {
        using given = traits<Arguments...>;
        constexpr bool fits = given::has_whole_key && given::template has_only<key, condition, if_exists>;
        static_assert(fits,
                      "cqlpp: remove() takes the whole primary key, and then cql::only_if(comparison), "
                      "cql::if_exists and a consistency; for more rows use remove_all()");
        return keyed_statement<detail::verb::remove, fits>(detail::as_clause(arguments)...);
    }

    template <class... Arguments>
    [[nodiscard]] statement remove_all_statement(const Arguments&... arguments) const {
        using given = traits<Arguments...>;
        constexpr bool fits = given::has_partition && given::template has_only<key, range>;
        static_assert(fits,
                      "cqlpp: remove_all() takes at least the partition key, and then comparisons and a "
                      "consistency");
        return keyed_statement<detail::verb::remove, fits>(detail::as_clause(arguments)...);
    }

private:
    [[nodiscard]] const session& db() const noexcept { return operations_->db; }

    /// Unless the call `Fits` its verb, that has been reported, and a second error would only hide it.
    template <detail::verb Verb, bool Fits, class... Clauses>
    statement keyed_statement(const Clauses&... clauses) const {
        using given = detail::call_traits<Model, Clauses...>;
        if constexpr (Fits) given::check();
        if constexpr (Fits && given::has_suitable_key()) {
            static constexpr detail::call_shape shape{Verb, given::clauses};
            using detail::values_of;
            return bind(
                operations_->find(shape),
                std::tuple_cat(values_of<ttl>(clauses...),
                               values_of<set, set_element, add, subtract, prepend>(clauses...),
                               values_of<key, range>(clauses...), values_of<condition, limit>(clauses...)),
                values_of<consistency>(clauses...));
        } else {
            detail::refused();
        }
    }

    template <class Struct, class... Clauses>
    statement row_statement(const Struct& row, const Clauses&... clauses) const {
        using given = detail::call_traits<Model, Clauses...>;
        given::check();
        static_assert(!detail::has_counter<typename detail::described_members<Struct>::types>,
                      "cqlpp: a row with counters cannot be inserted; update() it with +=");
        static constexpr detail::call_shape shape{detail::verb::insert, given::clauses,
                                                  detail::described_members<Struct>::names,
                                                  detail::discriminator_of<Struct>};
        detail::operation& found = operations_->find(shape);
        constexpr bool writes_nulls = given::template count<write_nulls> != 0;
        return bind(found,
                    std::tuple_cat(detail::inserted_values<writes_nulls>(row, found.multi_cell),
                                   detail::values_of<ttl>(clauses...)),
                    detail::values_of<consistency>(clauses...));
    }

    statement bind(detail::operation& found, const auto& values, const auto& levels) const {
        statement made = std::apply([&](const auto&... each) { return found.bind(db(), each...); }, values);
        std::apply([&](auto... each) { (found.set_level(made, each), ...); }, levels);
        return made;
    }

    std::shared_ptr<detail::operation_cache> operations_;
};

}  // namespace cql
