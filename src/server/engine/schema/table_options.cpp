#include "server/engine/schema/table_options.hpp"

#include <bit>
#include <charconv>

#include "base/text.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

[[noreturn]] void reject_value(std::string_view name) {
    reject(errc::syntax_error, "Invalid value for property '{}'", name);
}

void check_compaction(const ast::properties& given) {
    const auto found = given.find("compaction");
    const auto* const settings =
        found == given.end() ? nullptr : std::get_if<ast::property_map>(&found->second);
    if (!settings) return;
    if (!settings->contains("class"))
        reject(errc::config_error, "Missing sub-option 'class' for the 'compaction' option");
    const std::string& name = settings->at("class");
    for (const std::string_view known : {"SizeTiered", "Leveled", "TimeWindow", "Unified"}) {
        if (name.substr(name.rfind('.') + 1) == fmt::format("{}CompactionStrategy", known)) return;
    }
    reject(errc::config_error, "Unable to find compaction strategy class '{}'", name);
}

/// Takes the options out of a statement's, one by one. A number may be written as a string, too.
class option_reader {
public:
    option_reader(ast::properties given, option_values current)
        : given_{std::move(given)}, read_{std::move(current)} {}

    void text(const std::string& name, std::string_view standard) {
        read<std::string>(name, std::string{standard}, encode_text);
    }

    void flag(const std::string& name, const std::string& standard) {
        read(name, standard, [](const std::string& written) {
            return encode_boolean(detail::equals_ignoring_case(written, "true"));
        });
    }

    void integer(const std::string& name, std::int32_t standard, std::int32_t highest = INT32_MAX) {
        read(name, std::to_string(standard), [&](const std::string& written) {
            const auto number = detail::parse_integer<std::int32_t>(written);
            if (!number) reject_value(name);
            if (*number < 0 || *number > highest) {
                reject(errc::config_error, "{} must be between 0 and {} (got {})", name, highest, *number);
            }
            return encode_integer(*number);
        });
    }

    void chance(const std::string& name, const std::string& standard) {
        read(name, standard, [&](const std::string& written) {
            double number = 0;
            const char* const last = written.data() + written.size();
            const auto [end, problem] = std::from_chars(written.data(), last, number);
            if (problem != std::errc{} || end != last) reject_value(name);
            if (!(number >= 0 && number <= 1)) reject(errc::config_error, "{} must be between 0 and 1", name);
            return encode_integer(std::bit_cast<std::uint64_t>(number));
        });
    }

    /// Entries that are left out keep their default. A class without a package is in `package`.
    void map(const std::string& name, const ast::property_map& standard, std::string_view package = {}) {
        read(name, standard, [&](ast::property_map written) {
            written.insert(standard.begin(), standard.end());
            const auto named = written.find("class");
            if (named != written.end() && named->second.find('.') == std::string::npos)
                named->second.insert(0, package);
            return encode_text_map(written);
        });
    }

    option_values finish() {
        if (given_.contains("id")) not_implemented("The table option id");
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

option_values table_options(const ast::properties& given, option_values current, bool has_counters) {
    check_compaction(given);
    option_reader read{given, std::move(current)};
    read.text("additional_write_policy", "99p");
    read.flag("allow_auto_snapshot", "true");
    read.chance("bloom_filter_fp_chance", "0.01");
    read.map("caching", {{"keys", "ALL"}, {"rows_per_partition", "NONE"}});
    read.flag("cdc", "false");
    read.text("comment", "");
    read.map("compaction",
             {{"class", "SizeTieredCompactionStrategy"}, {"max_threshold", "32"}, {"min_threshold", "4"}},
             "org.apache.cassandra.db.compaction.");
    read.map("compression", {{"chunk_length_in_kb", "16"}, {"class", "LZ4Compressor"}},
             "org.apache.cassandra.io.compress.");
    read.chance("crc_check_chance", "1");
    read.integer("default_time_to_live", 0, max_ttl);
    read.map("extensions", {});
    read.integer("gc_grace_seconds", 864'000);
    read.flag("incremental_backups", "true");
    read.integer("max_index_interval", 2048);
    read.text("memtable", "default");
    read.integer("memtable_flush_period_in_ms", 0);
    read.integer("min_index_interval", 128);
    read.text("read_repair", "BLOCKING");
    read.text("speculative_retry", "99p");
    option_values options = read.finish();
    if (has_counters && decode_integer<std::int32_t>(options.at("default_time_to_live")) != 0) {
        reject_invalid("Cannot set default_time_to_live on a table with counters");
    }
    return options;
}

}  // namespace cql::server
