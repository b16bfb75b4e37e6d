#include "server/front/page_ticket.hpp"

namespace cql::server {
namespace {

constexpr std::uint32_t mark = 0x7061'6765;  // "page"

}  // namespace

blob page_ticket::encode() const {
    detail::byte_buffer out;
    out.write(mark);
    out.write(number);
    if (resume) out.append(*resume);
    return detail::to_blob(out.view());
}

std::optional<page_ticket> page_ticket::decode(std::optional<bytes_view> state) {
    if (!state) return page_ticket{};
    detail::byte_reader in{*state};
    if (in.remaining() < sizeof mark + sizeof number || in.read<std::uint32_t>() != mark) return std::nullopt;
    page_ticket ticket{in.read<std::uint32_t>()};
    if (in.remaining() != 0) ticket.resume = in.rest();
    return ticket;
}

}  // namespace cql::server
