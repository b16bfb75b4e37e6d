#pragma once

#include <cstdint>
#include <vector>

#include <cql/statement.hpp>

namespace cql {

/// The values are the protocol's.
enum class batch_type : std::uint8_t {
    logged = 0,    ///< If any of it is applied, all of it will be.
    unlogged = 1,  ///< That holds only within each partition, and costs less.
    counter = 2,   ///< For counter updates, which no other type takes.
};

namespace detail {

struct batch_body : recycled {
    batch_type type = batch_type::logged;
    bool all_idempotent = true;
    bool some_not_idempotent = false;  ///< Said so outright, which nothing overrules.
    std::vector<statement_body, block_allocator<statement_body>> parts;
};

}  // namespace detail

/// Up to 65,535 writes that are sent as one request, routed by the first whose partition is known.
///
/// They share one timestamp, so their order in the batch decides nothing. Only the batch's options apply,
/// except that it is idempotent if each of its statements is marked so, and never if one is marked as not. A
/// statement with a timestamp or keyspace of its own, which would be lost, fails the batch.
class batch : public detail::with_options {
public:
    explicit batch(batch_type type = batch_type::logged) noexcept { body_.type = type; }
    batch(batch_type type, const options& own) : batch{type} { options_ = own.values(); }

    batch& add(statement write) &;
    batch add(statement write) && { return std::move(add(std::move(write))); }

    template <class... Values>
    batch& add(std::string_view text, const Values&... values) & {
        return add(statement{text, values...});
    }
    template <class... Values>
    batch add(std::string_view text, const Values&... values) && {
        return std::move(add(text, values...));
    }

    [[nodiscard]] std::size_t size() const noexcept { return body_.parts.size(); }
    [[nodiscard]] bool empty() const noexcept { return body_.parts.empty(); }

private:
    friend detail::statement_access;

    detail::batch_body body_;
};

}  // namespace cql
