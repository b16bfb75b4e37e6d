#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cql/column.hpp>
#include <cql/detail/bytes.hpp>
#include <cql/execution_info.hpp>

namespace cql::detail {

/// One part of a C++ row type, with its codec reduced to what checking it needs.
struct field {
    std::string_view name;  ///< Empty when fields go by position.
    bool (*accepts)(const type&);
    std::string (*type_name)();
};

/// Which column feeds which field of one row type.
struct row_plan {
    static constexpr std::size_t unused = SIZE_MAX;

    /// Passes over one row, and leaves in `starts` a reader at each field's cell.
    byte_reader find_fields(byte_reader row, byte_reader* starts) const;

    std::span<const field> fields;
    std::vector<std::size_t> column_of_field;
    std::vector<std::size_t> field_of_column;  ///< Or `unused`.
    bool in_order = false;                     ///< Field `i` is column `i`, and there are no others.
    const row_plan* next = nullptr;
};

/// The columns of a result. Results of one shape share it, and so check each row type once. Thread-safe.
class column_set final : public ref_counted {
public:
    /// `encoded` is how the server described them, to recognise the same description again.
    column_set(std::vector<column> columns, blob encoded, bool has_global_table)
        : columns{std::move(columns)}, encoded{std::move(encoded)}, has_global_table{has_global_table} {}
    ~column_set() override;

    /// `fields` must have static storage. Throws if the row type does not suit the columns.
    [[nodiscard]] const row_plan& plan_for(std::span<const field> fields) const {
        for (const row_plan* plan = plans_.load(std::memory_order_acquire); plan; plan = plan->next) {
            if (plan->fields.data() == fields.data()) return *plan;
        }
        return add_plan(fields);
    }

    /// The column of exactly that name, or else the only one that differs in letter case.
    /// Throws `errc::no_such_column`.
    [[nodiscard]] std::size_t index_of(std::string_view name) const;
    [[noreturn]] void throw_no_column(std::size_t index) const;

    const std::vector<column> columns;
    const blob encoded;
    const bool has_global_table;

private:
    const row_plan& add_plan(std::span<const field> fields) const;

    mutable std::atomic<const row_plan*> plans_{nullptr};
};

/// What a `result` holds.
struct page final : ref_counted {
    ref<const column_set> columns;  ///< Null when the statement returns no rows.
    byte_buffer storage;
    bytes_view cells;         ///< In `storage`.
    bytes_view paging_state;  ///< In `storage`; empty on the last page.
    std::uint32_t row_count = 0;
    bool asked_for_page = false;
    /// Set if ScyllaDB refused a conditional write: the indexes of the columns behind `[applied]`, in the
    /// order that Cassandra gives them. It has a row for each statement, all null if that found none.
    std::optional<std::vector<std::size_t>> scylla_conditions;
    execution_info info;
};

[[noreturn]] void throw_type_mismatch(const column& from, const field& into);
/// Throws the exception being handled, with the column and both types added if it is a `cql::error`.
[[noreturn]] void rethrow_reading(const column& from, const field& into);

}  // namespace cql::detail
