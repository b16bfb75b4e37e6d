#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "datastax.hpp"

namespace bench {
namespace {

using std::int64_t;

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

std::string_view view_of(const CassValue* value) {
    return std::make_from_tuple<std::string_view>(get(value, cass_value_get_string));
}

/// Adds up what `visit` gives for each step of `opened`.
int64_t sum_over(CassIterator* opened, auto visit) {
    const owned<CassIterator> items{opened};
    int64_t sum = 0;
    while (cass_iterator_next(opened) == cass_true) sum += visit(opened);
    return sum;
}

/// Reads a value, and gives its tally.
using reader = int64_t (*)(const CassValue*);

template <auto Getter>
int64_t integer(const CassValue* value) {
    return get(value, Getter);
}

template <auto Getter>
int64_t sized(const CassValue* value) {
    return static_cast<int64_t>(std::get<1>(get(value, Getter)));
}

template <auto Getter>
int64_t other(const CassValue* value) {
    get(value, Getter);
    return 1;
}

template <reader Read>
int64_t nullable(const CassValue* value) {
    return cass_value_is_null(value) == cass_true ? 0 : Read(value);
}

template <reader Item>
int64_t items(const CassValue* value) {
    return sum_over(cass_iterator_from_collection(value),
                    [](const CassIterator* at) { return Item(cass_iterator_get_value(at)); });
}

template <reader Key, reader Mapped>
int64_t entries(const CassValue* value) {
    return sum_over(cass_iterator_from_map(value), [](const CassIterator* at) {
        return Key(cass_iterator_get_map_key(at)) + Mapped(cass_iterator_get_map_value(at));
    });
}

template <auto Open, auto ValueAt, reader... Fields>
int64_t fields(const CassValue* value) {
    const owned<CassIterator> at{Open(value)};
    const auto next = [&] {
        if (cass_iterator_next(at.get()) == cass_false) fail("a value has too few fields");
        return ValueAt(at.get());
    };
    int64_t sum = 0;
    ((sum += Fields(next())), ...);
    return sum;
}

template <reader... Fields>
constexpr reader tuple = fields<cass_iterator_from_tuple, cass_iterator_get_value, Fields...>;
template <reader... Fields>
constexpr reader user_type =
    fields<cass_iterator_fields_from_user_type, cass_iterator_get_user_type_field_value, Fields...>;

constexpr reader int32 = integer<cass_value_get_int32>;
constexpr reader bigint = integer<cass_value_get_int64>;
constexpr reader real = other<cass_value_get_double>;
constexpr reader boolean = other<cass_value_get_bool>;
constexpr reader instant = other<cass_value_get_int64>;
constexpr reader uuid = other<cass_value_get_uuid>;
constexpr reader inet = other<cass_value_get_inet>;
constexpr reader text = sized<cass_value_get_string>;
constexpr reader blob = sized<cass_value_get_bytes>;
constexpr reader place = user_type<text, int32, real>;

/// The rows have `Columns`, so many times over.
template <int Repeats, reader... Columns>
[[gnu::flatten]] int64_t read_page(const CassResult* answer) {
    return sum_over(cass_iterator_from_result(answer), [](const CassIterator* at) {
        const CassRow* const row = cass_iterator_get_row(at);
        std::size_t index = 0;
        int64_t sum = 0;
        for (int repeat = 0; repeat < Repeats; ++repeat)
            ((sum += Columns(cass_row_get_column(row, index++))), ...);
        return sum;
    });
}

template <reader... Columns>
constexpr page_reader id_and = read_page<1, bigint, Columns...>;

[[gnu::flatten]] int64_t read_owned(const CassResult* answer) {
    using owned_row = std::tuple<int64_t, int64_t, double, cass_bool_t, std::string, CassUuid>;
    std::vector<owned_row> kept;
    kept.reserve(cass_result_row_count(answer));
    const int64_t sum = sum_over(cass_iterator_from_result(answer), [&](const CassIterator* at) {
        const auto column = [row = cass_iterator_get_row(at)](std::size_t index) {
            return cass_row_get_column(row, index);
        };
        const owned_row& row =
            kept.emplace_back(get(column(0), cass_value_get_int64), get(column(1), cass_value_get_int64),
                              get(column(2), cass_value_get_double), get(column(3), cass_value_get_bool),
                              view_of(column(4)), get(column(5), cass_value_get_uuid));
        return std::get<0>(row) + std::ssize(std::get<std::string>(row)) + 4;
    });
    keep(kept);
    return sum;
}

int64_t any_value(const CassValue* value) {
    switch (cass_value_type(value)) {
        case CASS_VALUE_TYPE_INT: return int32(value);
        case CASS_VALUE_TYPE_BIGINT: return bigint(value);
        case CASS_VALUE_TYPE_DOUBLE: return real(value);
        case CASS_VALUE_TYPE_BOOLEAN: return boolean(value);
        case CASS_VALUE_TYPE_TIMESTAMP: return instant(value);
        case CASS_VALUE_TYPE_UUID: return uuid(value);
        case CASS_VALUE_TYPE_VARCHAR: return text(value);
        case CASS_VALUE_TYPE_BLOB: return blob(value);
        case CASS_VALUE_TYPE_LIST: return items<int32>(value);
        case CASS_VALUE_TYPE_SET: return items<text>(value);
        case CASS_VALUE_TYPE_MAP: return entries<text, bigint>(value);
        default: fail("a column has a type that no shape is drawn with");
    }
}

[[gnu::flatten]] int64_t read_dynamic(const CassResult* answer) {
    const std::size_t columns = cass_result_column_count(answer);
    return sum_over(cass_iterator_from_result(answer), [&](const CassIterator* at) {
        const CassRow* const row = cass_iterator_get_row(at);
        int64_t sum = 0;
        for (std::size_t index = 0; index < columns; ++index)
            sum += nullable<any_value>(cass_row_get_column(row, index));
        return sum;
    });
}

}  // namespace

void read_point(const CassResult* answer, int64_t key, bool owns) {
    if (cass_result_row_count(answer) != 1) fail("a select did not get one row");
    const CassRow* const row = cass_result_first_row(answer);
    const int64_t k = bigint(cass_row_get_column(row, 0));
    const std::string_view v = view_of(cass_row_get_column(row, 1));
    if (!owns) return check_point(key, k, v);
    const std::string copy{v};
    keep(copy);
    check_point(key, k, copy);
}

page_reader reader_of(std::string_view shape) {
    const std::map<std::string_view, page_reader> readers{
        {"wide", id_and<instant, real, boolean, text, uuid>},
        {"owned", read_owned},
        {"dynamic", read_dynamic},
        {"single", id_and<>},
        {"twenty", read_page<5, bigint, int32, real, text>},
        {"blob", id_and<blob>},
        {"nulls", id_and<nullable<int32>, nullable<real>, nullable<text>, nullable<bigint>>},
        {"nested", id_and<user_type<text, place, items<place>>>},
        {"numbers", id_and<integer<cass_value_get_int8>, integer<cass_value_get_int16>, int32,
                           other<cass_value_get_float>, real>},
        {"strings", id_and<text, text, blob>},
        {"times", id_and<instant, other<cass_value_get_uint32>, instant, other<cass_value_get_duration>>},
        {"ids", id_and<uuid, uuid, inet, inet>},
        {"decimals", id_and<other<cass_value_get_bytes>, other<cass_value_get_decimal>>},
        {"collections", id_and<items<int32>, items<text>, entries<text, bigint>>},
        {"records", id_and<tuple<int32, text, real>, place>},
    };
    const auto found = readers.find(shape);
    if (found == readers.end()) fail("the DataStax driver cannot read this shape");
    return found->second;
}

}  // namespace bench
