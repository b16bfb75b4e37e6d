#include "types/item_reader.hpp"

#include <cql/codec.hpp>
#include <cql/detail/items.hpp>
#include <cql/detail/vint.hpp>

#include "types/value_rules.hpp"

namespace cql::detail {

item_reader::item_reader(const type& of, bytes_view bytes)
    : of_{of}, in_{bytes}, left_{of.parameters().size()} {
    if (of.id() == type_id::vector) left_ = of.dimension();
    if (is_collection(of)) left_ *= within(of, [&] { return in_.read_count(left_ * sizeof(std::int32_t)); });
}

bool item_reader::has_next() const {
    if (left_ == 0) expect_end(in_);
    return left_ != 0 && (in_.remaining() != 0 || !has_fields(of_));
}

std::optional<bytes_view> item_reader::next() {
    if (!has_next()) return std::nullopt;
    --left_;
    if (of_.id() == type_id::vector) {
        const std::size_t width = packed_width(of_.parameters()[0]);
        return within(of_, [&] { return in_.take(width != 0 ? width : read_unsigned_vint(in_)); });
    }
    const cell item = within(of_, [&] { return in_.read_cell(); });
    // No stored collection has a null, but a selection such as `ttl(tags)` or `[a, b]` can.
    return item.is_null() ? std::nullopt : std::optional{item.bytes()};
}

}  // namespace cql::detail
