#pragma once

#include <map>
#include <memory>
#include <variant>
#include <vector>

#include "server/storage/column.hpp"
#include "server/storage/values.hpp"

namespace cql::server {

/// Twenty years, in seconds.
inline constexpr std::int32_t max_ttl = 20 * 365 * 24 * 60 * 60;

/// When something was written, in microseconds, and when it expires, in seconds.
struct lifetime {
    static constexpr std::int64_t forever = std::numeric_limits<std::int64_t>::max();

    std::int64_t written_at = never;
    std::int64_t expires_at = forever;

    [[nodiscard]] bool covers(std::int64_t now) const noexcept {
        return written_at != never && now < expires_at;
    }
};

struct stored_cell {
    value content;  ///< Null for a tombstone.
    lifetime life;

    [[nodiscard]] bool is_live(std::int64_t now) const noexcept { return content && life.covers(now); }
};

/// One item of a multi-cell column. Its path is a set's element, a map's key, or a bigint that gives the
/// place in a list or the number of a field.
using element = std::pair<const blob, stored_cell>;

/// One thing that a write does to a column.
struct cell_write {
    enum class kind : std::uint8_t {
        whole,      ///< Of a column that is one cell.
        element,    ///< Of the one at `path`.
        clear,      ///< Deletes the elements written up to the cell's timestamp.
        increment,  ///< Of a counter, by the cell's content.
    };

    const table_column* column;
    kind is = kind::whole;
    stored_cell cell;
    blob path;
};

/// The writes that replace all of a column's value by `content`.
void overwrite(std::vector<cell_write>& out, const table_column& column, value content, lifetime life,
               std::int64_t& last_list_place);
/// The writes that add the items of `content` to a multi-cell column. Those of a list take the places after
/// `last_list_place`, which is moved on.
void add_items(std::vector<cell_write>& out, const table_column& column, const value& content, lifetime life,
               std::int64_t& last_list_place);

/// The columns of a row that are not in its key, or the static ones of a partition. For each cell, the later
/// timestamp wins. In a tie a deletion does, then the one that expires, and then the greater bytes.
/// `now` is in seconds.
class row {
public:
    /// Whether an INSERT still keeps it alive, or it has a live cell.
    [[nodiscard]] bool is_live(std::int64_t now) const noexcept;
    [[nodiscard]] bool is_marked(std::int64_t now) const noexcept { return marker_.covers(now); }
    /// Whether it holds nothing at all, not even a tombstone.
    [[nodiscard]] bool is_empty() const noexcept;

    [[nodiscard]] value read(const table_column& column, std::int64_t now) const;
    /// Of a column that is one cell; null unless that is live.
    [[nodiscard]] const stored_cell* live_cell(const table_column& column, std::int64_t now) const noexcept;
    [[nodiscard]] std::vector<const element*> live_elements(const table_column& column,
                                                            std::int64_t now) const;

    /// Each does nothing if it is no later than a deletion of the row, or than `shadow`.
    void mark(lifetime life, std::int64_t shadow) noexcept;
    void write(cell_write update, std::int64_t shadow);
    /// Forgets what was written up to `timestamp`. With `remember`, that goes for later arrivals too.
    void erase_until(std::int64_t timestamp, bool remember);
    void drop(const table_column& column) noexcept;

private:
    struct path_order {
        const type* of;

        bool operator()(const blob& a, const blob& b) const { return std::is_lt(compare(*of, a, b)); }
    };
    /// It never moves, because its elements' order points into it.
    struct multi_cell {
        std::int64_t cleared_at = never;
        type paths = type_id::blob;  ///< As of the last write, for a user type may grow.
        std::map<blob, stored_cell, path_order> elements{path_order{&paths}};

        void erase_until(std::int64_t timestamp);
    };
    using boxed_cells = std::unique_ptr<multi_cell>;
    using slot = std::variant<stored_cell, boxed_cells>;

    template <class Form>
    [[nodiscard]] const Form* find(const table_column& column) const noexcept {
        return column.position < slots_.size() ? std::get_if<Form>(&slots_[column.position]) : nullptr;
    }
    static void write_element(multi_cell& into, cell_write& update);

    lifetime marker_;
    std::int64_t deleted_at_ = never;
    std::vector<slot> slots_;
};

}  // namespace cql::server
