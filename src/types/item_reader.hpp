#pragma once

#include <optional>

#include <cql/detail/bytes.hpp>
#include <cql/error.hpp>
#include <cql/type.hpp>

namespace cql::detail {

/// Calls `read` on a value's bytes. A reader calls their running out a malformed message, but here it is the
/// value that is at fault.
auto within(const type& of, std::invocable auto read) {
    try {
        return read();
    } catch (const error& failure) {
        if (failure.code() != errc::malformed_message) throw;
        throw error{errc::bad_value, "there are not enough bytes for a " + to_string(of)};
    }
}

/// Steps through the items of a collection, tuple, user type or vector. Throws `errc::bad_value` where they
/// are not laid out as the type says.
class item_reader {
public:
    item_reader(const type& of, bytes_view bytes);

    /// Whether there are items left. Fields that the bytes leave out do not count.
    [[nodiscard]] bool has_next() const;
    /// Empty for null, and for a field that is left out.
    std::optional<bytes_view> next();

private:
    const type& of_;
    byte_reader in_;
    std::size_t left_ = 0;
};

}  // namespace cql::detail
