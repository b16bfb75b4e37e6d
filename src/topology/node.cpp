#include <cql/node.hpp>

namespace cql {

address_translator sni_proxy(std::string host, std::uint16_t port) {
    return [host = std::move(host), port](const node& member) {
        return node_address{host, port, to_string(member.host_id)};
    };
}

}  // namespace cql
