#include "cqlpp_rows.hpp"

#include <numeric>
#include <vector>

namespace bench {
namespace {

using std::int64_t;
using std::string_view;

struct point_row {
    int64_t k;
    string_view v;
};
BOOST_DESCRIBE_STRUCT(point_row, (), (k, v))

struct wide_row {
    int64_t id;
    cql::timestamp ts;
    double score;
    bool flag;
    string_view name;
    cql::uuid tag;
};
BOOST_DESCRIBE_STRUCT(wide_row, (), (id, ts, score, flag, name, tag))

struct place {
    string_view street;
    int zip;
    double height;
};
BOOST_DESCRIBE_STRUCT(place, (), (street, zip, height))

void read_wide(workload work, const cql::result& answer) {
    page_check page;
    for (const wide_row& row : answer.rows<wide_row>()) {
        page.row(row.id, row.name.size() == 24);
        keep(row);
    }
    page.end(work);
}

/// `is_right` is given the id and the other columns.
template <class... Columns>
[[gnu::noinline]] void read_page(workload work, const cql::result& answer, auto is_right) {
    page_check page;
    for (const auto& row : answer.rows<std::tuple<int64_t, Columns...>>()) {
        page.row(std::get<0>(row), std::apply(is_right, row));
        keep(row);
    }
    page.end(work);
}

}  // namespace

void read_rows(workload work, const cql::result& answer, int64_t key) {
    switch (work) {
        case workload::select: {
            const auto row = answer.one<point_row>();
            return check_point(key, row.k, row.v);
        }
        case workload::numbers:
            return read_page<std::int8_t, std::int16_t, int, float, double>(
                work, answer, [](int64_t id, auto, auto, int c, auto, auto) { return c == id; });
        case workload::strings:
            return read_page<string_view, string_view, cql::bytes_view>(
                work, answer, [](auto, auto a, auto, auto) { return a.size() == 24; });
        case workload::times:
            return read_page<cql::timestamp, cql::date, cql::time_of_day, cql::duration>(
                work, answer, [](int64_t id, auto, auto, auto, auto& d) { return d.days == id; });
        case workload::ids:
            return read_page<cql::uuid, cql::uuid, cql::inet, cql::inet>(
                work, answer, [](auto, auto&, auto&, auto&, auto& d) { return d.is_v6(); });
        case workload::decimals:
            return read_page<cql::varint, cql::decimal>(work, answer,
                                                        [](auto, auto&, auto& b) { return b.scale == 2; });
        case workload::collections:
            return read_page<std::vector<int>, std::vector<string_view>,
                             std::vector<std::pair<string_view, int64_t>>>(
                work, answer, [](int64_t id, auto& a, auto& b, auto& c) {
                    return std::accumulate(a.begin(), a.end(), int64_t{0}) == 8 * id &&
                           b.size() + c.size() == 8;
                });
        case workload::records:
            return read_page<std::tuple<int, string_view, double>, place>(
                work, answer, [](int64_t id, auto&, auto& b) { return b.zip == id; });
        case workload::vectors:
            return read_page<std::vector<float>>(
                work, answer, [](int64_t id, auto& a) { return a.back() == static_cast<float>(id); });
        default: return read_wide(work, answer);
    }
}

}  // namespace bench
