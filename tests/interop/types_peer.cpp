// cqlpp's side of python_types.py, which states the same values in Python.
//
// Usage: types-peer CONNECTION_STRING PROTOCOL. In the table `every`, it checks that the row with the key
// `python` has those values, and writes them to the row with the key `cqlpp`.
#include <chrono>
#include <iostream>
#include <map>
#include <set>
#include <unordered_set>

#include <cql/cql.hpp>

namespace {

using namespace std::chrono_literals;

struct address {
    std::string street;
    std::optional<int> zip;
    std::set<std::string> tags;
    bool operator==(const address&) const = default;
};
BOOST_DESCRIBE_STRUCT(address, (), (street, zip, tags))

class exchange {
public:
    explicit exchange(const cql::config& config)
        : db_{cql::connect(config).get()},
          theirs_{db_.execute("SELECT * FROM every WHERE k = 'python'").get().one<cql::row>()} {}

    template <class T>
    void operator()(const std::string& column, const T& value) {
        expect(column, theirs_.get<T>(column) == value);
        db_.execute("UPDATE every SET " + column + " = ? WHERE k = 'cqlpp'", value).get();
    }

    void count(std::int64_t amount) {
        expect("counter",
               db_.execute("SELECT n FROM counts WHERE k = 'python'").get().one<std::int64_t>() == amount);
        db_.execute("UPDATE counts SET n = n + ? WHERE k = 'cqlpp'", amount).get();
    }

    [[nodiscard]] bool has(std::string_view column) const noexcept { return theirs_.has(column); }
    [[nodiscard]] bool all_agreed() const noexcept { return all_agreed_; }

private:
    void expect(const std::string& column, bool agrees) {
        if (!agrees) std::cerr << "cqlpp read another value from " << column << '\n';
        all_agreed_ = all_agreed_ && agrees;
    }

    cql::session db_;
    cql::row theirs_;
    bool all_agreed_ = true;
};

void exchange_natives(exchange& both) {
    both("a_ascii", std::string{"plain"});
    both("a_text", std::string{"żółć 😀"});
    both("a_blob", cql::blob{std::byte{0}, std::byte{0xFF}});
    both("a_boolean", true);
    both("a_tinyint", std::int8_t{-128});
    both("a_smallint", std::int16_t{-32768});
    both("a_int", INT32_MIN);
    both("a_bigint", INT64_MAX);
    both("a_float", -1.5F);
    both("a_double", 1e-300);
    both("a_varint", cql::varint::parse("-1267650600228229401496703205377").value());
    both("a_decimal", cql::decimal{-1250, 5});
    both("a_date", 1600y / 2 / 29);
    both("a_time", cql::time_of_day{24h - 1ns});
    both("a_timestamp", cql::timestamp{-1s});
    both("a_duration", cql::duration{-14, -3, -4'000'000'005ns});
    both("a_uuid", cql::uuid::parse("0f8fad5b-d9cb-469f-a165-70867728950e").value());
    both("a_timeuuid", cql::uuid::parse("50554d6e-29bb-11e5-b345-feff819cdc9f").value());
    both("a_inet4", cql::inet::parse("192.0.2.1").value());
    both("a_inet6", cql::inet::parse("2001:db8::1").value());
    both.count(-7);
}

void exchange_nested(exchange& both) {
    const address home{"High St", std::nullopt, {"a", "b"}};
    both("a_list", std::vector{3, 1, 3});
    both("a_set", std::unordered_set<std::string>{"b", "a", "c"});
    both("a_map", std::map<std::string, std::int64_t>{{"x", 1}, {"y", -2}});
    both("a_tuple", std::tuple{1, std::optional<std::string>{}, 2.5});
    both("a_udt", home);
    both("a_nested", std::map<int, std::vector<std::pair<short, address>>>{{1, {{2, home}}}, {3, {}}});
    if (!both.has("a_floats")) return;
    both("a_floats", std::array{1.0F, -2.5F, 0.25F});
    both("a_shorts", std::vector<short>{1, -2});
    both("a_texts", std::vector{std::string(200, 'a'), std::string{"b"}});
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) throw std::invalid_argument{"usage: types-peer CONNECTION_STRING PROTOCOL"};
    cql::config config{argv[1]};
    exchange both{config.protocol(static_cast<cql::protocol_version>(std::stoi(argv[2]))).timeout(120s)};
    exchange_natives(both);
    exchange_nested(both);
    return both.all_agreed() ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
