#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cql/metrics.hpp>

namespace cql {
namespace {

using seconds = std::chrono::duration<double>;

void check_label_name(const std::string& name) {
    constexpr std::array<std::string_view, 5> own{"code", "datacenter", "host_id", "le", "node"};
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    const bool is_valid = !name.empty() && name.find_first_not_of(allowed) == name.npos &&
                          allowed.find(name.front()) < allowed.find('0') && !name.starts_with("__");
    if (is_valid && !std::ranges::contains(own, name)) return;
    throw error{errc::invalid_argument,
                fmt::format("a label cannot be named \"{}\"; use letters, digits and _, and none of {}", name,
                            fmt::join(own, ", "))};
}

/// `labels` with one more.
std::string with_label(std::string labels, std::string_view name, std::string_view value) {
    labels.append(labels.empty() ? "" : ",").append(name).append("=\"");
    for (const char each : value) {
        if (each == '\\' || each == '"' || each == '\n') labels += '\\';
        labels += each == '\n' ? 'n' : each;
    }
    return labels + '"';
}

/// Writes families of samples, each under its own header.
class exposition {
public:
    void family(std::string_view name, std::string_view type, std::string_view help) {
        name_ = name;
        fmt::format_to(std::back_inserter(text), "# HELP cqlpp_{0} {1}\n# TYPE cqlpp_{0} {2}\n", name, help,
                       type);
    }

    void add(const std::string& labels, std::uint64_t value) { sample("", labels, value); }

    void add(const std::string& labels, const std::map<errc, std::uint64_t>& errors) {
        for (const auto& [code, count] : errors) add(with_label(labels, "code", to_string(code)), count);
    }

    /// With a bucket for each doubling, from 131 µs.
    void add(const std::string& labels, const latency_histogram& latency) {
        constexpr std::size_t per_doubling = 16;
        constexpr std::size_t first_shown = latency_histogram::bucket_of(std::chrono::microseconds{130});
        std::uint64_t count = 0;
        for (std::size_t bucket = 0; bucket + 1 < latency.buckets.size(); ++bucket) {
            count += latency.buckets[bucket];
            if (bucket < first_shown || bucket % per_doubling != per_doubling - 1) continue;
            const seconds bound = latency_histogram::upper_bound(bucket);
            sample("_bucket", with_label(labels, "le", fmt::to_string(bound.count())), count);
        }
        sample("_bucket", with_label(labels, "le", "+Inf"), latency.count());
        sample("_sum", labels, latency.total.count());
        sample("_count", labels, latency.count());
    }

    std::string text;

private:
    void sample(std::string_view suffix, const std::string& labels, auto value) {
        fmt::format_to(std::back_inserter(text), "cqlpp_{}{}{} {}\n", name_, suffix,
                       labels.empty() ? "" : '{' + labels + '}', value);
    }

    std::string_view name_;
};

}  // namespace

std::string to_prometheus(const metrics& values, const std::map<std::string, std::string>& labels) {
    std::string common;
    for (const auto& [name, value] : labels) {
        check_label_name(name);
        common = with_label(common, name, value);
    }
    exposition out;
    const auto of_session = [&](auto member, std::string_view name, std::string_view type,
                                std::string_view help) {
        out.family(name, type, help);
        out.add(common, values.*member);
    };
    of_session(&metrics::requests, "requests_total", "counter", "Requests that have completed.");
    of_session(&metrics::errors, "request_errors_total", "counter", "Requests that failed.");
    of_session(&metrics::latency, "request_duration_seconds", "histogram", "Of requests that succeeded.");
    of_session(&metrics::retries, "retries_total", "counter", "Retries.");
    of_session(&metrics::speculations, "speculations_total", "counter", "Speculative attempts.");
    of_session(&metrics::over_retry_budget, "over_retry_budget_total", "counter",
               "Attempts that the retry budget stopped.");
    of_session(&metrics::queued, "queued_requests", "gauge", "Requests that wait for a node.");
    of_session(&metrics::request_bytes, "request_bytes", "gauge", "What is taken of the request budget.");

    const auto of_nodes = [&](auto member, std::string_view name, std::string_view type,
                              std::string_view help) {
        out.family(name, type, help);
        for (const node_metrics& each : values.nodes) {
            std::string own = with_label(common, "node", to_string(each.node.endpoint));
            own = with_label(own, "host_id", to_string(each.node.host_id));
            out.add(with_label(own, "datacenter", each.node.datacenter), each.*member);
        }
    };
    of_nodes(&node_metrics::attempts, "node_attempts_total", "counter", "Attempts that were sent.");
    of_nodes(&node_metrics::errors, "node_errors_total", "counter", "Attempts that failed.");
    of_nodes(&node_metrics::latency, "node_attempt_duration_seconds", "histogram",
             "Of attempts that succeeded.");
    of_nodes(&node_metrics::retries, "node_retries_total", "counter",
             "Retries of attempts that failed there.");
    of_nodes(&node_metrics::speculations, "node_speculations_total", "counter",
             "Speculative attempts sent there.");
    of_nodes(&node_metrics::connections, "node_connections", "gauge", "Open connections.");
    of_nodes(&node_metrics::in_flight, "node_in_flight", "gauge", "Attempts that wait for an answer.");
    of_nodes(&node_metrics::orphans, "node_orphaned_streams", "gauge",
             "Stream ids whose answer nobody wants.");
    return std::move(out.text);
}

}  // namespace cql
