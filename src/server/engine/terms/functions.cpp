#include "server/engine/terms/functions.hpp"

#include <algorithm>
#include <array>

#include "server/rejection.hpp"
#include "types/native_types.hpp"

namespace cql::server {
namespace {

namespace chrono = std::chrono;
using instant = chrono::sys_time<chrono::milliseconds>;
using arguments = const std::vector<blob>&;

/// The number of the first of January 1970 as a `date`.
constexpr std::int64_t epoch_day = std::int64_t{1} << 31;

/// Of a timeuuid, date or timestamp.
instant instant_of(type_id from, bytes_view bytes) {
    if (from == type_id::timestamp) return instant{chrono::milliseconds{decode_integer<std::int64_t>(bytes)}};
    if (from == type_id::date) return instant{chrono::days{decode_integer<std::uint32_t>(bytes) - epoch_day}};
    uuid id;
    std::ranges::copy(bytes.first(id.bytes.size()), id.bytes.begin());
    return chrono::floor<chrono::milliseconds>(id.time());
}

/// As a date, time, timestamp or bigint. Like Cassandra, it rounds a date towards 1970.
blob encode_instant(type_id to, instant at) {
    const chrono::milliseconds since = at.time_since_epoch();
    if (to == type_id::time) return encode_integer(chrono::nanoseconds{since % chrono::days{1}}.count());
    if (to != type_id::date) return encode_integer(since.count());
    return encode_integer(static_cast<std::uint32_t>(since / chrono::days{1} + epoch_day));
}

function current(type_id as) {
    return {{}, as, [as](const scope& in, arguments) -> value {
                if (as == type_id::timeuuid) return encode_uuid(in.db.new_time_uuid(in.call.now));
                return encode_instant(as, chrono::floor<chrono::milliseconds>(in.call.now));
            }};
}

/// A function of one time, of which an empty value gives null.
function of_time(type_id from, type_id to, std::function<blob(instant)> convert) {
    return {{from}, to, [from, convert = std::move(convert)](const scope&, arguments given) {
                return given[0].empty() ? std::nullopt : value{convert(instant_of(from, given[0]))};
            }};
}

std::vector<function> conversions_to(type_id to) {
    std::vector<function> overloads;
    for (const type_id from : {type_id::timeuuid, type_id::timestamp, type_id::date}) {
        if (from != to) overloads.push_back(of_time(from, to, std::bind_front(encode_instant, to)));
    }
    return overloads;
}

function token_of(const table& on) {
    function made{
        {}, token_type(on.scheme()), [scheme = on.scheme()](const scope&, arguments given) -> value {
            return encode_token(scheme, token::of(scheme, routing_key_of(given)).value());
        }};
    for (const table_column& part : on.partition_key()) made.parameters.push_back(part.type);
    return made;
}

/// Such as `blob_as_int`, or `intasblob`.
std::optional<function> blob_conversion(std::string_view name) {
    const auto reinterpret = [](type_id from, std::optional<type_id> to) {
        return function{{from}, *to, [to](const scope&, arguments given) {
                            return value{detail::validated(*to, given[0])};
                        }};
    };
    for (const std::string_view as : {"_as_", "as"}) {
        const std::size_t affix = as.size() + std::string_view{"blob"}.size();
        if (name.starts_with(fmt::format("blob{}", as))) {
            const auto to = detail::native_type_named(name.substr(affix));
            if (to && to != type_id::blob) return reinterpret(type_id::blob, to);
        } else if (name.ends_with(fmt::format("{}blob", as))) {
            const auto from = detail::native_type_named(name.substr(0, name.size() - affix));
            if (from && from != type_id::blob) return reinterpret(*from, type_id::blob);
        }
    }
    return std::nullopt;
}

/// Those that Cassandra has and this server lacks.
bool is_left_out(std::string_view name) {
    static constexpr auto names = std::to_array<std::string_view>(
        {"abs", "avg", "exp", "floor", "from_json", "fromjson", "log", "log10", "map_keys", "map_values",
         "maxwritetime", "round", "sum", "to_json", "tojson"});
    return std::ranges::contains(names, name) || name.starts_with("collection_") ||
           name.starts_with("mask_") || name.starts_with("similarity_");
}

}  // namespace

std::vector<function> functions_named(std::string_view name, const table& on) {
    // Each has a name with underscores, and an older one without.
    const auto is = [&](std::string spelling) {
        if (name == spelling) return true;
        std::erase(spelling, '_');
        return name == spelling;
    };
    if (is("token")) return {token_of(on)};
    if (is("uuid"))
        return {{{}, type_id::uuid, [](const scope& in, arguments) {
                     return value{encode_uuid(in.db.new_uuid())};
                 }}};
    if (is("now") || is("current_timeuuid")) return {current(type_id::timeuuid)};
    if (is("current_timestamp")) return {current(type_id::timestamp)};
    if (is("current_date")) return {current(type_id::date)};
    if (is("current_time")) return {current(type_id::time)};
    if (is("min_timeuuid") || is("max_timeuuid")) {
        return {
            of_time(type_id::timestamp, type_id::timeuuid, [is_upper = name.starts_with("max")](instant at) {
                return encode_uuid(is_upper ? uuid::max_at(at) : uuid::min_at(at));
            })};
    }
    if (is("to_date")) return conversions_to(type_id::date);
    if (is("to_timestamp")) return conversions_to(type_id::timestamp);
    if (is("to_unix_timestamp")) return conversions_to(type_id::bigint);
    if (const std::optional<function> conversion = blob_conversion(name)) return {*conversion};
    if (is_left_out(name)) not_implemented(fmt::format("The function {}()", name));
    if (is("count") || is("min") || is("max")) not_implemented("An aggregate that is not a whole selector");
    reject_invalid("Unknown function {} called", name);
}

}  // namespace cql::server
