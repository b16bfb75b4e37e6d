#include "cqlpp_rows.hpp"

#include <map>
#include <vector>

namespace bench {
namespace {

using std::int64_t;
using std::optional;
using std::string_view;

struct owned_row {
    int64_t id;
    cql::timestamp ts;
    double score;
    bool flag;
    std::string name;
    cql::uuid tag;
};
BOOST_DESCRIBE_STRUCT(owned_row, (), (id, ts, score, flag, name, tag))

struct place {
    string_view street;
    int zip;
    double height;
};
BOOST_DESCRIBE_STRUCT(place, (), (street, zip, height))

struct person {
    string_view name;
    place home;
    std::vector<place> earlier;
};
BOOST_DESCRIBE_STRUCT(person, (), (name, home, earlier))

using int_list = std::vector<int>;
using text_set = std::vector<string_view>;
using bigint_map = std::vector<std::pair<string_view, int64_t>>;
using twenty_columns = boost::mp11::mp_repeat_c<std::tuple<int64_t, int, double, string_view>, 5>;

template <class Row>
int64_t read_as(const cql::result& answer) {
    return tally_rows(answer.rows<Row>());
}

template <class... Columns>
constexpr page_reader id_and = read_as<std::tuple<int64_t, Columns...>>;

/// Keeps all the rows of the page at once, as one does who wants to own them.
int64_t read_owned(const cql::result& answer) {
    std::vector<owned_row> kept;
    kept.reserve(answer.size());
    int64_t sum = 0;
    for (owned_row& row : answer.rows<owned_row>()) sum += tally_of(kept.emplace_back(std::move(row)));
    keep(kept);
    return sum;
}

template <class T>
int64_t read_column(const cql::row& row, std::size_t index) {
    const T value = row.get<T>(index);
    keep(value);
    return tally_of(value);
}

int64_t read_column(const cql::row& row, std::size_t index, cql::type_id type) {
    using enum cql::type_id;
    if (row.is_null(index)) return 0;
    switch (type) {
        case int_: return read_column<int>(row, index);
        case bigint: return read_column<int64_t>(row, index);
        case double_: return read_column<double>(row, index);
        case boolean: return read_column<bool>(row, index);
        case timestamp: return read_column<cql::timestamp>(row, index);
        case uuid: return read_column<cql::uuid>(row, index);
        case text: return read_column<string_view>(row, index);
        case blob: return read_column<cql::bytes_view>(row, index);
        case list: return read_column<int_list>(row, index);
        case set: return read_column<text_set>(row, index);
        case map: return read_column<bigint_map>(row, index);
        default: fail("a column has a type that no shape is drawn with");
    }
}

/// Learns the types from the answer.
int64_t read_dynamic(const cql::result& answer) {
    const std::span<const cql::column> columns = answer.columns();
    int64_t sum = 0;
    for (const cql::row& row : answer.rows<cql::row>()) {
        for (std::size_t index = 0; index < columns.size(); ++index)
            sum += read_column(row, index, columns[index].type.id());
    }
    return sum;
}

}  // namespace

page_reader reader_of(string_view shape) {
    const std::map<string_view, page_reader> readers{
        {"wide", read_as<wide_row>},
        {"owned", read_owned},
        {"dynamic", read_dynamic},
        {"single", id_and<>},
        {"twenty", read_as<twenty_columns>},
        {"blob", id_and<cql::bytes_view>},
        {"nulls", id_and<optional<int>, optional<double>, optional<string_view>, optional<int64_t>>},
        {"nested", id_and<person>},
        {"numbers", id_and<std::int8_t, std::int16_t, int, float, double>},
        {"strings", id_and<string_view, string_view, cql::bytes_view>},
        {"times", id_and<cql::timestamp, cql::date, cql::time_of_day, cql::duration>},
        {"ids", id_and<cql::uuid, cql::uuid, cql::inet, cql::inet>},
        {"decimals", id_and<cql::varint, cql::decimal>},
        {"collections", id_and<int_list, text_set, bigint_map>},
        {"records", id_and<std::tuple<int, string_view, double>, place>},
        {"vectors", id_and<std::vector<float>>},
    };
    const auto found = readers.find(shape);
    if (found == readers.end()) fail("there is no such shape");
    return found->second;
}

}  // namespace bench
