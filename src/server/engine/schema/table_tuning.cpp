#include "server/engine/schema/table_tuning.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "server/rejection.hpp"

namespace cql::server::tuning {
namespace {

/// The entries that each class takes, with spaces between.
using class_entries = std::map<std::string_view, std::string>;

[[noreturn]] void reject_setting(std::string_view option, std::string_view written) {
    reject(errc::config_error, "Invalid value '{}' for option '{}'", written, option);
}

/// The one of `words` that was written, in any letter case.
std::string one_of(std::string_view option, std::string_view written,
                   std::initializer_list<std::string_view> words) {
    for (const std::string_view word : words) {
        if (detail::equals_ignoring_case(word, written)) return std::string{word};
    }
    reject_setting(option, written);
}

std::int32_t number_of(const ast::property_map& written, const std::string& entry, std::int32_t least) {
    const auto number = detail::parse_integer<std::int32_t>(written.at(entry));
    if (!number || *number < least) reject_setting(entry, written.at(entry));
    return *number;
}

void check_entries(std::string_view option, const ast::property_map& written, std::string_view known) {
    const std::vector<std::string_view> names = detail::split(known, ' ');
    for (const auto& [name, setting] : written) {
        if (!std::ranges::contains(names, name))
            reject(errc::config_error, "Unknown {} sub-option '{}'", option, name);
    }
}

/// Gives the class its package, and checks that it takes the other entries.
void settle_class(std::string_view option, ast::property_map& written, std::string_view package,
                  const class_entries& classes, const std::string& common) {
    if (!written.contains("class"))
        reject(errc::config_error, "Missing sub-option 'class' for the '{}' option", option);
    std::string& name = written.at("class");
    if (!name.contains('.')) name.insert(0, package);
    const auto found = name.starts_with(package) ? classes.find(name.substr(package.size())) : classes.end();
    if (found == classes.end()) reject(errc::config_error, "Unable to find {} class '{}'", option, name);
    check_entries(option, written, fmt::format("class {} {}", common, found->second));
}

/// Such as `99p` or `10ms`, from lower case; empty for anything else.
std::string threshold(std::string_view written) {
    const std::size_t digits = std::min(written.find_first_not_of("0123456789."), written.size());
    const std::string_view unit = written.substr(digits);
    const auto number = detail::parse_double(written.substr(0, digits));
    if (!number) return {};
    if (unit == "ms") return fmt::format("{:.0f}ms", *number);
    const bool is_percentile = (unit == "p" || unit == "percentile") && *number > 0 && *number < 100;
    return is_percentile ? fmt::format("{}p", *number) : "";
}

}  // namespace

ast::property_map caching(ast::property_map written) {
    check_entries("caching", written, "keys rows_per_partition");
    written.insert({{"keys", "NONE"}, {"rows_per_partition", "NONE"}});
    written["keys"] = one_of("keys", written["keys"], {"ALL", "NONE"});
    std::string& rows = written["rows_per_partition"];
    if (rows == "0") rows = "NONE";
    if (!detail::parse_integer<std::uint32_t>(rows))
        rows = one_of("rows_per_partition", rows, {"ALL", "NONE"});
    return written;
}

ast::property_map compaction(ast::property_map written) {
    static const std::string tiers = "bucket_high bucket_low min_sstable_size ";
    static const std::string expiry =
        "expired_sstable_check_frequency_seconds unsafe_aggressive_sstable_expiration ";
    static const class_entries classes{
        {"SizeTieredCompactionStrategy", tiers},
        {"LeveledCompactionStrategy", tiers + "fanout_size single_sstable_uplevel sstable_size_in_mb"},
        {"TimeWindowCompactionStrategy",
         tiers + expiry + "compaction_window_size compaction_window_unit timestamp_resolution"},
        {"UnifiedCompactionStrategy",
         expiry + "base_shard_count flush_size_override max_sstables_to_compact min_sstable_size "
                  "overlap_inclusion_method scaling_parameters sstable_growth target_sstable_size"},
    };
    settle_class("compaction", written, "org.apache.cassandra.db.compaction.", classes,
                 "enabled log_all max_threshold min_threshold only_purge_repaired_tombstones "
                 "provide_overlapping_tombstones tombstone_compaction_interval tombstone_threshold "
                 "unchecked_tombstone_compaction");
    if (written.at("class").ends_with(".UnifiedCompactionStrategy")) return written;
    written.insert({{"max_threshold", "32"}, {"min_threshold", "4"}});
    number_of(written, "max_threshold", number_of(written, "min_threshold", 2));
    return written;
}

ast::property_map compression(ast::property_map written) {
    static const class_entries classes{
        {"DeflateCompressor", ""},
        {"LZ4Compressor", "lz4_compressor_type lz4_high_compressor_level"},
        {"NoopCompressor", ""},
        {"SnappyCompressor", ""},
        {"ZstdCompressor", "compression_level"},
    };
    const auto enabled = written.extract("enabled");
    if (enabled ? !detail::equals_ignoring_case(enabled.mapped(), "true") : written.empty()) {
        check_entries("disabled compression", written, "");
        return {{"enabled", "false"}};
    }
    settle_class("compression", written, "org.apache.cassandra.io.compress.", classes,
                 "chunk_length_in_kb min_compress_ratio");
    written.emplace("chunk_length_in_kb", "16");
    if (!std::has_single_bit(static_cast<std::uint32_t>(number_of(written, "chunk_length_in_kb", 1))))
        reject(errc::config_error, "chunk_length_in_kb must be a power of 2");
    return written;
}

/// Those that the cassandra.yaml of a release defines.
std::string memtable(const std::string& written) {
    if (written != "default" && written != "skiplist" && written != "trie")
        reject_setting("memtable", written);
    return written;
}

std::string read_repair(const std::string& written) {
    return one_of("read_repair", written, {"BLOCKING", "NONE"});
}

std::string speculative_retry(const std::string& written) {
    const std::string lower = detail::to_lower(written);
    if (std::string single = threshold(lower); !single.empty()) return single;
    if (lower == "none") return "NEVER";
    if ((lower.starts_with("min(") || lower.starts_with("max(")) && lower.ends_with(')')) {
        std::vector<std::string> both;
        for (const std::string_view each :
             detail::split(std::string_view{lower}.substr(4, lower.size() - 5), ','))
            both.push_back(threshold(each));
        if (both.size() == 2 && both[1].ends_with('p')) std::swap(both[0], both[1]);
        if (both.size() == 2 && both[0].ends_with('p') && both[1].ends_with("ms"))
            return fmt::format("{}({},{})", lower.starts_with("min") ? "MIN" : "MAX", both[0], both[1]);
    }
    return one_of("speculative_retry", written, {"ALWAYS", "NEVER"});
}

}  // namespace cql::server::tuning
