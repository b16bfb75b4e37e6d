#include <algorithm>

#include <fmt/format.h>

#include <cql/user_types.hpp>

#include "base/text.hpp"

namespace cql::detail {

bool match_fields(std::span<const std::string_view> members, const type& udt,
                  std::size_t* field_of_member) noexcept {
    for (std::size_t i = 0; i < members.size(); ++i) {
        const std::optional<std::size_t> field = find_name(udt.field_names(), members[i], std::identity{});
        if (!field || std::find(field_of_member, field_of_member + i, *field) != field_of_member + i)
            return false;
        field_of_member[i] = *field;
    }
    return true;
}

void throw_lacking_member(const type& udt, std::size_t field) {
    throw error{errc::bad_value, fmt::format("the struct has no member for the field \"{}\" of {}, which "
                                             "would be erased; only a type's last fields may be left out",
                                             udt.field_names()[field], to_string(udt))};
}

}  // namespace cql::detail
