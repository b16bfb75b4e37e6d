#include <algorithm>
#include <random>

#include <cql/combine.hpp>

#include "simulation/world.hpp"

using namespace test;

namespace {

/// A key, which may repeat, and a number that tells the row from all others.
using keyed_row = std::pair<int, int>;
using keyed_rows = std::vector<keyed_row>;

constexpr std::string_view sorted_select = "SELECT k, id FROM ks.sorted WHERE p = ?";

/// Each partition of `ks.sorted` is one input.
struct combine_world : world {
    combine_world() : world{1}, db{connect(config().retry(cql::fallthrough_retry()))} {
        db.execute("CREATE TABLE ks.sorted (p int, k int, id int, PRIMARY KEY (p, k, id))").get();
        db.execute(sorted_select, 0).get();
    }

    /// Makes the next partition, and returns its rows.
    keyed_rows store(std::vector<int> keys) {
        std::ranges::sort(keys);
        keyed_rows rows;
        cql::batch writes{cql::batch_type::unlogged};
        for (const int key : keys) {
            rows.emplace_back(key, ++last_id);
            writes.add("INSERT INTO ks.sorted (p, k, id) VALUES (?, ?, ?)", partitions, key, last_id);
        }
        db.execute(std::move(writes)).get();
        ++partitions;
        take();
        return rows;
    }

    [[nodiscard]] cql::stream<keyed_row> read(int p, int page_size) const {
        return db.query<keyed_row>(cql::statement{sorted_select, p}.page_size(page_size));
    }
    [[nodiscard]] std::vector<cql::stream<keyed_row>> read_each(int page_size) const {
        std::vector<cql::stream<keyed_row>> streams;
        streams.reserve(partitions);
        for (int p = 0; p < partitions; ++p) streams.push_back(read(p, page_size));
        return streams;
    }
    std::size_t pages_fetched() {
        cluster.advance(1s);
        return take().size();
    }

    cql::session db;
    int partitions = 0;
    int last_id = 0;
};

constexpr auto row_key = &keyed_row::first;

keyed_rows fold_with(auto algorithm, const std::vector<keyed_rows>& inputs) {
    keyed_rows so_far = inputs.front();
    for (const keyed_rows& next : std::span{inputs}.subspan(1)) {
        keyed_rows both;
        algorithm(so_far, next, std::back_inserter(both), {}, row_key, row_key);
        so_far = std::move(both);
    }
    return so_far;
}

keyed_rows iterate_over(auto&& rows) {
    keyed_rows all;
    std::ranges::copy(rows, std::back_inserter(all));
    return all;
}

std::vector<int> keys_of(const keyed_rows& rows) {
    std::vector<int> keys(rows.size());
    std::ranges::transform(rows, keys.begin(), row_key);
    return keys;
}

}  // namespace

static_assert(std::ranges::input_range<cql::combined<int>>);

TEST_CASE("combined streams equal the standard algorithms at every page size") {
    constexpr int most_rows = 12;
    const unsigned seed = GENERATE(range(0U, 16U));
    std::mt19937 random{seed};
    combine_world w;
    std::vector<keyed_rows> stored;
    for (unsigned count = 1 + seed % 4; count > 0; --count) {
        std::vector<int> keys(random() % 8 == 0 ? 0 : 1 + random() % most_rows);
        for (int& key : keys) key = static_cast<int>(random() % (3 + seed / 2));
        stored.push_back(w.store(keys));
    }
    const keyed_rows merged = fold_with(std::ranges::merge, stored);
    const keyed_rows united = fold_with(std::ranges::set_union, stored);
    const keyed_rows shared = fold_with(std::ranges::set_intersection, stored);

    const auto is_kept = [](const keyed_row& row) { return row.second % 3 != 0; };
    const std::size_t limit = random() % most_rows;
    keyed_rows kept;
    std::ranges::copy_if(united, std::back_inserter(kept), is_kept);
    kept.resize(std::min(kept.size(), limit));
    const keyed_rows nested = fold_with(std::ranges::set_intersection, {kept, stored.back()});

    for (int page_size = 1; page_size <= most_rows + 1; ++page_size) {
        CAPTURE(seed, page_size);
        const auto unite = [&] { return cql::set_union(w.read_each(page_size), std::less{}, row_key); };
        CHECK(iterate_over(cql::merge(w.read_each(page_size), std::less{}, row_key)) == merged);
        CHECK(unite().collect().get() == united);
        CHECK(cql::set_intersection(w.read_each(page_size), std::less{}, row_key).collect().get() == shared);
        auto both = cql::inputs(unite().filter(is_kept).limit(limit), w.read(w.partitions - 1, page_size));
        auto in_both = cql::set_intersection(std::move(both), std::less{}, row_key);
        CHECK(iterate_over(in_both) == nested);
    }
}

TEST_CASE("no inputs combine to no rows") {
    using none = std::vector<cql::stream<keyed_row>>;
    CHECK(iterate_over(cql::merge(none{})).empty());
    CHECK(cql::set_intersection(none{}).collect().get().empty());
}

