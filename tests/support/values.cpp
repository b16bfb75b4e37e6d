#include "support/values.hpp"

#include <array>
#include <map>

#include <cql/codecs.hpp>

#include "support/vectors.hpp"

namespace test {
namespace {

using cql::type_id;

std::string text_of(const boost::json::value& object, std::string_view key) {
    return std::string{object.at(key).as_string()};
}

cql::type type_of(const boost::json::value& line, const std::string& keyspace) {
    std::map<std::string, cql::type, std::less<>> known;
    const auto find = [&](std::string_view, std::string_view name) { return known.at(std::string{name}); };
    if (const auto* const definitions = line.as_object().if_contains("udts")) {
        for (const auto& definition : definitions->as_array()) {
            std::vector<std::string> names;
            std::vector<cql::type> types;
            for (const auto& field : definition.at("fields").as_array()) {
                names.push_back(text_of(field, "name"));
                types.push_back(cql::type::parse(text_of(field, "type"), find));
            }
            const std::string name = text_of(definition, "name");
            known.emplace(name, cql::type::udt(keyspace, name, names, types));
        }
    }
    return cql::type::parse(text_of(line, "type"), find);
}

}  // namespace

std::vector<value_vector> value_vectors(const std::string& keyspace) {
    std::vector<value_vector> vectors;
    for (const auto& line : read_vectors("values.jsonl")) {
        const bool deviates = line.as_object().contains("server_literal_hex");
        vectors.push_back({type_of(line, keyspace), text_of(line, "literal"), from_hex(text_of(line, "hex")),
                           from_hex(text_of(line, deviates ? "server_literal_hex" : "hex")),
                           line.as_object().contains("decode_only")});
    }
    return vectors;
}

std::string to_hex(cql::bytes_view bytes) { return cql::value{type_id::blob, bytes}.to_literal().substr(2); }

void each_type_in(const cql::type& described, const std::function<void(const cql::type&)>& visit) {
    for (const cql::type& inner : described.parameters()) each_type_in(inner, visit);
    visit(described);
}

bool involves(const cql::type& described, type_id id) {
    bool found = false;
    each_type_in(described, [&](const cql::type& each) { found = found || each.id() == id; });
    return found;
}

cql::type value_maker::type(int depth, bool is_key) {
    using enum type_id;
    // Durations have no order, so the last is left out of sets and keys.
    constexpr std::array natives{ascii,    bigint,  blob, boolean,  date,    decimal, double_,
                                 float_,   inet,    int_, smallint, text,    time,    timestamp,
                                 timeuuid, tinyint, uuid, varint,   duration};
    const std::size_t kind = depth == 0 ? 6 : below(8);
    if (kind >= 6) return natives.at(below(natives.size() - (is_key ? 1 : 0)));

    std::vector<cql::type> inner{type(depth - 1, is_key || kind == 1 || kind == 2)};
    if (kind == 0) return cql::type::list(inner[0]);
    if (kind == 1) return cql::type::set(inner[0]);
    if (kind == 2) return cql::type::map(inner[0], type(depth - 1, is_key));
    if (kind == 3) return cql::type::vector(inner[0], 1 + below(4));
    for (std::size_t more = below(3); more > 0; --more) inner.push_back(type(depth - 1, is_key));
    if (kind == 4) return cql::type::tuple(inner);
    std::vector<std::string> names{"plain", "Mixed \"Case\"", "select"};
    names.resize(inner.size());
    return cql::type::udt(keyspace_, "u" + std::to_string(random_() >> 16), names, inner);
}

cql::blob value_maker::bytes(const cql::type& of) {
    const std::span<const cql::type> inner = of.parameters();
    if (inner.empty()) return scalar(of);
    cql::byte_writer out;
    if (of.id() == type_id::vector) {
        std::vector<cql::value> elements;
        while (elements.size() < of.dimension()) elements.push_back(value(inner[0]));
        out.append(cql::value{of, elements}.bytes());
    } else if (of.id() == type_id::tuple || of.id() == type_id::udt) {
        for (const cql::type& field : inner)
            below(5) == 0 ? out.write(std::int32_t{-1}) : out.write_cell(bytes(field));
    } else {
        const std::size_t count = below(4);
        out.write(static_cast<std::int32_t>(count));
        for (std::size_t i = 0; i < count * inner.size(); ++i) out.write_cell(bytes(inner[i % inner.size()]));
    }
    return cql::detail::to_blob(out.view());
}

cql::blob value_maker::scalar(const cql::type& of) {
    const auto encoded = [&](const auto& typed) {
        return cql::detail::to_blob(cql::value{of, typed}.bytes());
    };
    switch (of.id()) {
        case type_id::ascii:
        case type_id::text: {
            constexpr std::array pieces{"a", "Z", "'", "\"", " ", "\n", "$$", "--", "é", "語", "😀"};
            std::string text;
            for (std::size_t n = below(20) == 0 ? 150 : below(6); n > 0; --n)
                text += pieces.at(below(of.id() == type_id::ascii ? 8 : pieces.size()));
            return encoded(text);
        }
        case type_id::blob: return noise(below(20));
        case type_id::boolean: return encoded(below(2) == 0);
        case type_id::inet: return noise(below(2) == 0 ? 4 : 16);
        case type_id::varint: return encoded(cql::varint::from_bytes(noise(1 + below(30))));
        case type_id::decimal:
            return encoded(cql::decimal{cql::varint::from_bytes(noise(1 + below(20))),
                                        static_cast<std::int32_t>(number(8))});
        case type_id::timestamp: return encoded(cql::timestamp{std::chrono::milliseconds{number(64)}});
        case type_id::time: return encoded(std::chrono::nanoseconds{below(86'400'000'000'000)});
        case type_id::timeuuid:
            return encoded(cql::uuid::from_time(
                std::chrono::sys_time<cql::uuid::ticks>{cql::uuid::ticks{number(56)}}, random_()));
        case type_id::duration: {
            const int sign = below(2) == 0 ? 1 : -1;
            const auto part = [&](int bits) { return sign * std::abs(number(bits)); };
            return encoded(cql::duration{static_cast<std::int32_t>(part(31)),
                                         static_cast<std::int32_t>(part(31)),
                                         std::chrono::nanoseconds{part(63)}});
        }
        default: return noise(of.width());
    }
}

cql::blob value_maker::noise(std::size_t size) {
    cql::blob bytes(size);
    for (std::byte& each : bytes) each = static_cast<std::byte>(random_());
    return bytes;
}

std::int64_t value_maker::number(int bits) {
    const auto all = static_cast<std::int64_t>(random_());
    return all >> (64 - bits + below(bits));
}

}  // namespace test
