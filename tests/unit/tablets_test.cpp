#include <algorithm>
#include <random>

#include <cql/value.hpp>

#include "protocol/answers.hpp"
#include "support/failures.hpp"
#include "topology/tablet_cache.hpp"

namespace {

using cql::protocol::tablet_route;

cql::token token_at(std::uint64_t position) {
    const auto value = static_cast<std::int64_t>(position ^ (std::uint64_t{1} << 63));
    return *cql::token::parse(cql::partitioner::murmur3, std::to_string(value));
}

}  // namespace

TEST_CASE("a token's shard is ScyllaDB's") {
    const auto position = cql::token::of(cql::partitioner::murmur3, cql::detail::as_bytes("test"));
    CHECK(cql::protocol::shard_layout{8, 12}.shard_of(position->prefix()) == 6);
    CHECK(cql::protocol::shard_layout{1024, 0}.shard_of(UINT64_MAX) == 1023);
    CHECK(cql::protocol::shard_layout{7, 63}.shard_of(0) == 0);
}

TEST_CASE("a tablet is read from its tuple, and refused if that is cut or senseless") {
    const std::string host = "00112233-4455-6677-8899-aabbccddeeff";
    const cql::type shape = cql::type::parse("tuple<bigint, bigint, list<tuple<uuid, int>>>");
    const auto encoded = [&](const std::string& range, int shard) {
        const std::string literal = "(" + range + ", [(" + host + ", " + std::to_string(shard) + ")])";
        return cql::detail::to_blob(cql::value::parse(shape, literal).bytes());
    };
    const cql::blob payload = encoded("-9223372036854775808, 5", 3);
    const tablet_route told = tablet_route::decode(payload);
    CHECK(told.after == 0);
    CHECK(token_at(told.last) == cql::token::parse(cql::partitioner::murmur3, "5"));
    CHECK(told.replicas == std::vector<tablet_route::replica>{{*cql::uuid::parse(host), 3}});
    CHECK(told.encode() == payload);

    std::vector<cql::blob> wrong{encoded("5, 5", 0), encoded("6, -6", 0), encoded("1, 2", -1)};
    for (std::size_t size = 0; size < payload.size(); ++size)
        wrong.emplace_back(payload.begin(), payload.begin() + static_cast<std::ptrdiff_t>(size));
    for (const cql::blob& each : wrong)
        test::check_error(test::failure_of([&] { return tablet_route::decode(each); }),
                          cql::errc::malformed_message);
}

TEST_CASE("a prepared statement has the conditional mark only where that was agreed") {
    using namespace cql::protocol;
    cql::detail::byte_buffer body;
    body.write(static_cast<std::int32_t>(result_kind::prepared));
    body.write_string("id");
    for (const std::uint32_t field : {0x8000'0000U, 0U, 0U, metadata_flag::no_metadata, 0U})
        body.write(field);
    const frame incoming{{0x84, 0, 1, opcode::result}, body.view()};
    const auto is_marked = [&](std::uint32_t mask) {
        return std::get<cql::protocol::prepared>(
                   read_answer(incoming, opcode::prepare, nullptr, {.conditional_mask = mask}))
            .marked_conditional;
    };
    CHECK(is_marked(0x8000'0000));
    CHECK_FALSE(is_marked(0x4000'0000));
    CHECK_FALSE(is_marked(0));
}

TEST_CASE("a new tablet replaces just those that it overlaps") {
    std::mt19937_64 random{GENERATE(1U, 2U, 3U)};
    // Few distinct ends, so that tablets often touch.
    const auto any_end = [&] { return random() >> 54 << 54; };
    cql::detail::tablet_map known;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> model;
    for (int step = 0; step < 2000; ++step) {
        const std::uint64_t after = any_end();
        const std::uint64_t last = step % 400 == 0 ? any_end() : after + ((1 + random() % 4) << 54);
        if (last <= after) continue;
        known.insert({after, last});
        std::erase_if(model, [&](const auto& each) { return each.first < last && after < each.second; });
        model.emplace_back(after, last);

        for (const std::uint64_t position : {after, after + 1, last, last + 1, any_end(), random()}) {
            const auto holder = std::ranges::find_if(
                model, [&](const auto& each) { return each.first < position && position <= each.second; });
            const cql::detail::tablet* const found = known.find(position);
            REQUIRE((found ? found->last : 0) == (holder == model.end() ? 0 : holder->second));
        }
    }
}

TEST_CASE("the tablets that are kept stay within their memory, and a small table keeps its own") {
    constexpr std::size_t limit = 100'000;
    constexpr std::uint64_t width = std::uint64_t{1} << 50;
    const cql::detail::snapshot cluster{
        .ring = std::make_shared<const cql::detail::ring>(std::span<const cql::detail::ring_member>{})};
    cql::detail::tablet_cache cache{limit};
    cache.learn("ks", "small", {0, UINT64_MAX}, cluster);
    for (std::uint64_t index = 0; index < 10'000; ++index) {
        cache.learn("ks", "large", {index * width, (index + 1) * width}, cluster);
        REQUIRE(cache.bytes() <= limit);
    }
    CHECK(cache.bytes() > limit / 2);
    CHECK(cache.find("ks", "small", token_at(5)));
    CHECK_FALSE(cache.find("other", "small", token_at(5)));
}
