#include "server/engine/read/paging_state.hpp"

#include "server/rejection.hpp"

namespace cql::server {
namespace {

key read_key(detail::byte_reader& in, std::span<const table_column> columns) {
    key parts;
    for (const table_column& column : columns)
        parts.push_back(detail::validated(column.type, in.read_short_bytes()));
    return parts;
}

}  // namespace

blob paging_state::encode() const {
    detail::byte_buffer out;
    out.write(rows_so_far);
    out.write(rows_of_partition);
    for (const blob& part : partition_key) out.write_short_bytes(part);
    for (const blob& part : clustering_key.value_or(key{})) out.write_short_bytes(part);
    return detail::to_blob(out.view());
}

paging_state paging_state::decode(bytes_view bytes, const table& source) {
    try {
        detail::byte_reader in{bytes};
        paging_state state;
        state.rows_so_far = in.read<std::uint64_t>();
        state.rows_of_partition = in.read<std::uint64_t>();
        state.partition_key = read_key(in, source.partition_key());
        if (in.remaining() != 0) state.clustering_key = read_key(in, source.clustering_key());
        if (in.remaining() != 0) detail::throw_malformed("bytes are left over");
        return state;
    } catch (const error&) {
        reject(errc::protocol_error, "Invalid value for the paging state");
    }
}

}  // namespace cql::server
