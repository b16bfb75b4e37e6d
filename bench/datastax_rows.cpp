#include <string_view>
#include <tuple>

#include "datastax.hpp"

namespace bench {
namespace {

/// Calls one of the driver's getters, and gives what it put out: a value, or a tuple of several.
template <class... Parts>
auto get(const CassValue* value, CassError (*getter)(const CassValue*, Parts*...)) {
    std::tuple<Parts...> parts;
    check(std::apply([&](Parts&... each) { return getter(value, &each...); }, parts));
    keep(parts);
    if constexpr (sizeof...(Parts) == 1) {
        return std::get<0>(parts);
    } else {
        return parts;
    }
}

std::string_view text(const CassValue* value) {
    return std::make_from_tuple<std::string_view>(get(value, cass_value_get_string));
}

/// Gives each step of `opened` to `visit`, and returns how many there were.
int each_of(CassIterator* opened, auto visit) {
    const owned<CassIterator> items{opened};
    int count = 0;
    for (; cass_iterator_next(opened) == cass_true; ++count) visit(opened);
    return count;
}

/// The columns of a row, or the fields of a tuple or user type, one after another.
struct columns {
    const CassRow* row;
    std::size_t index = 0;
    const CassValue* next() { return cass_row_get_column(row, index++); }
};
struct fields {
    owned<CassIterator> items;
    const CassValue* (*value_of)(const CassIterator*);
    [[nodiscard]] const CassValue* next() const {
        if (cass_iterator_next(items.get()) == cass_false) fail("a value has too few fields");
        return value_of(items.get());
    }
};

// Each of these reads the columns behind the id, and says whether they are right.

bool read_wide(columns& in, std::int64_t) {
    get(in.next(), cass_value_get_int64);
    get(in.next(), cass_value_get_double);
    get(in.next(), cass_value_get_bool);
    const std::string_view name = text(in.next());
    get(in.next(), cass_value_get_uuid);
    return name.size() == 24;
}

bool read_numbers(columns& in, std::int64_t id) {
    get(in.next(), cass_value_get_int8);
    get(in.next(), cass_value_get_int16);
    const int c = get(in.next(), cass_value_get_int32);
    get(in.next(), cass_value_get_float);
    get(in.next(), cass_value_get_double);
    return c == id;
}

bool read_strings(columns& in, std::int64_t) {
    const std::string_view a = text(in.next());
    text(in.next());
    get(in.next(), cass_value_get_bytes);
    return a.size() == 24;
}

bool read_times(columns& in, std::int64_t id) {
    get(in.next(), cass_value_get_int64);
    get(in.next(), cass_value_get_uint32);
    get(in.next(), cass_value_get_int64);
    return std::get<1>(get(in.next(), cass_value_get_duration)) == id;
}

bool read_ids(columns& in, std::int64_t) {
    get(in.next(), cass_value_get_uuid);
    get(in.next(), cass_value_get_uuid);
    get(in.next(), cass_value_get_inet);
    return get(in.next(), cass_value_get_inet).address_length == CASS_INET_V6_LENGTH;
}

bool read_decimals(columns& in, std::int64_t) {
    get(in.next(), cass_value_get_bytes);
    return std::get<2>(get(in.next(), cass_value_get_decimal)) == 2;
}

bool read_collections(columns& in, std::int64_t id) {
    std::int64_t sum = 0;
    each_of(cass_iterator_from_collection(in.next()),
            [&](auto* at) { sum += get(cass_iterator_get_value(at), cass_value_get_int32); });
    const int members = each_of(cass_iterator_from_collection(in.next()),
                                [](auto* at) { text(cass_iterator_get_value(at)); });
    const int entries = each_of(cass_iterator_from_map(in.next()), [](auto* at) {
        text(cass_iterator_get_map_key(at));
        get(cass_iterator_get_map_value(at), cass_value_get_int64);
    });
    return sum == 8 * id && members + entries == 8;
}

bool read_records(columns& in, std::int64_t id) {
    const fields tuple{owned<CassIterator>{cass_iterator_from_tuple(in.next())}, cass_iterator_get_value};
    get(tuple.next(), cass_value_get_int32);
    text(tuple.next());
    get(tuple.next(), cass_value_get_double);
    const fields place{owned<CassIterator>{cass_iterator_fields_from_user_type(in.next())},
                       cass_iterator_get_user_type_field_value};
    text(place.next());
    const int zip = get(place.next(), cass_value_get_int32);
    get(place.next(), cass_value_get_double);
    return zip == id;
}

template <bool (*ReadRest)(columns&, std::int64_t)>
[[gnu::flatten]] void read_page(workload work, const CassResult* answer) {
    page_check page;
    each_of(cass_iterator_from_result(answer), [&](const CassIterator* at) {
        columns in{cass_iterator_get_row(at)};
        const std::int64_t id = get(in.next(), cass_value_get_int64);
        page.row(id, ReadRest(in, id));
    });
    page.end(work);
}

void read_point(const CassResult* answer, std::int64_t key) {
    if (cass_result_row_count(answer) != 1) fail("a select did not get one row");
    columns in{cass_result_first_row(answer)};
    const std::int64_t k = get(in.next(), cass_value_get_int64);
    check_point(key, k, text(in.next()));
}

}  // namespace

void read_rows(workload work, const CassResult* answer, std::int64_t key) {
    switch (work) {
        case workload::select: return read_point(answer, key);
        case workload::scan: return read_page<read_wide>(work, answer);
        case workload::numbers: return read_page<read_numbers>(work, answer);
        case workload::strings: return read_page<read_strings>(work, answer);
        case workload::times: return read_page<read_times>(work, answer);
        case workload::ids: return read_page<read_ids>(work, answer);
        case workload::decimals: return read_page<read_decimals>(work, answer);
        case workload::collections: return read_page<read_collections>(work, answer);
        case workload::records: return read_page<read_records>(work, answer);
        default: fail("the DataStax driver has neither compression nor vectors");
    }
}

}  // namespace bench
