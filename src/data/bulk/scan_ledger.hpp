#pragma once

#include <deque>
#include <functional>
#include <list>

#include "data/bulk/scan_state.hpp"

namespace cql::detail {

/// Which parts of the ring a scan has yet to read, and which pages the application has yet to finish with.
///
/// What is untouched lies in a few lanes, evenly spread so that different nodes serve them. Each piece that
/// is read is cut from the front of a lane when its turn comes. So pieces follow the ring as it is then, and
/// a checkpoint stays short however many ranges the cluster has.
class scan_ledger {
public:
    struct page_record {
        blob state_behind;  ///< Empty on a piece's last page.
        std::size_t rows = 0;
        bool is_done = false;
    };

    /// What one query reads, page by page.
    struct piece {
        unread_span unfinished;
        std::list<page_record> pages;  ///< From the oldest that is not done.
    };
    using piece_id = std::list<piece>::iterator;

    /// A page that has been fetched.
    struct page_id {
        piece_id of;
        std::list<page_record>::iterator record;
    };

    scan_ledger(scan_state start, std::size_t lanes);

    [[nodiscard]] bool has_untouched() const noexcept { return !lanes_.empty(); }
    /// `next_border` gives the place, behind the one it is given, that a piece should not cross.
    [[nodiscard]] piece_id start_piece(const std::function<std::uint64_t(std::uint64_t)>& next_border);
    [[nodiscard]] static page_id add_page(piece_id of, blob state_behind, std::size_t rows);
    /// Once for each page. A piece ends with its last.
    void finish_page(page_id page);

    [[nodiscard]] scan_state state() const;

private:
    scan_identity identity_;
    std::uint64_t rows_;
    std::uint64_t widest_piece_;
    std::deque<unread_span> lanes_;
    std::list<piece> pieces_;
};

}  // namespace cql::detail
