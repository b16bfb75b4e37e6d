// Every kind of answer and event, with rows decoded to the last value. The first four bytes are the frame's
// version, flags and opcode, and the opcode that it answers.
#include <map>

#include <cql/result.hpp>
#include <cql/value.hpp>

#include "fuzz.hpp"
#include "protocol/answers.hpp"

using namespace cql::protocol;

namespace {

void attempt(const auto& action) {
    try {
        static_cast<void>(action());
    } catch (const cql::error& refusal) {
        fuzz::require(!refusal.redacted().empty());
    }
}

template <class... Types>
void read_as(const cql::row& row, std::size_t index) {
    const cql::type& as = row.columns()[index].type;
    const auto one = [&]<class T>(std::type_identity<T>) {
        if (cql::codec<T>::accepts(as)) attempt([&] { return row.get<T>(index); });
    };
    (one(std::type_identity<Types>{}), ...);
}

struct record {
    std::optional<std::int32_t> k;
    std::string v;
};
BOOST_DESCRIBE_STRUCT(record, (), (k, v))

void read_rows(const cql::result& answer) {
    attempt([&] { return answer.current_values(); });
    attempt([&] { return std::ranges::distance(answer.rows<record>()); });
    for (const cql::row& row : answer.rows<cql::row>()) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            attempt([&] { return row.get<cql::value>(i).to_literal(); });
            read_as<std::int16_t, std::int64_t, double, bool, std::string, cql::uuid, cql::inet,
                    std::chrono::system_clock::time_point, std::vector<float>, std::vector<std::string>,
                    std::map<std::string, std::vector<int>>, std::tuple<std::optional<int>, std::string>,
                    record>(row, i);
        }
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size < 4) return 0;
    const frame incoming{
        {static_cast<std::uint8_t>(0x83 + data[0] % 3), data[1], 1, static_cast<opcode>(data[2])},
        std::as_bytes(std::span{data + 4, size - 4})};
    const bool is_scylla = data[0] >= 0x80;
    const extensions agreed{.is_scylla = is_scylla,
                            .rate_limit_code = is_scylla ? std::optional{0xF000} : std::nullopt,
                            .metadata_ids = is_scylla};
    attempt([&] { static_cast<void>(tablet_route::decode(incoming.body)); });
    attempt([&] {
        if (incoming.header.opcode == opcode::event) return static_cast<void>(read_event(incoming));
        const answer first = read_answer(incoming, static_cast<opcode>(data[3]), nullptr, agreed);
        std::vector<std::string_view> malformed;
        if (const auto* const offer = std::get_if<supported>(&first)) {
            const extensions offered = extensions::offered(offer->options, false, malformed);
            fuzz::require(!offered.shards || offered.shard < offered.shards->count);
        }
        const auto* const done = std::get_if<executed>(&first);
        if (!done) return;

        // The same bytes again must be recognised as the same columns.
        const answer again = read_answer(incoming, opcode::execute, done->page->columns.get(), agreed);
        fuzz::require(std::get<executed>(again).page->columns == done->page->columns);
        done->page->asked_for_page = true;
        read_rows(cql::result{done->page});
    });
    return 0;
}
