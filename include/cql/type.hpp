#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cql {

/// The kinds of CQL type. The values are the protocol's. A trailing underscore avoids a C++ keyword.
enum class type_id : std::uint16_t {
    custom = 0x00,
    ascii = 0x01,
    bigint = 0x02,
    blob = 0x03,
    boolean = 0x04,
    counter = 0x05,
    decimal = 0x06,
    double_ = 0x07,
    float_ = 0x08,
    int_ = 0x09,
    timestamp = 0x0B,
    uuid = 0x0C,
    text = 0x0D,
    varint = 0x0E,
    timeuuid = 0x0F,
    inet = 0x10,
    date = 0x11,
    time = 0x12,
    smallint = 0x13,
    tinyint = 0x14,
    duration = 0x15,
    list = 0x20,
    map = 0x21,
    set = 0x22,
    udt = 0x30,
    tuple = 0x31,
    vector = 0xFFFF,  ///< The protocol has no id for it, and describes it as a custom type.
};

/// A CQL type, as a value that is cheap to copy. Being frozen is no part of it: that changes no bytes.
class type {
public:
    /// The deepest nesting that is accepted, from text or from a server.
    static constexpr int max_depth = 64;

    /// Finds a user type, or gives nothing. The keyspace is empty if the text names none.
    using resolver = std::function<std::optional<type>(std::string_view keyspace, std::string_view name)>;

    /// A type with no parameters, such as `type_id::text`. Any other id throws `errc::invalid_argument`.
    type(type_id id);

    /// Reads a type as CQL spells it, such as `map<text, frozen<list<int>>>`.
    /// Throws `errc::invalid_argument`, with the position of the mistake.
    [[nodiscard]] static type parse(std::string_view text, const resolver& find_user_type = {});

    [[nodiscard]] static type list(type element);
    [[nodiscard]] static type set(type element);
    [[nodiscard]] static type map(type key, type value);
    [[nodiscard]] static type tuple(std::vector<type> elements);
    [[nodiscard]] static type udt(std::string keyspace, std::string name,
                                  std::vector<std::string> field_names, std::vector<type> field_types);
    /// Throws `errc::invalid_argument` unless `dimension` is from 1 to 2^31 - 1. A vector of a custom type is
    /// itself custom, because only the server knows how its elements are laid out.
    [[nodiscard]] static type vector(type element, std::size_t dimension);
    /// A type that the driver knows only by `name`.
    [[nodiscard]] static type custom(std::string name);

    [[nodiscard]] type_id id() const noexcept { return id_; }
    /// The size of every value of a type without parameters; 0 if it varies, and for all other types.
    [[nodiscard]] std::size_t width() const noexcept { return width_; }
    /// The element of a list, set or vector, the key and value of a map, or the fields of a tuple or user
    /// type.
    [[nodiscard]] std::span<const type> parameters() const noexcept {
        return {parameters_, parameter_count_};
    }
    /// The number of elements of a vector; otherwise 0.
    [[nodiscard]] std::size_t dimension() const noexcept { return dimension_; }

    /// Of a user type; `name` is also that of a custom type. Otherwise these are empty.
    [[nodiscard]] std::string_view keyspace() const noexcept;
    [[nodiscard]] std::string_view name() const noexcept;
    [[nodiscard]] std::span<const std::string> field_names() const noexcept;

    friend bool operator==(const type& a, const type& b) noexcept;

private:
    struct parts;
    type(type_id id, parts content);

    type_id id_;
    std::uint8_t width_ = 0;
    std::uint32_t dimension_ = 0;
    const type* parameters_ = nullptr;  ///< In `parts_`; repeated here so that codecs reach them inline.
    std::size_t parameter_count_ = 0;
    std::shared_ptr<const parts> parts_;
};

/// As CQL spells it, such as `map<text, int>`.
[[nodiscard]] std::string to_string(const type& described);
std::ostream& operator<<(std::ostream& out, const type& described);

}  // namespace cql
