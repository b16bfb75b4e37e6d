#include <algorithm>

#include <fmt/format.h>

#include <cql/codec.hpp>
#include <cql/detail/items.hpp>
#include <cql/detail/vint.hpp>

#include "types/value_rules.hpp"

namespace cql::detail {

void throw_null_item() { throw_bad_value("a collection or vector cannot hold null or unset"); }

std::size_t packed_width(const type& element) noexcept {
    switch (element.id()) {
        case type_id::tinyint:
        case type_id::smallint:
        case type_id::date:
        case type_id::time:
        case type_id::counter: return 0;
        case type_id::vector:  // Past this limit no value can exist, and the product could overflow.
            return std::min<std::uint64_t>(
                std::uint64_t{packed_width(element.parameters()[0])} * element.dimension(), UINT32_MAX);
        default: return element.width();
    }
}

void check_dimension(const type& vector, std::size_t elements) {
    if (elements == vector.dimension()) return;
    throw error{errc::bad_value,
                fmt::format("it has {} element(s), and the vector has {}", elements, vector.dimension())};
}

void write_vector_element(byte_buffer& out, bytes_view element, std::size_t width) {
    if (width == 0) write_unsigned_vint(out, element.size());
    if (width != 0 && element.size() != width) throw_bad_value("an element of this vector cannot be empty");
    out.append(element);
}

void put_in_order(const type& as, byte_buffer& out, std::size_t start) {
    const bytes_view written = out.view().subspan(start);
    byte_reader in{written.subspan(sizeof(std::int32_t))};
    const auto next_key = [&] {
        const bytes_view key = in.read_cell().bytes();
        if (as.id() == type_id::map) in.read_cell();
        return key;
    };
    bool in_order = true;
    for (bytes_view key = in.remaining() != 0 ? next_key() : bytes_view{}; in_order && in.remaining() != 0;) {
        const bytes_view previous = std::exchange(key, next_key());
        in_order = std::is_lt(compare(as.parameters()[0], previous, key));
    }
    if (in_order) return;

    const blob sorted = join_items(as, split_items(as, written));
    if (as.id() == type_id::map && sorted.size() != written.size())
        throw_bad_value("two of its entries have the same key");
    out.truncate(start);
    out.append(sorted);
}

}  // namespace cql::detail
