#include <algorithm>
#include <random>

#include <cql/result.hpp>

#include "protocol/answers.hpp"
#include "protocol/compression.hpp"
#include "protocol/frame_reader.hpp"
#include "protocol/frame_writer.hpp"
#include "protocol/large_frame.hpp"
#include "protocol/notation.hpp"
#include "support/failures.hpp"
#include "support/vectors.hpp"

using namespace cql::protocol;
using cql::blob;

namespace {

blob encode(const std::vector<blob>& bodies, bool segmented, cql::compression method) {
    frame_writer writer;
    writer.set_compression(method);
    if (segmented) writer.start_segments();
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        writer.add({5, 0, static_cast<stream_id>(i), opcode::result},
                   [&](byte_buffer& out) { out.append(bodies[i]); });
    }
    return cql::detail::to_blob(writer.finish());
}

/// Feeds `wire` to a reader in pieces of `next_size()`.
std::vector<blob> decode(cql::bytes_view wire, bool segmented, cql::compression method,
                         const auto& next_size) {
    frame_reader reader;
    reader.set_compression(method);
    if (segmented) reader.start_segments();
    std::vector<blob> bodies;
    while (!wire.empty()) {
        const std::span<std::byte> space = reader.space();
        const std::size_t size = std::min({space.size(), wire.size(), std::size_t{next_size()}});
        std::ranges::copy(wire.first(size), space.begin());
        reader.commit(size);
        wire = wire.subspan(size);
        while (const auto found = reader.next()) {
            if (static_cast<std::size_t>(found->header.stream) != bodies.size())
                throw std::logic_error{"wrong stream"};
            bodies.push_back(cql::detail::to_blob(found->body));
        }
    }
    return bodies;
}

/// A RESULT of two rows, with a trace id, a warning and a paging state.
blob sample_rows() {
    byte_buffer out;
    out.append(cql::uuid{}.bytes);
    write_string_list(out, std::vector<std::string>{"careful"});
    for (const std::int32_t field : {2, 0x03, 2})
        out.write(field);  // rows; one table and more pages; columns
    out.write_long_string("state");
    for (const char* const name : {"ks", "t", "k"}) out.write_string(name);
    write_type(out, cql::type_id::int_);
    out.write_string("v");
    write_type(out, cql::type::list(cql::type_id::text));
    out.write(std::int32_t{2});
    for (const std::int32_t k : {1, 2}) {
        out.write_sized([&] { out.write(k); });
        out.write_sized([&] {
            out.write(std::int32_t{1});
            out.write_long_string("item");
        });
    }
    return cql::detail::to_blob(out.view());
}

std::size_t read_sample(cql::bytes_view body) {
    const frame_header header{0x85, frame_flag::tracing | frame_flag::warning, 1, opcode::result};
    const auto page = std::get<executed>(read_answer({header, body}, opcode::query, nullptr)).page;
    page->asked_for_page = true;
    std::size_t items = 0;
    for (const auto& [k, v] : cql::result{page}.rows<std::tuple<int, std::vector<std::string>>>())
        items += v.size();
    return items;
}

}  // namespace

