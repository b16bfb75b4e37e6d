// The same requests on `bench.kv` in three ways: by a hand-written prepared statement, by a prepared one from
// the builder, and by the mapper.
//
//   bench-mapper URL get|insert|update COUNT by_hand|builder|mapper   makes so many requests, for callgrind
//   bench-mapper URL get|insert|update COUNT ROUNDS                   times each way, so many times in turn
//
// The second creates the table if need be. It prints the median nanoseconds of CPU time for a request by
// hand, and for the other two the median of their ratios to the same round's.
#include <algorithm>
#include <ctime>
#include <iostream>
#include <latch>

#include <cql/builder.hpp>
#include <cql/mapper.hpp>

namespace {

using cql::col;
using cql::marker;

constexpr int in_flight = 256;
constexpr std::int64_t keys = 1024;

struct entry {
    std::int64_t k = 0;
    std::string v;
};
BOOST_DESCRIBE_STRUCT(entry, (), (k, v))

/// Keeps `in_flight` requests going from the loop, until `count` are answered.
template <class Send, class Check>
class load {
public:
    load(const cql::session& db, long count, Send send, Check check)
        : send_{std::move(send)}, check_{std::move(check)}, left_{count} {
        db.capacity().then([this](const cql::expected<void>&) {
            for (int lane = 0; lane < in_flight; ++lane) next();
        });
        idle_.wait();
    }

private:
    void next() {
        if (left_-- <= 0) return idle_.count_down();
        row_.k = left_ % keys;
        send_(row_).then([this](const auto& answer) {
            if (!answer) std::cerr << answer.error() << '\n';
            if (!answer || !check_(*answer)) std::_Exit(EXIT_FAILURE);
            next();
        });
    }

    Send send_;
    Check check_;
    entry row_{0, std::string(64, 'v')};
    long left_;
    std::latch idle_{in_flight};
};

using way = std::function<void(long count)>;
constexpr std::array<std::string_view, 3> way_names{"by_hand", "builder", "mapper"};

std::array<way, 3> ways_to(std::string_view operation, const cql::session& db) {
    const cql::qualified_name table{"bench", "kv"};
    const cql::mapper entries{db, cql::model<entry, cql::partition_key<&entry::k>>{table}};
    const auto compare = [&](const char* text, const cql::built_query& built, auto bind, auto check,
                             const auto& mapped, auto check_mapped) {
        const auto by = [db](const auto& send, const auto& checked) -> way {
            return [=](long count) { const load finished{db, count, send, checked}; };
        };
        const auto binding = [&](const auto& statement) {
            return by([=](const entry& row) { return db.execute(bind(statement, row)); }, check);
        };
        return std::array{binding(db.prepare(text).get().idempotent()), binding(built.prepare(db).get()),
                          by(mapped, check_mapped)};
    };
    const auto is_whole = [](const std::optional<entry>& found) { return found && found->v.size() == 64; };
    const auto is_void = [](const cql::result& answer) { return answer.size() == 0; };

    if (operation == "get") {
        return compare(
            "SELECT k, v FROM bench.kv WHERE k = ?",
            cql::select_from(table).columns({"k", "v"}).where(col("k") == marker),
            [](const auto& statement, const entry& row) { return statement.bind(row.k); },
            [=](const cql::result& answer) { return is_whole(answer.maybe_one<entry>()); },
            [=](const entry& row) { return entries.get(row.k); }, is_whole);
    }
    if (operation == "insert") {
        return compare(
            "INSERT INTO bench.kv (k, v) VALUES (?, ?)",
            cql::insert_into(table).value("k", marker).value("v", marker),
            [](const auto& statement, const entry& row) { return statement.bind(row.k, row.v); }, is_void,
            [=](const entry& row) { return entries.insert(row); }, is_void);
    }
    if (operation != "update") throw std::invalid_argument{"the operation is get, insert or update"};
    return compare(
        "UPDATE bench.kv SET v = ? WHERE k = ?",
        cql::update(table).set("v", marker).where(col("k") == marker),
        [](const auto& statement, const entry& row) { return statement.bind(row.v, row.k); }, is_void,
        [=](const entry& row) { return entries.update(row.k, cql::field<&entry::v> = row.v); }, is_void);
}

double median(std::vector<double> samples) {
    std::ranges::sort(samples);
    return samples.at(samples.size() / 2);
}

void time_ways(const cql::session& db, std::string_view operation, long count, int rounds) {
    db.execute(cql::create_keyspace({"bench", {{"class", "SimpleStrategy"}, {"replication_factor", "1"}}},
                                    cql::if_not_exists))
        .get();
    cql::mapper{db, cql::model<entry, cql::partition_key<&entry::k>>{{"bench", "kv"}}}.sync().get();
    ways_to("insert", db).front()(keys);

    const std::array<way, 3> ways = ways_to(operation, db);
    for (const way& warm_up : ways) warm_up(count);
    std::array<std::vector<double>, 3> samples;
    for (int round = 0; round < rounds; ++round) {
        std::array<double, 3> nanoseconds{};
        for (std::size_t turn = 0; turn < ways.size(); ++turn) {
            const std::size_t which = (turn + round) % ways.size();
            const std::clock_t start = std::clock();
            ways[which](count);
            nanoseconds[which] = 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
        }
        samples[0].push_back(nanoseconds[0] / static_cast<double>(count));
        for (const std::size_t other : {1, 2}) samples[other].push_back(nanoseconds[other] / nanoseconds[0]);
    }
    std::cout << median(samples[0]) << ' ' << median(samples[1]) << ' ' << median(samples[2]) << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 5) throw std::invalid_argument{"usage: bench-mapper URL OPERATION COUNT WAY|ROUNDS"};
    const cql::session db = cql::connect(argv[1]).get();
    const long count = std::stol(argv[3]);
    if (const auto* const named = std::ranges::find(way_names, argv[4]); named != way_names.end()) {
        ways_to(argv[2], db).at(named - way_names.begin())(count);
    } else {
        time_ways(db, argv[2], count, std::stoi(argv[4]));
    }
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return EXIT_FAILURE;
}
