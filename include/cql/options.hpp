#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <cql/consistency.hpp>
#include <cql/detail/chrono.hpp>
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
    explicit rare_options(rare_option_values values);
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
class with_options {
public:
    template <class Self>
    Self consistency(this Self&& self, cql::consistency level) {
        self.options_.consistency = level;
        return std::forward<Self>(self);
    }

    /// For the condition of a conditional write: `serial` or `local_serial`.
    template <class Self>
    Self serial_consistency(this Self&& self, cql::consistency level) {
        self.options_.serial_consistency = level;
        return std::forward<Self>(self);
    }

    /// For the request or for each page, from `execute`, with waiting and retries included.
    template <class Self>
    Self timeout(this Self&& self, std::chrono::nanoseconds limit) {
        self.options_.timeout = limit;
        return std::forward<Self>(self);
    }

    /// The most rows in one page. Set on a statement, it also lets `result::rows` give a page that is not the
    /// last.
    template <class Self>
    Self page_size(this Self&& self, std::int32_t rows) {
        self.options_.asks_for_page = true;
        self.options_.page_size = rows;
        return std::forward<Self>(self);
    }

    /// Continues where a `paging_state()` of the same statement and values left off, or starts at the
    /// beginning if it is empty. Like `page_size`, it asks for a page.
    template <class Self>
    Self paging_state(this Self&& self, bytes_view state) {
        self.options_.asks_for_page = true;
        self.options_.edit_rare().paging_state = to_blob(state);
        return std::forward<Self>(self);
    }

    /// Says that running it twice does no harm, so that it can be sent again when its fate is unknown.
    /// A SELECT is idempotent unless told otherwise; a conditional or counter write never is.
    template <class Self>
    Self idempotent(this Self&& self, bool harmless = true) {
        self.options_.idempotent = harmless;
        return std::forward<Self>(self);
    }

    /// The time of a write, instead of the moment of `execute`.
    template <class Self>
    Self timestamp(this Self&& self, std::chrono::system_clock::time_point at) {
        self.options_.timestamp = std::chrono::floor<std::chrono::microseconds>(at);
        return std::forward<Self>(self);
    }

    /// Has the server record what it does, for `session::fetch_trace`. Either value keeps it out of sampling.
    template <class Self>
    Self traced(this Self&& self, bool on = true) {
        self.options_.traced = on;
        return std::forward<Self>(self);
    }

    /// For names without one, instead of the session's. A `prepared` keeps the one it was prepared in. Needs
    /// v5.
    template <class Self>
    Self keyspace(this Self&& self, std::string name) {
        self.options_.edit_rare().keyspace = std::move(name);
        return std::forward<Self>(self);
    }

    /// The time that the server takes for the present when it judges TTLs; for tests. Needs v5.
    template <class Self>
    Self now_in_seconds(this Self&& self, std::chrono::system_clock::time_point now) {
        self.options_.edit_rare().now = std::chrono::floor<std::chrono::seconds>(now);
        return std::forward<Self>(self);
    }

    /// Needs v4.
    template <class Self>
    Self custom_payload(this Self&& self, payload entries) {
        self.options_.edit_rare().custom_payload = std::move(entries);
        return std::forward<Self>(self);
    }

    /// Instead of the session's. Each loop makes one instance for this call, and all copies share it.
    template <class Self>
    Self retry(this Self&& self, policy_factory<retry_policy> policy) {
        self.options_.edit_rare().retry =
            std::make_shared<const policy_factory<retry_policy>>(std::move(policy));
        return std::forward<Self>(self);
    }

    /// Anything of the application's, such as a parent span, for the request observer.
    template <class Self>
    Self context(this Self&& self, std::any own) {
        self.options_.edit_rare().context = std::move(own);
        return std::forward<Self>(self);
    }

    /// Has load balancing take this for the request's token, as for text or a token range.
    template <class Self>
    Self route_to(this Self&& self, const token& position) {
        self.options_.edit_rare().token = position;
        return std::forward<Self>(self);
    }

    /// Sends it to this node and no other, as for a table that each node has its own of.
    template <class Self>
    Self route_to(this Self&& self, const node& member) {
        self.options_.edit_rare().host_id = member.host_id;
        return std::forward<Self>(self);
    }

protected:
    friend statement_access;
    with_options() = default;

    option_values options_;
};

}  // namespace detail

/// Options by themselves, for `session::with`.
class options : public detail::with_options {
public:
    options() = default;

    [[nodiscard]] const detail::option_values& values() const noexcept { return options_; }

    /// Those that few requests have, such as `keyspace` or `retry`, are equal only in copies of one object.
    friend bool operator==(const options& a, const options& b) noexcept { return a.values() == b.values(); }
};

}  // namespace cql