TEST_CASE("frames of any size survive any splitting of the bytes") {
    using enum cql::compression;
    const auto [segmented, method] = GENERATE(table<bool, cql::compression>(
        {{false, none}, {false, lz4}, {false, snappy}, {true, none}, {true, lz4}}));
    std::mt19937 random{GENERATE(1U, 2U, 3U)};
    constexpr std::size_t fills_segment = max_segment_payload - frame_header_size;
    std::vector<blob> bodies;
    for (const std::size_t size : std::initializer_list<std::size_t>{
             0, 1, 100, 40'000, 70'000, 70'000, fills_segment - 1, fills_segment, fills_segment + 1, 5,
             fills_segment + max_segment_payload, 1'500'000}) {
        blob& body = bodies.emplace_back(size);
        for (std::size_t i = 0; i < size; i += 1 + i / 64) body[i] = static_cast<std::byte>(random());
    }
    std::ranges::shuffle(bodies, random);
    const auto any_size = [&] { return 1 + random() % (std::size_t{1} << random() % 19); };
    blob& incompressible = bodies.emplace_back(140'000);
    std::ranges::generate(incompressible, [&] { return static_cast<std::byte>(random()); });

    const blob wire = encode(bodies, segmented, method);
    CHECK((wire.size() < 1'000'000) == (method != none));
    CHECK((decode(wire, segmented, method, any_size) == bodies));
}

TEST_CASE("no flipped bit of a segment goes unseen") {
    const auto method = GENERATE(cql::compression::none, cql::compression::lz4);
    const blob wire = encode({blob(method == cql::compression::lz4 ? 600 : 20), blob(3)}, true, method);
    for (std::size_t bit = 0; bit < 8 * wire.size(); ++bit) {
        blob damaged = wire;
        damaged[bit / 8] ^= std::byte{1} << bit % 8;
        test::check_error(
            test::failure_of([&] { return decode(damaged, true, method, [] { return SIZE_MAX; }); }),
            cql::errc::malformed_message, {"checksum"});
    }
}

TEST_CASE("a large frame's pieces are the bytes that it would have as a whole") {
    const bool segmented = GENERATE(false, true);
    const std::size_t size = GENERATE(std::size_t{600'000}, 5 * max_segment_payload - frame_header_size - 7,
                                      5 * max_segment_payload - frame_header_size - 4);
    blob body(size + 7);
    std::ranges::generate(
        body, [random = std::minstd_rand{}]() mutable { return static_cast<std::byte>(random()); });
    cql::detail::shared_bytes values;
    values.assign([&](byte_buffer& out) { out.append(std::span{body}.subspan(3, size)); });
    blob around = body;
    around.erase(around.begin() + 3, around.end() - 4);

    large_frame pieces{{5, 0, 0, opcode::result},
                       around,
                       3,
                       values,
                       segmented ? std::optional{segment_format::plain} : std::nullopt};
    byte_buffer wire;
    while (pieces.remaining() != 0) {
        const std::size_t sent = std::min<std::size_t>(pieces.piece().size(), 50'000);
        wire.append(pieces.piece().first(sent));
        pieces.advance(sent);
    }
    CHECK((cql::detail::to_blob(wire.view()) == encode({body}, segmented, cql::compression::none)));
}

TEST_CASE("damage to a segment is seen also where it is read to its place in a large frame") {
    const blob wire = encode({blob(300'000)}, true, cql::compression::none);
    const std::size_t second =
        header_size(segment_format::plain) + max_segment_payload + segment_trailer_size;
    for (const std::size_t at :
         {std::size_t{20}, second - 5, second - 1, second, second + 9, wire.size() - 1}) {
        blob damaged = wire;
        damaged[at] ^= std::byte{1};
        test::check_error(test::failure_of([&] {
                              return decode(damaged, true, cql::compression::none, [] { return 1000U; });
                          }),
                          cql::errc::malformed_message, {"checksum"});
    }
}

TEST_CASE("segments must divide frames as the protocol says") {
    const blob frame = encode({blob(100)}, false, cql::compression::none);
    const cql::bytes_view whole{frame};
    const auto check_refused = [](std::initializer_list<segment> segments, const char* why) {
        byte_buffer wire;
        for (const segment& each : segments) encode_segment(wire, segment_format::plain, each);
        const auto read = [&] {
            return decode(wire.view(), true, cql::compression::none, [] { return 1000U; });
        };
        test::check_error(test::failure_of(read), cql::errc::malformed_message, {why});
    };
    check_refused({{whole.first(50), true}}, "ends inside a frame");
    check_refused({{whole.first(5), false}}, "lacks its header");
    check_refused({{whole.first(50), false}, {whole, true}}, "interrupts a large frame");
    check_refused({{whole.first(50), false}, {whole, false}}, "past its frame");
}

TEST_CASE("a length field alone does not make the reader allocate it") {
    byte_buffer claim;
    claim.append(blob(5));
    claim.write(std::int32_t{200} << 20);
    frame_reader reader;
    std::ranges::copy(claim.view(), reader.space().begin());
    reader.commit(claim.size());
    CHECK(!reader.next());
    CHECK(reader.space().size() <= std::size_t{1} << 20);
}

TEST_CASE("a compressed body cannot claim more than its bytes could hold") {
    const blob claims_200_mib = test::from_hex(GENERATE("0c80000000", "8080806400"));
    const auto method =
        claims_200_mib[0] == std::byte{0x80} ? cql::compression::snappy : cql::compression::lz4;
    byte_buffer out;
    test::check_error(test::failure_of([&] { decompress_body(method, claims_200_mib, out); }),
                      cql::errc::malformed_message, {"claims"});
    CHECK(out.capacity() == 0);
}

TEST_CASE("a damaged result is an error or a result, never a crash") {
    const blob whole = sample_rows();
    CHECK(read_sample(whole) == 2);
    for (std::size_t size = 0; size < whole.size(); ++size) {
        const blob cut(whole.begin(), whole.begin() + static_cast<std::ptrdiff_t>(size));
        test::check_error(test::failure_of([&] { return read_sample(cut); }), cql::errc::malformed_message);
    }

    std::mt19937 random{1};
    int refused = 0;
    for (int round = 0; round < 3000; ++round) {
        blob damaged = whole;
        for (int i = 0; i <= round % 3; ++i)
            damaged[random() % damaged.size()] = static_cast<std::byte>(random());
        try {
            read_sample(damaged);
        } catch (const cql::error&) {
            ++refused;
        }
    }
    CHECK(refused > 1000);
}

TEST_CASE("a type is read as it was written, up to the limit of nesting") {
    cql::type nested =
        cql::type::udt("ks", "u", {"a", "b"}, {cql::type::custom("x.Y"), cql::type_id::duration});
    const auto round_trip = [&] {
        byte_buffer out;
        write_type(out, nested);
        byte_reader in{out.view()};
        return read_type(in);
    };
    for (int depth = 2; depth < cql::type::max_depth; ++depth) {
        nested = depth % 2 == 0 ? cql::type::map(cql::type_id::text, nested) : cql::type::tuple({nested});
    }
    CHECK(round_trip() == nested);
    nested = cql::type::set(nested);
    test::check_error(test::failure_of(round_trip), cql::errc::malformed_message, {"nested"});
}
