#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <cql/detail/binding.hpp>

namespace cql {

/// Values by position, for a statement whose markers are counted only at run time. Give it as the first value
/// to `bind`, `execute` or `query`; any values behind it fill its gaps, in order. It owns copies of its
/// values, which are checked against their markers when it is bound.
class value_list {
public:
    template <class T>
    void add(const T& value) {
        static_assert(encodable<detail::bound_as<T>>,
                      "cqlpp: this type cannot be bound to a marker; give it a cql::codec");
        if constexpr (encodable<detail::bound_as<T>>) {
            using copy = detail::owned_copy<T>;
            items_.push_back({std::make_shared<const copy>(detail::to_owned<detail::bound_as<T>>(value)),
                              &encode_as<copy>});
            footprint_ += sizeof(std::int32_t) + detail::footprint<detail::bound_as<T>>(value);
        }
    }
    void add_gap();
    void append(const value_list& more);

    /// With the gaps.
    [[nodiscard]] std::size_t size() const noexcept { return items_.size(); }
    [[nodiscard]] std::size_t gaps() const noexcept { return gaps_; }

private:
    friend codec<value_list>;
    template <class... Values>
    friend void detail::encode_values(const detail::bind_target&, detail::byte_buffer&, const value_list&,
                                      const Values&...);

    struct item {
        std::shared_ptr<const void> value;  ///< Null for a gap.
        void (*encode)(const detail::bind_target&, std::size_t index, const void* value, byte_writer&);
    };

    template <class T>
    static void encode_as(const detail::bind_target& target, std::size_t index, const void* value,
                          byte_writer& out) {
        detail::encode_parameter(target, index, *static_cast<const T*>(value), out);
    }

    /// Encodes the values from `index` on, and returns the place of the gap or end that stops it.
    std::size_t encode_run(const detail::bind_target& target, std::size_t index, byte_writer& out) const;
    [[noreturn]] void throw_miscounted(const detail::bind_target& target, std::size_t fillers) const;

    std::vector<item> items_;
    std::size_t gaps_ = 0;
    std::size_t footprint_ = 0;
};

/// It is no value itself, but counts towards the request budget.
template <>
struct codec<value_list> {
    static std::size_t footprint(const value_list& list) noexcept { return list.footprint_; }
};

template <class... Values>
void detail::encode_values(const bind_target& target, byte_buffer& out, const value_list& list,
                           const Values&... rest) {
    if (list.gaps_ != sizeof...(Values) || list.size() != target.parameters.size()) [[unlikely]]
        list.throw_miscounted(target, sizeof...(Values));
    out.make_room((list.footprint_ + ... + (sizeof(std::int32_t) + footprint(rest))));
    const bool has_values = list.footprint_ != 0;
    std::size_t index = has_values ? list.encode_run(target, 0, out) : 0;
    ((encode_parameter<bound_as<Values>>(target, index++, rest, out),
      index = has_values ? list.encode_run(target, index, out) : index),
     ...);
    static_cast<void>(index);
}

}  // namespace cql
