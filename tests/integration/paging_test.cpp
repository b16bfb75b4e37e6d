#include <algorithm>
#include <numeric>
#include <ranges>

#include "integration/server.hpp"

using test::check_error;
using test::db;
using test::failure_of;

namespace {

constexpr int partitions = 12;
constexpr int rows_each = 500;

/// Its column `c` counts from 0 through all partitions.
const std::string& table() {
    static const std::string name = [] {
        std::string made = test::create_table("p int, c int, v text, PRIMARY KEY (p, c)");
        std::vector<cql::future<cql::result>> writes;
        writes.reserve(std::size_t{partitions} * rows_each);
        for (int c = 0; c < partitions * rows_each; ++c) {
            writes.push_back(db().execute("INSERT INTO " + made + " (p, c, v) VALUES (?, ?, ?)",
                                          c / rows_each, c, std::to_string(c)));
        }
        for (const auto& written : cql::when_all(writes).get()) written.value();
        return made;
    }();
    return name;
}

cql::statement partition(int p) { return cql::statement{"SELECT c FROM " + table() + " WHERE p = ?", p}; }

std::vector<int> count_from(int first, int count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

}  // namespace

static_assert(std::ranges::input_range<cql::stream<int>> && std::ranges::input_range<cql::rows<int>>);

TEST_CASE("a scan of many pages gives each row once") {
    const int page_size = GENERATE(37, rows_each, 5000, 100'000);
    const auto everything = cql::statement{"SELECT c, v FROM " + table()}.page_size(page_size);
    std::vector<int> seen;
    bool values_match = true;
    for (const auto& [c, v] : db().query<std::tuple<int, std::string_view>>(everything)) {
        seen.push_back(c);
        values_match = values_match && v == std::to_string(c);
    }
    std::ranges::sort(seen);
    CHECK((seen == count_from(0, partitions * rows_each)));
    CHECK(values_match);
}

TEST_CASE("a stream can be collected or visited without blocking") {
    CHECK((db().query<int>(partition(1).page_size(64)).collect().get() == count_from(rows_each, rows_each)));
    CHECK(db().query<int>(partition(-1)).collect().get().empty());

    std::vector<int> visited;
    db().query<int>(partition(2).page_size(1 + rows_each / 3))
        .for_each([&](int c) { visited.push_back(c); })
        .get();
    CHECK((visited == count_from(2 * rows_each, rows_each)));

    auto stopped = db().query<int>(partition(0).page_size(10)).for_each([](int c) {
        if (c == 25) throw std::out_of_range{"enough"};
    });
    CHECK_THROWS_AS(stopped.get(), std::out_of_range);
    check_error(failure_of(db().query<std::string>(partition(0)).collect()), cql::errc::type_mismatch);
}

TEST_CASE("two streams of one statement do not share a position") {
    const cql::statement query = partition(3).page_size(20);
    auto a = db().query<int>(query);
    auto b = db().query<int>(query);
    int steps = 0;
    for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end() && *i == *j; ++i, ++j) ++steps;
    CHECK(steps == rows_each);
}

TEST_CASE("pages can be fetched one by one, also by another session") {
    const cql::session other = cql::connect(test::config()).get();
    std::vector<int> seen;
    cql::blob state;
    int pages = 0;
    do {
        const cql::result page =
            (pages++ % 2 == 0 ? db() : other).execute(partition(4).page_size(120).paging_state(state)).get();
        for (const int c : page.rows<int>()) seen.push_back(c);
        state = page.paging_state();
        CHECK(page.has_more() == !state.empty());
    } while (!state.empty());
    CHECK(pages == 5);
    CHECK((seen == count_from(4 * rows_each, rows_each)));

    const cql::result first = db().execute(partition(4).page_size(100)).get();
    CHECK((db().query<int>(partition(4).paging_state(first.paging_state())).collect().get() ==
           count_from(4 * rows_each + 100, 400)));
}

TEST_CASE("a part of the rows is never passed off as all of them") {
    const cql::result cut_short = db().execute("SELECT c FROM " + table()).get();
    CHECK(cut_short.size() == 5000);
    check_error(failure_of([&] { return cut_short.rows<int>(); }), cql::errc::more_pages, {"query<T>"});
    check_error(failure_of([&] { return cut_short.one<int>(); }), cql::errc::too_many_rows);

    const cql::result first_of_many = db().execute(partition(0).page_size(1)).get();
    check_error(failure_of([&] { return first_of_many.maybe_one<int>(); }), cql::errc::more_pages);

    const cql::result nothing = db().execute(partition(-1)).get();
    CHECK(nothing.maybe_one<int>() == std::nullopt);
    check_error(failure_of([&] { return nothing.one<int>(); }), cql::errc::no_rows, {"maybe_one"});
    check_error(failure_of([&] { return nothing.maybe_one<std::string>(); }), cql::errc::type_mismatch);
}

TEST_CASE("a cursor pages through its own statement and values, and through no other") {
    const cql::cursor_key key{std::string(32, 'k')};
    const std::string text = "SELECT c FROM " + table() + " WHERE p = ? AND c >= 0";
    std::vector<int> seen;
    cql::cursor next;
    do {
        // Each page by a new session, as by another instance of a service, and with the cursor as a URL gives
        // it.
        const auto page = cql::connect(test::config())
                              .get()
                              .fill_page<int>(cql::statement{text, 5}, 150, key, cql::cursor{next.text()})
                              .get();
        CHECK(page.rows.size() == (page.next.empty() ? 50 : 150));
        CHECK(page.next.text().find_first_not_of(
                  "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos);
        seen.insert(seen.end(), page.rows.begin(), page.rows.end());
        next = page.next;
    } while (!next.empty());
    CHECK((seen == count_from(5 * rows_each, rows_each)));

    const cql::prepared same = db().prepare(text).get();
    const cql::cursor second = db().fill_page<int>(cql::statement{text, 5}, 10, key, {}).get().next;
    CHECK(db().fill_page<int>(same.bind(std::int64_t{5}), 1, key, second).get().rows ==
          std::vector{5 * rows_each + 10});

    const auto refused = [&](cql::statement query, const cql::cursor_key& with, const cql::cursor& from) {
        check_error(failure_of(db().fill_page<int>(std::move(query), 10, with, from)), cql::errc::bad_cursor,
                    {"start again"});
    };
    refused(same.bind(6), key, second);
    refused(partition(5), key, second);
    refused(same.bind(5), cql::cursor_key{std::string(32, 'x')}, second);
    refused(same.bind(5), key, cql::cursor{second.text().substr(0, second.text().size() - 4)});
    check_error(failure_of(db().fill_page<int>(same.bind("5"), 10, key, second)), cql::errc::type_mismatch);
    check_error(failure_of(db().fill_page<int>(same.bind(5), 0)), cql::errc::invalid_argument);
    check_error(failure_of(db().fill_page<std::string>(same.bind(-1), 10)), cql::errc::type_mismatch);
}
