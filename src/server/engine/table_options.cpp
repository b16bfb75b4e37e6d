#include "server/engine/table_options.hpp"

#include <bit>
#include <charconv>

#include "base/text.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using kind = ast::term::kind;

[[noreturn]] void reject_value(std::string_view name) {
    reject(errc::syntax_error, "Invalid value for property '{}'", name);
}

/// Takes the options out of a statement's, one by one. A number may be written as a string, too.
class option_reader {
public:
    explicit option_reader(ast::properties given) : given_{std::move(given)} {}

    void text(const std::string& name, std::string_view standard) {
        read_[name] = encode_text(take_constant(name).value_or(std::string{standard}));
    }

    void flag(const std::string& name, bool standard) {
        const auto written = take_constant(name);
        read_[name] = encode_boolean(written ? detail::equals_ignoring_case(*written, "true") : standard);
    }

    std::int32_t integer(const std::string& name, std::int32_t standard) {
        const auto written = take_constant(name);
        const auto number = written ? detail::parse_integer<std::int32_t>(*written) : standard;
        if (!number) reject_value(name);
        if (*number < 0) reject(errc::config_error, "{} must not be negative (got {})", name, *number);
        read_[name] = encode_integer(*number);
        return *number;
    }

    void chance(const std::string& name, double standard) {
        double number = standard;
        if (const auto written = take_constant(name)) {
            const char* const last = written->data() + written->size();
            const auto [end, problem] = std::from_chars(written->data(), last, number);
            if (problem != std::errc{} || end != last) reject_value(name);
        }
        if (!(number >= 0 && number <= 1)) reject(errc::config_error, "{} must be between 0 and 1", name);
        read_[name] = encode_integer(std::bit_cast<std::uint64_t>(number));
    }

    void map(const std::string& name, std::map<std::string, std::string> settings) {
        if (const auto written = given_.extract(name)) {
            const std::vector<ast::term>& items = written.mapped().items;
            if (written.mapped().is != (items.empty() ? kind::set : kind::map)) reject_value(name);
            for (std::size_t i = 0; i < items.size(); i += 2) settings[items[i].text] = items[i + 1].text;
        }
        read_[name] = encode_text_map(settings);
    }

    decltype(table::options) finish() {
        if (given_.contains("id")) not_implemented("The table option id");
        if (!given_.empty()) reject(errc::syntax_error, "Unknown property '{}'", given_.begin()->first);
        return std::move(read_);
    }

private:
    std::optional<std::string> take_constant(const std::string& name) {
        const auto written = given_.extract(name);
        if (!written) return std::nullopt;
        const kind is = written.mapped().is;
        if (is == kind::map || is == kind::set || is == kind::list) reject_value(name);
        return written.mapped().text;
    }

    ast::properties given_;
    decltype(table::options) read_;
};

}  // namespace

decltype(table::options) table_options(const ast::properties& given) {
    option_reader read{given};
    read.text("additional_write_policy", "99p");
    read.flag("allow_auto_snapshot", true);
    read.chance("bloom_filter_fp_chance", 0.01);
    read.map("caching", {{"keys", "ALL"}, {"rows_per_partition", "NONE"}});
    read.flag("cdc", false);
    read.text("comment", "");
    read.map("compaction", {{"class", "org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy"},
                            {"max_threshold", "32"},
                            {"min_threshold", "4"}});
    read.map("compression",
             {{"chunk_length_in_kb", "16"}, {"class", "org.apache.cassandra.io.compress.LZ4Compressor"}});
    read.chance("crc_check_chance", 1);
    if (read.integer("default_time_to_live", 0) != 0) not_implemented("default_time_to_live");
    read.map("extensions", {});
    read.integer("gc_grace_seconds", 864'000);
    read.flag("incremental_backups", true);
    read.integer("max_index_interval", 2048);
    read.text("memtable", "default");
    read.integer("memtable_flush_period_in_ms", 0);
    read.integer("min_index_interval", 128);
    read.text("read_repair", "BLOCKING");
    read.text("speculative_retry", "99p");
    return read.finish();
}

}  // namespace cql::server
