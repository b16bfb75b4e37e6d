#include "data/bulk/scan_ledger.hpp"

#include <algorithm>

namespace cql::detail {
namespace {

/// Enough that the lanes end at about the same time, and that progress moves in small steps.
constexpr std::uint64_t pieces_per_lane = 16;

}  // namespace

scan_ledger::scan_ledger(scan_state start, std::size_t lanes)
    : identity_{start.scan},
      rows_{start.rows},
      widest_piece_{start.whole().width() / lanes / pieces_per_lane + 1} {
    for (unread_span& each : start.unread) {
        // A paging state is good only for the range that it came from.
        if (!each.paging_state.empty()) {
            lanes_.push_front(std::move(each));
            continue;
        }
        const std::uint64_t count = (each.span.width() - 1) / widest_piece_ / pieces_per_lane + 1;
        for (std::uint64_t index = 0; index < count; ++index)
            lanes_.push_back({each.span.share(index, count)});
    }
}

scan_ledger::piece_id scan_ledger::start_piece(
    const std::function<std::uint64_t(std::uint64_t)>& next_border) {
    unread_span next = std::move(lanes_.front());
    lanes_.pop_front();
    if (const ring_span lane = next.span; next.paging_state.empty()) {
        next.span.up_to =
            std::min(lane.after + std::min(lane.width(), widest_piece_), next_border(lane.after));
        if (next.span.up_to != lane.up_to) lanes_.push_back({{next.span.up_to, lane.up_to}});
    }
    return pieces_.insert(pieces_.end(), {std::move(next)});
}

scan_ledger::page_id scan_ledger::add_page(piece_id of, blob state_behind, std::size_t rows) {
    return {of, of->pages.insert(of->pages.end(), {std::move(state_behind), rows})};
}

void scan_ledger::finish_page(page_id page) {
    page.record->is_done = true;
    for (std::list<page_record>& pages = page.of->pages; !pages.empty() && pages.front().is_done;) {
        rows_ += pages.front().rows;
        if (pages.front().state_behind.empty()) {
            pieces_.erase(page.of);
            return;
        }
        page.of->unfinished.paging_state = std::move(pages.front().state_behind);
        pages.pop_front();
    }
}

scan_state scan_ledger::state() const {
    std::vector<unread_span> all{lanes_.begin(), lanes_.end()};
    std::ranges::transform(pieces_, std::back_inserter(all), &piece::unfinished);
    std::ranges::sort(all, {}, [](const unread_span& each) { return each.span.after; });

    scan_state now{identity_, rows_};
    for (unread_span& each : all) {
        const bool continues_last = !now.unread.empty() && now.unread.back().span.up_to == each.span.after &&
                                    now.unread.back().paging_state.empty() && each.paging_state.empty();
        if (continues_last) {
            now.unread.back().span.up_to = each.span.up_to;
        } else {
            now.unread.push_back(std::move(each));
        }
    }
    return now;
}

}  // namespace cql::detail
