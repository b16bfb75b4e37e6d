#include <algorithm>

#include "protocol/compression.hpp"
#include "protocol/segment.hpp"
#include "support/catch.hpp"
#include "support/vectors.hpp"
#include "topology/placement.hpp"

using json = boost::json::value;

namespace {

std::string text(const json& json) { return json.as_string().c_str(); }
cql::blob bytes(const json& json) { return test::from_hex(text(json)); }

cql::partitioner partitioner_of(const json& line) {
    return text(line.at("partitioner")) == "random" ? cql::partitioner::random : cql::partitioner::murmur3;
}

}  // namespace

TEST_CASE("tokens match the vectors") {
    const auto lines = test::read_vectors("tokens.jsonl");
    REQUIRE(lines.size() == 200);
    for (const json& line : lines) {
        const auto computed = cql::token::of(partitioner_of(line), bytes(line.at("routing_key")));
        REQUIRE(computed);
        CHECK(to_string(*computed) == text(line.at("token")));
        CHECK((computed == cql::token::parse(partitioner_of(line), text(line.at("token")))));
    }
}

TEST_CASE("replicas match the vectors") {
    const auto lines = test::read_vectors("replicas.jsonl");
    REQUIRE(lines.size() == 25);
    for (const json& line : lines) {
        const auto parse = [&](const json& json) {
            return cql::token::parse(partitioner_of(line), text(json)).value();
        };
        std::vector<cql::detail::ring_member> members;
        for (const json& node : line.at("nodes").as_array()) {
            members.push_back({{.datacenter = text(node.at("dc")), .rack = text(node.at("rack"))}});
            for (const json& each : node.at("tokens").as_array())
                members.back().tokens.push_back(parse(each));
        }
        std::map<std::string, std::string> replication;
        for (const auto& setting : line.at("replication").as_object())
            replication[setting.key_c_str()] = text(setting.value());
        const cql::detail::placement placed{std::make_shared<cql::detail::ring>(members), replication};

        for (const json& lookup : line.at("lookups").as_array()) {
            std::vector<std::string> found;
            std::vector<std::string> expected;
            for (const cql::node* const each : placed.replicas(parse(lookup.at("token")))) {
                found.push_back(text(line.at("nodes").at(each->index).at("name")));
            }
            for (const json& each : lookup.at("replicas").as_array()) expected.push_back(text(each));
            if (!replication.at("class").ends_with("SimpleStrategy")) {
                std::ranges::sort(found);
                std::ranges::sort(expected);
            }
            CHECK(found == expected);
        }
    }
}

TEST_CASE("replication settings that cannot be used give no replicas, and transient replicas are left out") {
    std::vector<cql::detail::ring_member> members;
    for (const char* const position : {"-100", "0", "100"}) {
        members.push_back({{.datacenter = "dc"}, {*cql::token::parse(cql::partitioner::murmur3, position)}});
    }
    members.push_back({{.datacenter = "dc"}});  // It has no tokens.
    const auto count = [&](const std::map<std::string, std::string>& replication) {
        return cql::detail::placement{std::make_shared<cql::detail::ring>(members), replication}
            .replicas(members[0].tokens[0])
            .size();
    };
    CHECK(count({{"class", "NetworkTopologyStrategy"}, {"dc", "3/1"}}) == 2);
    CHECK(count({{"class", "NetworkTopologyStrategy"}, {"dc", "9"}, {"gone", "3"}}) == 3);
    CHECK(count({{"class", "NetworkTopologyStrategy"}, {"dc", "many"}}) == 0);
    CHECK(count({{"class", "org.apache.cassandra.locator.LocalStrategy"}}) == 0);
    CHECK(count({}) == 0);
}

TEST_CASE("segments match the vectors") {
    std::size_t checked = 0;
    for (const json& line : test::read_vectors("segments.jsonl")) {
        const auto format =
            cql::protocol::format_for(cql::protocol::compression_named(text(line.at("compression"))).value());
        cql::blob payload;
        if (const json* const repeat = line.as_object().if_contains("payload_repeat")) {
            const cql::blob pattern = bytes(repeat->at("pattern"));
            payload.resize(repeat->at("length").as_int64());
            for (std::size_t i = 0; i < payload.size(); ++i) payload[i] = pattern[i % pattern.size()];
        } else {
            payload = bytes(line.at("payload"));
        }
        cql::detail::byte_buffer expected;
        if (line.as_object().contains("encoded")) {
            expected.append(bytes(line.at("encoded")));
        } else {
            for (const cql::blob& part :
                 {bytes(line.at("encoded_prefix")), payload, bytes(line.at("encoded_suffix"))})
                expected.append(part);
        }
        const bool self_contained = line.at("self_contained").as_bool();

        cql::detail::byte_buffer encoded;
        cql::protocol::encode_segment(encoded, format, {payload, self_contained});
        // Compressors differ, so ours only has to give something that decodes to the same.
        if (format == cql::protocol::segment_format::plain)
            CHECK(std::ranges::equal(encoded.view(), expected.view()));

        for (cql::bytes_view input : {expected.view(), encoded.view()}) {
            cql::detail::byte_buffer scratch;
            const auto decoded = cql::protocol::take_segment(input, format, scratch);
            REQUIRE(decoded);
            CHECK(input.empty());
            CHECK(decoded->self_contained == self_contained);
            CHECK(std::ranges::equal(decoded->payload, payload));
        }
        ++checked;
    }
    CHECK(checked == 20);
}
