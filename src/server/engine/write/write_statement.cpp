#include "server/engine/write/write_statement.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "server/engine/write/commit.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using role = table_column::role;

/// In January 2038. Cassandra 5.0 stores no later one, unless it is told to give up its older format.
constexpr std::int64_t last_expiry = std::numeric_limits<std::int32_t>::max() - 1;

constexpr std::size_t row_overhead = 28;
constexpr std::size_t cell_overhead = 20;

std::size_t size_of(const row_update& update) noexcept {
    std::size_t size = row_overhead + (update.clustering_key ? size_of_key(*update.clustering_key) : 0);
    for (const cell_write& each : update.cells)
        size += cell_overhead + each.path.size() + (each.cell.content ? each.cell.content->size() : 0);
    return size;
}

/// A legacy index keeps each value as a key.
void check_indexed_sizes(const table& target, const row_update& update) {
    using part = table_index::part;
    for (const auto& [name, index] : target.indexes) {
        for (const cell_write& each : update.cells) {
            if (index.is_storage_attached() || !each.cell.content || each.column->name != index.column)
                continue;
            const bool has_path =
                index.of == part::keys || index.of == part::entries || each.column->type.id() == type_id::set;
            const std::size_t size =
                (has_path ? each.path.size() : 0) + (index.of == part::keys ? 0 : each.cell.content->size());
            if (size >= UINT16_MAX) reject_invalid("Cannot index value of size {} for index {}", size, name);
        }
    }
}

/// For an INSERT, its values for the primary key.
std::vector<ast::relation> where_of(const table& target, const ast::write& written) {
    if (written.is != ast::write::kind::insert) return written.where;
    std::vector<ast::relation> where;
    std::set<std::string_view> seen;
    for (const ast::operation& each : written.operations) {
        const std::string& name = each.target.column;
        if (!seen.insert(name).second) reject_invalid("The column names contains duplicates");
        if (target.column(name).is_key()) where.push_back({.columns = {name}, .value = each.value});
    }
    return where;
}

[[noreturn]] void reject_missing(std::string_view what, std::span<const table_column> key_columns,
                                 const restrictions& where) {
    std::vector<std::string_view> missing;
    for (const table_column& column : key_columns) {
        if (!where.has_one_value(column)) missing.push_back(column.name);
    }
    reject_invalid("Some {} are missing: {}", what, detail::join(missing, std::identity{}));
}

}  // namespace

write_statement::write_statement(compilation& unit, const ast::write& written)
    : table_{unit.open(written.table)},
      is_{written.is},
      where_{unit, where_of(*table_, written)},
      timestamp_{option_operand(unit, written.options.timestamp, "[timestamp]", type_id::bigint)},
      ttl_{option_operand(unit, written.options.ttl, "[ttl]", type_id::int_)},
      default_ttl_{decode_integer<std::int32_t>(table_->options.at("default_time_to_live"))},
      must_exist_{written.must_exist} {
    if (table_->has_counters() && is_ == kind::insert) {
        reject_invalid("INSERT statements are not allowed on counter tables, use UPDATE instead");
    }
    if (table_->has_counters() && (timestamp_ || ttl_)) {
        reject_invalid("Cannot provide custom timestamp or TTL for counter updates");
    }
    for (const ast::operation& each : written.operations) {
        if (is_ == kind::insert && table_->column(each.target.column).is_key()) continue;
        (operations_.emplace_back(unit, each).column().is_static() ? changes_statics_ : changes_regulars_) =
            true;
    }
    for (const ast::condition& each : written.conditions) conditions_.emplace_back(unit, each);
    const auto on_statics = std::ranges::stable_partition(
        conditions_, [](const condition& each) { return !each.column().is_static(); });

    const bool deletes_rows = is_ == kind::erase && operations_.empty();
    const bool inserts_row = is_ == kind::insert && where_.restricts(role::clustering_key);
    statics_only_ = (changes_statics_ || !on_statics.empty()) && on_statics.size() == conditions_.size() &&
                    !changes_regulars_ && !deletes_rows && !inserts_row;
    check_where();
    if (is_conditional()) check_conditional();
}

void write_statement::check_where() const {
    if (where_.has_token()) reject_invalid("The token function cannot be used in WHERE clauses for writes");
    if (!where_.names_partitions()) reject_missing("partition key parts", table_->partition_key(), where_);
    if (where_.restricts(role::regular) || where_.restricts(role::static_)) {
        reject_invalid("Non PRIMARY KEY columns found in where clause");
    }
    if (statics_only_ && where_.restricts(role::clustering_key)) {
        reject_invalid(
            "Invalid restrictions on clustering columns since the statement modifies only static columns");
    }
    if (where_.has_filters() || (is_ != kind::erase && !statics_only_ && !where_.names_rows())) {
        reject_missing("clustering keys", table_->clustering_key(), where_);
    }
}

