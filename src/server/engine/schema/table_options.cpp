#include "server/engine/schema/table_options.hpp"

#include <bit>

#include "base/text.hpp"
#include "server/engine/schema/table_tuning.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

[[noreturn]] void reject_value(std::string_view name) {
    reject(errc::syntax_error, "Invalid value for property '{}'", name);
}

/// Takes the options out of a statement's, one by one. A number may be written as a string, too.
class option_reader {
public:
    option_reader(ast::properties given, option_values current)
        : given_{std::move(given)}, read_{std::move(current)} {}

    void text(const std::string& name, const std::string& standard, const auto& settle) {
        read(name, standard, [&](const std::string& written) { return encode_text(settle(written)); });
    }

    void flag(const std::string& name, const std::string& standard) {
        read(name, standard,
             [&](const std::string& written) { return encode_boolean(parse_flag(name, written)); });
    }

    void integer(const std::string& name, std::int32_t standard, std::int32_t least = 0,
                 std::int32_t highest = INT32_MAX) {
        read(name, std::to_string(standard), [&](const std::string& written) {
            const auto number = detail::parse_integer<std::int32_t>(written);
            if (!number) reject_value(name);
            if (*number < least || *number > highest) {
                reject(errc::config_error, "{} must be between {} and {} (got {})", name, least, highest,
                       *number);
            }
            return encode_integer(*number);
        });
    }

    void chance(const std::string& name, const std::string& standard, double least) {
        read(name, standard, [&](const std::string& written) {
            const auto number = detail::parse_double(written);
            if (!number) reject_value(name);
            if (!(*number >= least && *number <= 1))
                reject(errc::config_error, "{} must be between {} and 1", name, least);
            return encode_integer(std::bit_cast<std::uint64_t>(*number));
        });
    }

    void map(const std::string& name, const ast::property_map& standard, const auto& settle) {
        read(name, standard,
             [&](const ast::property_map& written) { return encode_text_map(settle(written)); });
    }

    /// Of an option that has been read.
    [[nodiscard]] const blob& operator[](const std::string& name) const { return read_.at(name); }

    option_values finish() {
        if (!given_.empty()) reject(errc::syntax_error, "Unknown property '{}'", given_.begin()->first);
        return std::move(read_);
    }

private:
    template <class Written>
    void read(const std::string& name, const Written& standard, const auto& encode) {
        const auto given = given_.extract(name);
        if (!given && read_.contains(name)) return;
        const Written* const written = given ? std::get_if<Written>(&given.mapped()) : &standard;
        if (!written) reject_value(name);
        read_[name] = encode(*written);
    }

    ast::properties given_;
    option_values read_;
};

}  // namespace

bool parse_flag(std::string_view name, std::string_view written) {
    const std::string word = detail::to_lower(written);
    if (word == "true" || word == "yes" || word == "1") return true;
    if (word != "false" && word != "no" && word != "0") reject_value(name);
    return false;
}

option_values table_options(const ast::properties& given, option_values current, bool has_counters) {
    constexpr double least_false_positives = 6.72e-5;
    if (given.contains("id")) {
        if (!current.empty()) reject(errc::config_error, "Cannot alter table id.");
        not_implemented("The table option id");
    }
    option_reader read{given, std::move(current)};
    read.text("additional_write_policy", "99p", tuning::speculative_retry);
    read.flag("allow_auto_snapshot", "true");
    read.map("caching", {{"keys", "ALL"}}, tuning::caching);
    read.flag("cdc", "false");
    read.text("comment", "", std::identity{});
    read.map("compaction", {{"class", "SizeTieredCompactionStrategy"}}, tuning::compaction);
    const bool is_leveled = detail::as_text(read["compaction"]).contains("LeveledCompactionStrategy");
    read.chance("bloom_filter_fp_chance", is_leveled ? "0.1" : "0.01", least_false_positives);
    read.map("compression", {{"class", "LZ4Compressor"}}, tuning::compression);
    read.chance("crc_check_chance", "1", 0);
    read.integer("default_time_to_live", 0, 0, max_ttl);
    // Cassandra takes these, and keeps none.
    read.map("extensions", {}, [](const ast::property_map&) { return ast::property_map{}; });
    read.integer("gc_grace_seconds", 864'000);
    read.flag("incremental_backups", "true");
    read.integer("max_index_interval", 2048);
    read.text("memtable", "default", tuning::memtable);
    read.integer("memtable_flush_period_in_ms", 0);
    read.integer("min_index_interval", 128, 1);
    read.text("read_repair", "BLOCKING", tuning::read_repair);
    read.text("speculative_retry", "99p", tuning::speculative_retry);
    if (decode_integer<std::int32_t>(read["max_index_interval"]) <
        decode_integer<std::int32_t>(read["min_index_interval"]))
        reject(errc::config_error, "max_index_interval must not be less than min_index_interval");
    option_values options = read.finish();
    if (has_counters && decode_integer<std::int32_t>(options.at("default_time_to_live")) != 0) {
        reject_invalid("Cannot set default_time_to_live on a table with counters");
    }
    return options;
}

}  // namespace cql::server
