#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <cql/codec.hpp>

namespace cql {

/// Any CQL value, or null, together with its type: for programs that learn the schema at run time. It can be
/// bound to a marker of its type, and read from any column.
class value {
public:
    /// A null `blob`.
    value() = default;

    /// `from` as it would be bound to a marker of that type, with the same errors.
    template <class T>
    value(cql::type as, const T& from) : type_{std::move(as)} {
        encode<detail::bound_as<T>>(from);
    }

    [[nodiscard]] static value null(cql::type as) { return {std::move(as), std::nullopt}; }
    /// Throws `errc::bad_value` where the server would refuse the bytes. Sorts sets and maps as it would.
    [[nodiscard]] static value from_bytes(cql::type as, bytes_view bytes);
    /// Reads a CQL literal such as `{'a': [1, 2]}` or `null`, as the server would. Of functions it knows
    /// only `blobAsInt(0x…)` and its kin. Throws `errc::invalid_argument`, with the position of the mistake.
    [[nodiscard]] static value parse(cql::type as, std::string_view literal);

    [[nodiscard]] const cql::type& type() const noexcept { return type_; }
    [[nodiscard]] bool is_null() const noexcept { return !bytes_; }
    /// As on the wire, without a length. Null has none.
    [[nodiscard]] bytes_view bytes() const noexcept { return bytes_ ? bytes_view{*bytes_} : bytes_view{}; }

    /// CQL that gives this value again. One that has no literal, such as an empty `int`, is written as
    /// `blobAsInt(0x)`. A user type that lacks its last fields comes back with nulls in them.
    [[nodiscard]] std::string to_literal() const;

    /// As it would be read from a column of its type, with the same errors. Views point into this value.
    template <class T>
    [[nodiscard]] T as() const& {
        static_assert(decodable<T>, "cqlpp: this type cannot be read from a value; give it a cql::codec");
        if constexpr (decodable<T>) {
            try {
                if (!codec<T>::accepts(type_)) detail::throw_mismatch(type_);
                return bytes_ ? codec<T>::decode(*bytes_, type_) : detail::null_as<T>(type_);
            } catch (const error& reason) {
                throw_converting(reason, codec<T>::name(), true);
            }
        } else {
            detail::refused();
        }
    }
    template <class T>
    [[nodiscard]] T as() const&& {
        static_assert(!detail::borrowing<T>,
                      "cqlpp: this type has views into the value, which is a temporary");
        return as<T>();
    }

    /// The same type and bytes.
    friend bool operator==(const value&, const value&) = default;

private:
    friend codec<value>;

    template <class T>
    void encode(const T& from) {
        static_assert(encodable<T>, "cqlpp: this type cannot be made a value; give it a cql::codec");
        if constexpr (encodable<T>) {
            try {
                if (!codec<T>::accepts(type_)) detail::throw_mismatch(type_);
                if (detail::binds_unset(from)) detail::throw_bad_value("only a marker can be unset");
                if (detail::binds_null(from)) return;
                byte_writer out;
                codec<T>::encode(from, type_, out);
                bytes_ = detail::to_blob(out.view());
            } catch (const error& reason) {
                throw_converting(reason, codec<T>::name(), false);
            }
        }
    }

    [[noreturn]] void throw_converting(const error& reason, const std::string& other, bool is_reading) const;

    cql::type type_ = type_id::blob;
    std::optional<blob> bytes_;
};

/// The same as `to_literal`.
[[nodiscard]] inline std::string to_string(const value& any) { return any.to_literal(); }
std::ostream& operator<<(std::ostream& out, const value& any);

template <>
struct codec<value> {
    static std::string name() { return "cql::value"; }
    static bool accepts(const type&) noexcept { return true; }
    static std::size_t footprint(const value& any) noexcept { return any.bytes().size(); }
    static bool is_null(const value& any) noexcept { return any.is_null(); }
    static value null(const type& as) { return value::null(as); }
    static void encode(const value& any, const type& as, byte_writer& out);
    static value decode(bytes_view bytes, const type& as);
};

}  // namespace cql
