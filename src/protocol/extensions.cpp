#include "protocol/extensions.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <cql/error.hpp>

#include "base/error_codes.hpp"
#include "base/text.hpp"
#include "protocol/constants.hpp"

namespace cql::protocol {
namespace {

constexpr std::uint64_t token_bias = std::uint64_t{1} << 63;
constexpr std::size_t max_tablet_replicas = 256;

/// The number behind `prefix` in one of the values of `key`.
template <class T>
std::optional<T> offered_number(const string_multimap& supported, std::string_view key,
                                std::string_view prefix = {}) {
    const auto listed = supported.find(key);
    if (listed == supported.end()) return std::nullopt;
    for (const std::string_view each : listed->second) {
        if (each.starts_with(prefix)) return detail::parse_integer<T>(each.substr(prefix.size()));
    }
    return std::nullopt;
}

/// Returns the key that is missing or wrong, if any.
const char* read_sharding(const string_multimap& supported, extensions& into) {
    namespace key = extension_key;
    const auto count = offered_number<std::uint16_t>(supported, key::shard_count).value_or(0);
    if (count == 0 || count > shard_layout::max_count) return key::shard_count;
    const auto shard = offered_number<std::uint16_t>(supported, key::shard).value_or(count);
    if (shard >= count) return key::shard;
    const auto ignored_bits = offered_number<std::uint8_t>(supported, key::ignored_bits).value_or(64);
    if (ignored_bits >= 64) return key::ignored_bits;
    const auto algorithm = supported.find(key::algorithm);
    if (algorithm == supported.end() || !std::ranges::contains(algorithm->second, sharding_algorithm))
        return key::algorithm;
    into.shards = shard_layout{count, ignored_bits};
    into.shard = shard;
    return nullptr;
}

/// Taken for the rate limit, such a code would hide the error that it stands for.
bool is_standard_error(std::int32_t code) noexcept {
    return code >= 0 && code <= detail::to_wire_code(errc::unprepared) &&
           !to_string(detail::from_wire_code(code)).empty();
}

template <std::size_t Size>
byte_reader fixed_cell(byte_reader& in) {
    const std::byte* const content = in.try_read_cell(Size);
    if (!content) detail::throw_malformed("a field of a tablet has the wrong size");
    return byte_reader{{content, Size}};
}

}  // namespace

extensions extensions::offered(const string_multimap& supported, bool over_tls,
                               std::vector<std::string_view>& malformed) {
    namespace key = extension_key;
    const auto refuse_unless = [&](bool is_sound, const char* name) {
        if (!is_sound && supported.contains(name)) malformed.emplace_back(name);
    };
    extensions found{.tablets = supported.contains(key::tablets),
                     .metadata_ids = supported.contains(key::metadata_ids)};
    found.is_scylla =
        std::ranges::any_of(supported, [](const auto& entry) { return entry.first.starts_with("SCYLLA_"); });

    if (supported.contains(key::shard) || supported.contains(key::shard_count)) {
        if (const char* const wrong = read_sharding(supported, found)) malformed.emplace_back(wrong);
    }
    const char* const port_key = over_tls ? key::shard_tls_port : key::shard_port;
    found.shard_port = offered_number<std::uint16_t>(supported, port_key).value_or(0);
    refuse_unless(found.shard_port != 0, port_key);

    const auto mask =
        offered_number<std::uint32_t>(supported, key::conditional_mark, conditional_mask_prefix);
    if (mask && (*mask & metadata_flag::global_table) == 0) found.conditional_mask = *mask;
    refuse_unless(found.conditional_mask != 0, key::conditional_mark);

    const auto code = offered_number<std::int32_t>(supported, key::rate_limit, rate_limit_prefix);
    if (code && !is_standard_error(*code)) found.rate_limit_code = code;
    refuse_unless(found.rate_limit_code.has_value(), key::rate_limit);
    return found;
}

void extensions::add_to_startup(string_map& options) const {
    namespace key = extension_key;
    if (conditional_mask != 0)
        options.emplace(key::conditional_mark,
                        fmt::format("{}{}", conditional_mask_prefix, conditional_mask));
    if (rate_limit_code) options.emplace(key::rate_limit, "");
    if (tablets) options.emplace(key::tablets, "");
    if (metadata_ids) options.emplace(key::metadata_ids, "");
}

/// It is a `tuple<bigint, bigint, list<tuple<uuid, int>>>`.
tablet_route tablet_route::decode(bytes_view payload) {
    byte_reader in{payload};
    tablet_route found{.after = fixed_cell<8>(in).read<std::uint64_t>() ^ token_bias,
                       .last = fixed_cell<8>(in).read<std::uint64_t>() ^ token_bias};
    if (found.last <= found.after) detail::throw_malformed("a tablet's range is empty");

    byte_reader list{in.read_cell().bytes()};
    const std::size_t count = list.read<std::uint32_t>();
    if (count > max_tablet_replicas) detail::throw_malformed("a tablet has too many replicas");
    found.replicas.resize(count);
    for (replica& each : found.replicas) {
        byte_reader fields{list.read_cell().bytes()};
        byte_reader host_id = fixed_cell<16>(fields);
        const auto shard = fixed_cell<4>(fields).read<std::uint32_t>();
        if (shard > UINT16_MAX) detail::throw_malformed("a tablet's shard is out of range");
        each = {read_uuid(host_id), static_cast<std::uint16_t>(shard)};
    }
    return found;
}

blob tablet_route::encode() const {
    byte_buffer out;
    for (const std::uint64_t end : {after, last}) out.write_sized([&] { out.write(end ^ token_bias); });
    out.write_sized([&] {
        out.write(static_cast<std::uint32_t>(replicas.size()));
        for (const replica& each : replicas) {
            out.write_sized([&] {
                out.write_cell(each.host_id.bytes);
                out.write_sized([&] { out.write(std::uint32_t{each.shard}); });
            });
        }
    });
    return detail::to_blob(out.view());
}

}  // namespace cql::protocol
