#pragma once

#include <cstdint>

#include <cql/codec.hpp>

namespace cql {

/// A member for a `counter` column. One that nothing was added to reads as 0.
struct counter {
    std::int64_t value = 0;

    operator std::int64_t() const noexcept { return value; }
};

template <>
struct codec<counter> : detail::accepting<type_id::counter> {
    static constexpr std::size_t usual_size = sizeof(std::int64_t);
    static std::string name() { return "cql::counter"; }
    static counter null(const type&) noexcept { return {}; }
    static void encode(counter count, const type&, byte_writer& out) { out.write(count.value); }
    static counter decode(bytes_view bytes, const type&) {
        return {detail::load_exactly<std::int64_t>(bytes)};
    }
};

}  // namespace cql