TEST_CASE("combined streams fetch no page that they can do without") {
    combine_world w;
    w.store({1, 2, 3, 4, 5});
    w.store({3, 10, 11, 12, 13, 14, 15, 16, 17});
    SECTION("up to a limit") {
        const auto [limit, pages] =
            GENERATE(table<std::size_t, std::size_t>({{2, 2}, {3, 3}, {5, 3}, {6, 4}, {7, 4}, {8, 5}}));
        CHECK(cql::merge(w.read_each(2)).limit(limit).collect().get().size() == limit);
        CHECK(w.pages_fetched() == pages);
    }
    SECTION("once an input of an intersection has ended") {
        CHECK(keys_of(iterate_over(cql::set_intersection(w.read_each(2), std::less{}, row_key))) ==
              std::vector{3});
        CHECK(w.pages_fetched() == 4);
    }
    SECTION("also if another has just used up its page") {
        w.store({2});
        auto rows = cql::set_intersection(cql::inputs(w.read(0, 2), w.read(2, 2)), std::less{}, row_key);
        CHECK(keys_of(iterate_over(rows)) == std::vector{2});
        CHECK(w.pages_fetched() == 2);
    }
}

TEST_CASE("the inputs of a union fetch their pages at the same time") {
    combine_world w;
    for (int p = 0; p < 4; ++p) w.store({1, 2, 3});
    w.on_execute(cql::testing::delay{100ms}, std::nullopt);
    const auto start = w.db.now();
    CHECK(cql::set_union(w.read_each(2), std::less{}, row_key).collect().get().size() == 3);
    CHECK(w.db.now() - start < 250ms);
}

TEST_CASE("combined rows go on where a failure left them") {
    combine_world w;
    const keyed_rows all = fold_with(std::ranges::merge, {w.store({1, 3, 5, 7, 9}), w.store({2, 4, 6, 8})});
    keyed_rows seen;
    const auto keep = [&](const keyed_row& row) { seen.push_back(row); };
    w.cluster.add_fault({{.kind = request_kind::execute, .times = 2, .page = 3}, cql::testing::empty_page{}});
    auto rows = cql::merge(w.read_each(2));

    SECTION("of a page") {
        w.cluster.add_fault(
            {{.kind = request_kind::execute, .times = 2, .page = 2}, server_says(cql::errc::unavailable)});
        check_error(failure_of([&] { std::ranges::for_each(rows, keep); }), cql::errc::unavailable);
        check_error(failure_of(rows.for_each(keep)), cql::errc::unavailable);
    }
    SECTION("of the function") {
        auto failing = rows.for_each([&](const keyed_row& row) {
            if (row.first == 4) throw std::runtime_error{"four"};
            keep(row);
        });
        CHECK_THROWS_AS(failing.get(), std::runtime_error);
    }
    SECTION("by a cancellation") {
        w.cluster.add_fault({{.kind = request_kind::execute, .times = 1, .page = 2}, cql::testing::hold{}});
        auto stuck = rows.for_each(keep);
        CHECK_FALSE(stuck.wait_for(1s));
        check_error(failure_of([&] { return rows.begin(); }), cql::errc::invalid_argument, {"in use"});
        stuck.cancel();
        check_error(failure_of(std::move(stuck)), cql::errc::cancelled);
    }
    CHECK(seen.size() == 3);
    rows.for_each(keep).get();
    CHECK(seen == all);
}

TEST_CASE("an input that is not in the order of the comparison is an error") {
    combine_world w;
    w.store({5});
    w.store({1, 2});
    check_error(failure_of(cql::merge(w.read_each(GENERATE(1, 5)), std::greater{}).collect()),
                cql::errc::invalid_argument, {"input 1", "not sorted"});
}

TEST_CASE("a statement over many keys gives their rows in order, a few keys at a time") {
    combine_world w;
    keyed_rows all;
    for (int p = 0; p < 12; ++p)
        std::ranges::copy(w.store(std::vector<int>(p % 4, -p)), std::back_inserter(all));
    cql::prepared select = w.db.prepare(sorted_select).get();
    for (int page_size = 1; page_size <= 4; ++page_size) {
        select.page_size(page_size);
        CHECK(iterate_over(cql::query_each<keyed_row>(w.db, select, std::views::iota(0, 12), 5)) == all);
    }

    w.take();
    w.on_execute(cql::testing::hold{}, 3);
    auto endless = cql::query_each<keyed_row>(w.db, select, std::views::iota(1), 3).limit(1).collect();
    CHECK(w.pages_fetched() == 3);
    w.cluster.release_held();
    CHECK(endless.get() == keyed_rows{all.front()});
    CHECK(w.pages_fetched() == 0);

    const cql::prepared by_both = w.db.prepare("SELECT k, id FROM ks.sorted WHERE p = ? AND k = ?").get();
    const std::vector<std::pair<int, int>> pairs{{2, -2}, {2, 0}, {1, -1}};
    w.on_execute(server_says(cql::errc::unavailable));
    auto rows = cql::query_each<keyed_row>(w.db, by_both, pairs);
    check_error(failure_of([&] { return rows.begin(); }), cql::errc::unavailable);
    CHECK(keys_of(iterate_over(rows)) == std::vector{-2, -2, -1});
    check_error(failure_of([&] { return cql::query_each<keyed_row>(w.db, by_both, pairs, 0); }),
                cql::errc::invalid_argument, {"concurrency"});
}