void write_statement::check_conditional() const {
    if (table_->has_counters()) reject_invalid("Conditional updates are not supported on counter tables");
    if (timestamp_) reject_invalid("Cannot provide custom timestamp for conditional updates");
    if (where_.has_in(role::partition_key) || where_.has_in(role::clustering_key)) {
        reject_invalid("IN on the primary key is not supported with conditional updates");
    }
    if (!statics_only_ && !where_.names_rows()) {
        reject_invalid(
            "DELETE statements must restrict all PRIMARY KEY columns with equality relations in order to use "
            "IF conditions");
    }
}

answer write_statement::run(database& db, const execution& call) const {
    const bound_write alone{this, call.values};
    return commit(db, {&alone, 1}, call);
}

void write_statement::add_writes(pending_writes& out, const scope& in, std::int64_t timestamp) const {
    const bool is_ranged = !statics_only_ && !where_.names_rows();
    const bool is_on_partition =
        is_ == kind::erase && operations_.empty() && !where_.restricts(role::clustering_key);
    const std::vector<slice> ranges = is_ranged || is_on_partition ? where_.slices(in) : std::vector<slice>{};
    const std::vector<key> rows =
        is_ranged || is_on_partition || statics_only_ ? std::vector<key>{} : where_.clustering_prefixes(in);
    std::vector<key> partition_keys = where_.partition_keys(in);
    check_combinations(partition_keys.size() * (ranges.size() + rows.size()));
    if (ranges.empty() && rows.empty() && !statics_only_) return;

    const lifetime life = evaluate_lifetime(in, timestamp);
    for (key& partition_key : partition_keys) {
        if (is_ranged && !operations_.empty())
            reject_invalid("Range deletions are not supported for specific columns");
        mutation change{partition_position::of(table_->scheme(), partition_key), std::move(partition_key)};
        for (const slice& range : ranges) {
            change.tombstones.push_back({range, life.written_at, is_on_partition});
            check_expanded_size(out.size += row_overhead + size_of_key(range.start.prefix) +
                                            size_of_key(range.end.prefix));
        }
        const auto add_update = [&](std::optional<key> clustering_key) {
            change.rows.push_back(update_of(std::move(clustering_key), change, in, life));
            check_expanded_size(out.size += size_of(change.rows.back()));
        };
        for (const key& clustering_key : rows) add_update(clustering_key);
        // As in Cassandra, once for each row, which shows when it appends or counts.
        for (std::size_t i = 0; changes_statics_ && i < std::max<std::size_t>(rows.size(), 1); ++i)
            add_update(std::nullopt);
        out.mutations.push_back({table_.get(), std::move(change)});
    }
}

lifetime write_statement::evaluate_lifetime(const scope& in, std::int64_t timestamp) const {
    lifetime life{integer_option<std::int64_t>(timestamp_, in).value_or(timestamp)};
    if (life.written_at == never) reject_invalid("Out of bound timestamp, must be above {}", never);
    std::int32_t ttl = default_ttl_;
    if (ttl_ && !ttl_->is_unset(in)) ttl = decode_integer<std::int32_t>(ttl_->evaluate(in).value_or(blob{}));
    if (ttl < 0) reject_invalid("A TTL must be greater or equal to 0, but was {}", ttl);
    if (ttl > max_ttl) reject_invalid("ttl is too large. requested ({}) maximum ({})", ttl, max_ttl);
    if (ttl == 0 || is_ == kind::erase) return life;
    life.expires_at = in.call.seconds() + ttl;
    if (life.expires_at > last_expiry) {
        reject_invalid(
            "A ttl of {} seconds exceeds the maximum supported expiration date of 2038-01-19T03:14:06+00:00",
            ttl);
    }
    return life;
}

row_update write_statement::update_of(std::optional<key> clustering_key, const mutation& in_partition,
                                      const scope& in, lifetime life) const {
    row_update update{std::move(clustering_key)};
    if (update.clustering_key) {
        check_key_size(size_of_key(*update.clustering_key));
        if (is_ == kind::insert) update.marker = life;
        if (is_ == kind::erase && operations_.empty()) update.deleted_at = life.written_at;
    }
    update.cells.reserve(operations_.size());
    for (const operation& each : operations_) {
        if (each.column().is_static() == update.clustering_key.has_value()) continue;
        const partition* const stored = each.reads() ? table_->data().find(in_partition.where) : nullptr;
        each.add_writes(update.cells, in, stored ? stored->find(update.clustering_key) : nullptr, life);
    }
    check_indexed_sizes(*table_, update);
    return update;
}

std::unique_ptr<plan> make_plan(compilation& unit, const ast::write& statement) {
    return std::make_unique<write_statement>(unit, statement);
}

}  // namespace cql::server
