#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include <cql/consistency.hpp>

namespace cql::detail {

/// What is not set here comes from the `config`.
struct option_values {
    std::optional<std::chrono::nanoseconds> timeout;
    std::optional<std::chrono::sys_time<std::chrono::microseconds>> timestamp;
    std::optional<std::int32_t> page_size;
    std::optional<cql::consistency> consistency;
    std::optional<cql::consistency> serial_consistency;
    std::optional<bool> idempotent;
    bool traced = false;
};

/// The options of a `statement` or `prepared`. Each setter returns its object, by value if that was a
/// temporary. A value that makes no sense fails the request with `errc::invalid_argument`.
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

    /// The most rows in one page. Setting it also lets `result::rows` give a page that is not the last.
    Self& page_size(std::int32_t rows) & { return set(options_.page_size, rows); }
    Self page_size(std::int32_t rows) && { return std::move(page_size(rows)); }

    /// Says that running it twice does no harm, so that it can be sent again when its fate is unknown.
    /// A SELECT is idempotent unless told otherwise; a conditional or counter write never is.
    Self& idempotent(bool harmless = true) & { return set(options_.idempotent, harmless); }
    Self idempotent(bool harmless = true) && { return std::move(idempotent(harmless)); }

    /// The time of a write, instead of the moment of `execute`.
    Self& timestamp(std::chrono::system_clock::time_point at) & {
        return set(options_.timestamp, std::chrono::floor<std::chrono::microseconds>(at));
    }
    Self timestamp(std::chrono::system_clock::time_point at) && { return std::move(timestamp(at)); }

    /// Has the server record what it does, for `session::fetch_trace`.
    Self& traced(bool on = true) & { return set(options_.traced, on); }
    Self traced(bool on = true) && { return std::move(traced(on)); }

private:
    friend Self;
    with_options() = default;

    Self& set(auto& option, auto value) noexcept {
        option = value;
        return static_cast<Self&>(*this);
    }

    option_values options_;
};

}  // namespace cql::detail
