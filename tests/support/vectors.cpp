#include "support/vectors.hpp"

#include <fstream>
#include <stdexcept>

#include <boost/json/src.hpp>

namespace test {

std::vector<boost::json::value> read_vectors(const std::string& name) {
    std::ifstream file{CQLPP_VECTORS "/" + name};
    if (!file) throw std::runtime_error{"cannot open the vectors " + name};
    std::vector<boost::json::value> lines;
    for (std::string line; std::getline(file, line);) lines.push_back(boost::json::parse(line));
    return lines;
}

cql::blob from_hex(std::string_view digits) {
    cql::blob bytes;
    for (; !digits.empty(); digits.remove_prefix(2)) {
        bytes.push_back(static_cast<std::byte>(std::stoi(std::string{digits.substr(0, 2)}, nullptr, 16)));
    }
    return bytes;
}

}  // namespace test
