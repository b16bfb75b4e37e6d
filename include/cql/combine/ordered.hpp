#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <ranges>
#include <vector>

#include <cql/combine/combined.hpp>

namespace cql {
namespace detail {

enum class combination : std::uint8_t { merge, set_union, set_intersection };

[[noreturn]] void throw_out_of_order(std::size_t input);

/// Keeps its inputs in a heap, by the row at their front. Each step takes from it those with the least row:
/// one for a merge and all for a union; an intersection passes over the row unless that is every input.
template <class T, class Before>
class ordered_feed final : public feed<T> {
public:
    ordered_feed(combination kind, std::vector<feed_ptr<T>> inputs, Before before)
        : kind_{kind}, before_{std::move(before)}, unknown_(inputs.size()) {
        for (feed_ptr<T>& each : inputs) inputs_.push_back({std::move(each)});
        std::iota(unknown_.begin(), unknown_.end(), 0);
    }

    front<T> peek() override {
        while (least_.empty()) {
            if (is_used_up()) return {};
            if (future<bool>* const awaited = find_fronts()) return {.awaited = awaited};
            if (is_used_up()) return {};
            take_least();
            if (kind_ == combination::set_intersection && least_.size() != inputs_.size()) pop();
        }
        return {.row = inputs_[least_.front()].row};
    }

    void pop() noexcept override {
        for (const std::size_t index : least_) inputs_[index].rows->pop();
        unknown_.swap(least_);
    }

    [[nodiscard]] bool is_used_up() const noexcept override {
        const auto has_no_more = [this](std::size_t index) { return inputs_[index].rows->is_used_up(); };
        if (kind_ == combination::set_intersection &&
            (some_ended_ || std::ranges::any_of(unknown_, has_no_more)))
            return true;
        return least_.empty() && heap_.empty() && std::ranges::all_of(unknown_, has_no_more);
    }

private:
    struct input {
        feed_ptr<T> rows;
        T* row = nullptr;
        std::optional<T> previous{};  ///< A copy, since the reader may move from the row.
    };

    /// Has every input that needs a page ask for it, and returns one of those to wait for.
    future<bool>* find_fronts() {
        future<bool>* awaited = nullptr;
        for (std::size_t place = unknown_.size(); place-- > 0;) {
            const std::size_t index = unknown_[place];
            const front<T> next = inputs_[index].rows->peek();
            if (next.awaited) {
                awaited = next.awaited;
                continue;
            }
            if (next.row) enter(index, *next.row);
            some_ended_ = some_ended_ || !next.row;
            unknown_[place] = unknown_.back();
            unknown_.pop_back();
            if (!next.row && kind_ == combination::set_intersection) return nullptr;
        }
        return awaited;
    }

    void enter(std::size_t index, T& row) {
        input& from = inputs_[index];
        if (from.previous && before_(row, *from.previous)) throw_out_of_order(index);
        from.previous = row;
        from.row = &row;
        heap_.push_back(index);
        std::ranges::push_heap(heap_, comes_later());
    }

    void take_least() {
        do {
            std::ranges::pop_heap(heap_, comes_later());
            least_.push_back(heap_.back());
            heap_.pop_back();
        } while (kind_ != combination::merge && !heap_.empty() &&
                 !before_(*inputs_[least_.front()].row, *inputs_[heap_.front()].row));
    }

    /// Of equal rows, that of the earlier input comes first.
    [[nodiscard]] auto comes_later() {
        return [this](std::size_t a, std::size_t b) {
            const T& row_a = *inputs_[a].row;
            const T& row_b = *inputs_[b].row;
            return a > b ? !before_(row_a, row_b) : before_(row_b, row_a);
        };
    }

    combination kind_;
    Before before_;
    std::vector<input> inputs_;
    // Each input that has not ended is in one of these three.
    std::vector<std::size_t> unknown_;
    std::vector<std::size_t> heap_;
    std::vector<std::size_t> least_;
    bool some_ended_ = false;
};

template <class Input, class Compare, class Projection, class T = std::ranges::range_value_t<Input>>
combined<T> combine_in_order(combination kind, std::vector<Input> inputs, Compare compare, Projection key) {
    auto before = [compare = std::move(compare), key = std::move(key)](const T& a, const T& b) -> bool {
        return std::invoke(compare, std::invoke(key, a), std::invoke(key, b));
    };
    ref<executor> home;
    std::vector<feed_ptr<T>> feeds;
    feeds.reserve(inputs.size());
    for (Input& each : inputs) feeds.push_back(combined_access::take<T>(std::move(each), home));
    return combined_access::make<T>(
        std::make_unique<ordered_feed<T, decltype(before)>>(kind, std::move(feeds), std::move(before)), home);
}

}  // namespace detail

/// A few streams or combined rows, as inputs for the functions below.
template <class First, class... Others, class T = std::ranges::range_value_t<First>>
[[nodiscard]] std::vector<combined<T>> inputs(First first, Others... others) {
    std::vector<combined<T>> all;
    all.reserve(1 + sizeof...(others));
    all.emplace_back(std::move(first));
    (all.emplace_back(std::move(others)), ...);
    return all;
}

// Each of these gives what the standard algorithm of its name would, applied to one input after the other. An
// input is a `stream<T>` or a `combined<T>`, and must be sorted by `compare` on `key(row)`, neither of which
// may throw. A row that is out of order is an `errc::invalid_argument`.

/// Every row of every input, in order.
template <class Input, class Compare = std::less<>, class Projection = std::identity>
auto merge(std::vector<Input> sorted, Compare compare = {}, Projection key = {}) {
    return detail::combine_in_order(detail::combination::merge, std::move(sorted), std::move(compare),
                                    std::move(key));
}

/// The rows that any input has. Of equal ones in several inputs it gives the first input's.
template <class Input, class Compare = std::less<>, class Projection = std::identity>
auto set_union(std::vector<Input> sorted, Compare compare = {}, Projection key = {}) {
    return detail::combine_in_order(detail::combination::set_union, std::move(sorted), std::move(compare),
                                    std::move(key));
}

/// The rows of the first input that all the others have too.
template <class Input, class Compare = std::less<>, class Projection = std::identity>
auto set_intersection(std::vector<Input> sorted, Compare compare = {}, Projection key = {}) {
    return detail::combine_in_order(detail::combination::set_intersection, std::move(sorted),
                                    std::move(compare), std::move(key));
}

}  // namespace cql
