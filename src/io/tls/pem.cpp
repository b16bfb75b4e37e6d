#include <cql/error.hpp>
#include <cql/tls.hpp>

namespace cql {

pem pem::file(std::string path) {
    if (path.empty()) throw error{errc::bad_config, "the path of a PEM file is empty"};
    return {.path = std::move(path)};
}

pem pem::text(std::string content) {
    if (content.empty()) throw error{errc::bad_config, "a PEM text is empty"};
    return {.content = std::move(content)};
}

}  // namespace cql
