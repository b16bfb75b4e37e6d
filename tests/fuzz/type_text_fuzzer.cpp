// The input is the text of a type, and also a Java class name.
#include <cql/error.hpp>

#include "fuzz.hpp"
#include "types/class_name.hpp"

namespace {

cql::type user_type(std::string_view keyspace, std::string_view name) {
    return cql::type::udt(std::string{keyspace}, std::string{name}, {"x"}, {cql::type_id::int_});
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view text{reinterpret_cast<const char*>(data), size};
    const cql::type of_class = cql::detail::type_of_class(text);
    fuzz::require(cql::detail::type_of_class(cql::detail::class_name_of(of_class)) == of_class);

    std::string spelled;
    try {
        spelled = to_string(cql::type::parse(text, user_type));
    } catch (const cql::error& refusal) {
        fuzz::require(refusal.code() == cql::errc::invalid_argument);
        return 0;
    }
    // A class name in quotes can hold what CQL text cannot, such as half of another.
    if (text.find_first_of("'$") == std::string_view::npos)
        fuzz::require(to_string(cql::type::parse(spelled, user_type)) == spelled);
    return 0;
}
