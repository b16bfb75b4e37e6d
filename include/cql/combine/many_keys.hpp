#pragma once

#include <deque>
#include <ranges>
#include <tuple>

#include <boost/mp11/function.hpp>

#include <cql/combine/combined.hpp>
#include <cql/session.hpp>

namespace cql {
namespace detail {

void check_key_concurrency(std::size_t concurrency);

/// A tuple or pair has the values of several markers, unless there is only one.
template <class Key>
statement bind_key(const prepared& query, const Key& key) {
    if constexpr (boost::mp11::mp_similar<Key, std::tuple<>>::value || requires { key.first, key.second; }) {
        if constexpr (encodable<Key> && std::tuple_size_v<Key> != 1) {
            if (query.parameters().size() == 1) return query.bind(key);
        }
        return std::apply([&](const auto&... values) { return query.bind(values...); }, key);
    } else {
        return query.bind(key);
    }
}

/// The rows for one key after the other. The first pages for the next few keys are fetched meanwhile.
template <class T, class Keys>
class many_keys_feed final : public feed<T> {
public:
    many_keys_feed(const session& db, const prepared& query, Keys keys, std::size_t concurrency)
        : db_{db}, query_{query}, keys_{std::move(keys)}, concurrency_{concurrency} {}

    front<T> peek() override {
        for (;; open_.pop_front()) {
            for (; open_.size() < concurrency_ && has_key(); key_is_used_ = true)
                open_.emplace_back(db_.query<T>(bind_key(query_, *next_key_)));
            if (open_.empty()) {
                has_ended_ = true;
                return {};
            }
            if (const front<T> next = open_.front().peek(); !next.is_end()) return next;
        }
    }

    void pop() noexcept override { open_.front().pop(); }

    [[nodiscard]] bool is_used_up() const noexcept override { return has_ended_; }

private:
    /// It moves on only now, so that an iterator that throws gives no key twice.
    bool has_key() {
        if (key_is_used_) ++next_key_;
        key_is_used_ = false;
        return next_key_ != std::ranges::end(keys_);
    }

    session db_;
    prepared query_;
    Keys keys_;
    std::ranges::iterator_t<Keys> next_key_ = std::ranges::begin(keys_);
    std::size_t concurrency_;
    std::deque<stream_feed<T>> open_;
    bool has_ended_ = false;
    bool key_is_used_ = false;
};

}  // namespace detail

/// Runs a SELECT for each of `keys`, at most `concurrency` at a time, and gives all their rows in the order
/// of the keys. A key is the value of the only marker, or a tuple or pair with a value for each.
///
/// It takes `keys` over and reads them as it goes: on a loop, where that must not block, unless the rows are
/// iterated. What a view refers to must outlive the rows.
template <class T, std::ranges::input_range Keys>
combined<T> query_each(const session& db, const prepared& query, Keys keys, std::size_t concurrency = 32) {
    detail::check_key_concurrency(concurrency);
    return detail::combined_access::make<T>(
        std::make_unique<detail::many_keys_feed<T, Keys>>(db, query, std::move(keys), concurrency),
        detail::loop_of(db));
}

}  // namespace cql
