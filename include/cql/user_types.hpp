#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include <cql/detail/described.hpp>
#include <cql/tuples.hpp>

/// The codec of user-defined types, for described structs. Members are matched to fields by name.
namespace cql {
namespace detail {

/// Finds for each of `members` the field of exactly that name, or else the only one that differs in letter
/// case. False unless each has a field to itself.
bool match_fields(std::span<const std::string_view> members, const type& udt,
                  std::size_t* field_of_member) noexcept;

[[noreturn]] void throw_lacking_member(const type& udt, std::size_t field);

/// The part that works on tuples of references, which `Names::names` names.
template <class Names, class Types, class Indexes = std::make_index_sequence<std::tuple_size_v<Types>>>
struct named_fields;

template <class Names, class... Members, std::size_t... Index>
struct named_fields<Names, std::tuple<Members...>, std::index_sequence<Index...>> {
    using field_types = std::tuple<Members...>;
    static constexpr bool borrows = (borrowing<Members> || ...);
    static constexpr bool is_writable = (encodable<Members> && ...);
    static constexpr bool is_readable = (decodable<Members> && ...);

    static std::string name() {
        std::string names;
        (names.append(Index == 0 ? "" : ", ")
             .append(Names::names[Index])
             .append(": ")
             .append(codec<Members>::name()),
         ...);
        return "a struct of {" + names + '}';
    }
    static bool accepts(const type& as) {
        positions at;
        return as.id() == type_id::udt && locate(as, at) &&
               (codec<Members>::accepts(as.parameters()[at[Index]]) && ...);
    }

protected:
    /// Fields behind the last member's are null. They are written out, as for a literal, since a key is its
    /// bytes.
    static void write(const auto& members, const type& as, byte_writer& out) {
        positions at;
        locate(as, at);
        for (std::size_t field = 0; field < sizeof...(Members); ++field) {
            const bool written =
                ((at[Index] == field &&
                  (write_field(std::get<Index>(members), as.parameters()[field], out), true)) ||
                 ...);
            if (!written) throw_lacking_member(as, field);
        }
        for (std::size_t field = sizeof...(Members); field < as.parameters().size(); ++field)
            out.write(cell::null_size);
    }

    [[gnu::always_inline]] static void read(const auto& members, bytes_view bytes, const type& as) {
        if (!are_in_order(as)) [[unlikely]]
            return read_in_any_order(members, bytes, as);
        byte_reader in{bytes};
        const type* const fields = as.parameters().data();
        (read_field(in, std::get<Index>(members), fields[Index]), ...);
    }

private:
    using positions = std::array<std::size_t, sizeof...(Members)>;

    /// Generic only so that including this header does not instantiate a span, which is slow.
    static bool are_in_order(const std::same_as<type> auto& as) noexcept {
        const auto fields = as.field_names();
        return fields.size() >= sizeof...(Members) && (is_named<Index>(fields[Index]) && ...);
    }
    /// With a constant size, the comparison needs no call.
    template <std::size_t At>
    static bool is_named(const std::string& field) noexcept {
        constexpr std::string_view member = Names::names[At];
        return field.size() == member.size() && std::memcmp(field.data(), member.data(), member.size()) == 0;
    }
    static bool locate(const type& as, positions& at) noexcept {
        at = {Index...};
        return are_in_order(as) || match_fields(Names::names, as, at.data());
    }

    [[gnu::noinline]] static void read_in_any_order(const auto& members, bytes_view bytes, const type& as) {
        positions at;
        locate(as, at);
        std::array<byte_reader, sizeof...(Members)> starts{};
        byte_reader in{bytes};
        for (std::size_t field = 0; in.remaining() != 0; ++field, in.read_cell())
            ((at[Index] == field ? void(starts[Index] = in) : void()), ...);
        (read_field(starts[Index], std::get<Index>(members), as.parameters()[at[Index]]), ...);
    }
};

}  // namespace detail

/// Every member needs a field. A field without a member is skipped when read. When bound, it is null if it
/// comes after all those with members, and otherwise an error.
template <detail::described T>
struct codec<T>
    : detail::named_fields<detail::described_members<T>, typename detail::described_members<T>::types> {
    using fields = typename codec::named_fields;

    static auto tie(const T& value) noexcept { return detail::described_members<T>::tie(value); }

    static void encode(const T& value, const type& as, byte_writer& out)
        requires fields::is_writable
    {
        fields::write(tie(value), as, out);
    }
    static T decode(bytes_view bytes, const type& as)
        requires fields::is_readable
    {
        return detail::assigned<T>(bytes, as);
    }
    static void assign(T& target, bytes_view bytes, const type& as)
        requires fields::is_readable
    {
        fields::read(detail::described_members<T>::tie(target), bytes, as);
    }
};

}  // namespace cql
