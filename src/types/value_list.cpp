#include <fmt/format.h>

#include <cql/value_list.hpp>

namespace cql {

void value_list::add_gap() {
    items_.emplace_back();
    ++gaps_;
}

void value_list::append(const value_list& more) {
    // By index, since `more` may be this list.
    for (std::size_t i = 0, count = more.size(); i < count; ++i) items_.push_back(more.items_[i]);
    gaps_ += more.gaps_;
    footprint_ += more.footprint_;
}

std::size_t value_list::encode_run(const detail::bind_target& target, std::size_t index,
                                   byte_writer& out) const {
    for (; index < size() && items_[index].value; ++index)
        items_[index].encode(target, index, items_[index].value.get(), out);
    return index;
}

void value_list::throw_miscounted(const detail::bind_target& target, std::size_t fillers) const {
    if (fillers == gaps_) detail::throw_value_count(target, size());
    throw error{errc::wrong_value_count,
                fmt::format("the statement has {} marker(s) left open, but {} value(s) were given to bind",
                            gaps_, fillers)};
}

}  // namespace cql
