#pragma once

#include <any>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <cql/consistency.hpp>
#include <cql/node.hpp>
#include <cql/retry.hpp>
#include <cql/token.hpp>

namespace cql {

/// Bytes by name, for a server-side query handler. Cassandra itself ignores them.
using payload = std::map<std::string, blob>;

namespace detail {

struct statement_access;

/// The options that few requests have, apart so that the others stay small.
struct rare_option_values {
    std::optional<std::string> keyspace;
    std::optional<blob> paging_state;
    std::optional<std::chrono::sys_seconds> now;
    std::optional<payload> custom_payload;
    std::optional<cql::token> token;
    std::optional<uuid> host_id;
    std::shared_ptr<const policy_factory<retry_policy>> retry;
    std::any context;
};

/// Shared by copies of a statement, and so never changed once made.
struct rare_options final : ref_counted, rare_option_values {
    explicit rare_options(rare_option_values values) : rare_option_values{std::move(values)} {}
    ~rare_options() override;
};

/// What is not set here comes from the next level out.
struct option_values {
    /// Replaces `rare` by a copy, for the caller to change.
    rare_option_values& edit_rare();
    /// Takes from `outer` what is not set here.
    void inherit(const option_values& outer);

    friend bool operator==(const option_values&, const option_values&) = default;

    std::optional<std::chrono::nanoseconds> timeout;
    std::optional<std::chrono::sys_time<std::chrono::microseconds>> timestamp;
    ref<const rare_options> rare;
    std::optional<std::int32_t> page_size;
    std::optional<cql::consistency> consistency;
    std::optional<cql::consistency> serial_consistency;
    std::optional<bool> idempotent;
    std::optional<bool> traced;
    bool asks_for_page = false;  ///< Never inherited: a default must not make a partial result look whole.
};

/// The options of a `statement`, `batch`, `prepared` or `options`. Each setter returns its object, by value
/// if that was a temporary. A value that makes no sense fails the request with `errc::invalid_argument`.
template <class Self>
class with_options {
public:
    Self& consistency(cql::consistency level) & { return set(options_.consistency, level); }
    Self consistency(cql::consistency level) && { return std::move(consistency(level)); }

    /// For the condition of a conditional write: `serial` or `local_serial`.
    Self& serial_consistency(cql::consistency level) & { return set(options_.serial_consistency, level); }
    Self serial_consistency(cql::consistency level) && { return std::move(serial_consistency(level)); }

    /// For the request or for each page, from `execute`, with waiting and retries included.
    Self& timeout(std::chrono::nanoseconds limit) & { return set(options_.timeout, limit); }
    Self timeout(std::chrono::nanoseconds limit) && { return std::move(timeout(limit)); }

    /// The most rows in one page. Set on a statement, it also lets `result::rows` give a page that is not the
    /// last.
    Self& page_size(std::int32_t rows) & {
        options_.asks_for_page = true;
        return set(options_.page_size, rows);
    }
    Self page_size(std::int32_t rows) && { return std::move(page_size(rows)); }

    /// Continues where a `paging_state()` of the same statement and values left off, or starts at the
    /// beginning if it is empty. Like `page_size`, it asks for a page.
    Self& paging_state(bytes_view state) & {
        options_.asks_for_page = true;
        return set(options_.edit_rare().paging_state, to_blob(state));
    }
    Self paging_state(bytes_view state) && { return std::move(paging_state(state)); }

    /// Says that running it twice does no harm, so that it can be sent again when its fate is unknown.
    /// A SELECT is idempotent unless told otherwise; a conditional or counter write never is.
    Self& idempotent(bool harmless = true) & { return set(options_.idempotent, harmless); }
    Self idempotent(bool harmless = true) && { return std::move(idempotent(harmless)); }

    /// The time of a write, instead of the moment of `execute`.
    Self& timestamp(std::chrono::system_clock::time_point at) & {
        return set(options_.timestamp, std::chrono::floor<std::chrono::microseconds>(at));
    }
    Self timestamp(std::chrono::system_clock::time_point at) && { return std::move(timestamp(at)); }

    /// Has the server record what it does, for `session::fetch_trace`. Either value keeps it out of sampling.
    Self& traced(bool on = true) & { return set(options_.traced, on); }
    Self traced(bool on = true) && { return std::move(traced(on)); }

    /// For names without one, instead of the session's. A `prepared` keeps the one it was prepared in. Needs
    /// v5.
    Self& keyspace(std::string name) & { return set(options_.edit_rare().keyspace, std::move(name)); }
    Self keyspace(std::string name) && { return std::move(keyspace(std::move(name))); }

    /// The time that the server takes for the present when it judges TTLs; for tests. Needs v5.
    Self& now_in_seconds(std::chrono::system_clock::time_point now) & {
        return set(options_.edit_rare().now, std::chrono::floor<std::chrono::seconds>(now));
    }
    Self now_in_seconds(std::chrono::system_clock::time_point now) && {
        return std::move(now_in_seconds(now));
    }

    /// Needs v4.
    Self& custom_payload(payload entries) & {
        return set(options_.edit_rare().custom_payload, std::move(entries));
    }
    Self custom_payload(payload entries) && { return std::move(custom_payload(std::move(entries))); }

    /// Instead of the session's. Each loop makes one instance for this call, and all copies share it.
    Self& retry(policy_factory<retry_policy> policy) & {
        return set(options_.edit_rare().retry,
                   std::make_shared<const policy_factory<retry_policy>>(std::move(policy)));
    }
    Self retry(policy_factory<retry_policy> policy) && { return std::move(retry(std::move(policy))); }

    /// Anything of the application's, such as a parent span, for the request observer.
    Self& context(std::any own) & { return set(options_.edit_rare().context, std::move(own)); }
    Self context(std::any own) && { return std::move(context(std::move(own))); }

    /// Has load balancing take this for the request's token, as for text or a token range.
    Self& route_to(const token& position) & { return set(options_.edit_rare().token, position); }
    Self route_to(const token& position) && { return std::move(route_to(position)); }

    /// Sends it to this node and no other, as for a table that each node has its own of.
    Self& route_to(const node& member) & { return set(options_.edit_rare().host_id, member.host_id); }
    Self route_to(const node& member) && { return std::move(route_to(member)); }

private:
    friend Self;
    friend statement_access;
    with_options() = default;

    Self& set(auto& option, auto value) noexcept {
        option = std::move(value);
        return static_cast<Self&>(*this);
    }

    option_values options_;
};

}  // namespace detail

/// Options by themselves, for `session::with`.
class options : public detail::with_options<options> {
public:
    options() = default;

    [[nodiscard]] const detail::option_values& values() const noexcept { return options_; }

    /// Those that few requests have, such as `keyspace` or `retry`, are equal only in copies of one object.
    friend bool operator==(const options& a, const options& b) noexcept { return a.values() == b.values(); }
};

}  // namespace cql
