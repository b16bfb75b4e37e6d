#include "server/engine/paging_state.hpp"

#include "server/rejection.hpp"

namespace cql::server {
namespace {

key read_key(detail::byte_reader& in, std::span<const column_definition> columns) {
    key parts;
    for (const column_definition& column : columns)
        parts.push_back(validated(column.type, in.read_short_bytes()));
    return parts;
}

}  // namespace

blob paging_state::encode() const {
    detail::byte_buffer out;
    for (const blob& part : partition_key) out.write_short_bytes(part);
    for (const blob& part : clustering_key) out.write_short_bytes(part);
    out.write(rows_so_far);
    return detail::to_blob(out.view());
}

paging_state paging_state::decode(bytes_view bytes, const table& source) {
    try {
        detail::byte_reader in{bytes};
        paging_state state{read_key(in, source.partition_key()), read_key(in, source.clustering_key()),
                           in.read<std::uint64_t>()};
        if (in.remaining() != 0) detail::throw_malformed("bytes are left over");
        return state;
    } catch (const error&) {
        reject(errc::protocol_error, "Invalid value for the paging state");
    }
}

}  // namespace cql::server
