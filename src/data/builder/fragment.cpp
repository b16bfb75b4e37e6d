#include <algorithm>

#include <cql/builder/fragment.hpp>

namespace cql::detail {

value_kinds value_kinds::of(const type& known) noexcept {
    return {.list = known.id() == type_id::list, .number = codec<int>::accepts(known)};
}

value_kinds value_kinds::of(bool (*accepts)(const type&)) {
    using enum type_id;
    constexpr std::array scalars{ascii,  bigint, blob,      boolean,  counter, decimal, double_,
                                 float_, int_,   timestamp, uuid,     text,    varint,  timeuuid,
                                 inet,   date,   time,      smallint, tinyint, duration};
    // There are too many types of list to ask about each, so what suits no scalar may be one.
    return {.list = std::ranges::none_of(scalars, accepts) || accepts(type::list(blob)),
            .number = accepts(int_) || accepts(counter)};
}

fragment fragment::open(value_kinds may_be) {
    fragment made{"?", may_be};
    made.values_.add_gap();
    return made;
}

fragment& fragment::operator<<(std::string_view cql) {
    text_ += cql;
    return *this;
}

fragment& fragment::operator<<(const fragment& more) {
    text_ += more.text_;
    values_.append(more.values_);
    risks_.append_range(more.risks_);
    may_repeat_ = may_repeat_ && more.may_repeat_;
    return *this;
}

void fragment::join(std::string_view separator, const fragment& item) {
    *this << (empty() ? "" : separator) << item;
}

void fragment::add_clause(std::string_view keyword, const fragment& body) {
    if (!body.empty()) *this << keyword << body;
}

fragment fragment::unsafe_for(value_kinds kinds) const {
    fragment marked = *this;
    for (risk& each : marked.risks_) each.unsafe = kinds;
    return marked;
}

bool fragment::can_repeat(std::span<const column> markers) const noexcept {
    for (std::size_t i = 0; i < risks_.size(); ++i) {
        const value_kinds actual = i < markers.size() ? value_kinds::of(markers[i].type) : any_kind;
        if ((risks_[i].may_be & actual & risks_[i].unsafe).any()) return false;
    }
    return may_repeat_;
}

}  // namespace cql::detail
