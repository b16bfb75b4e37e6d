#include "server/engine/where/predicate.hpp"

#include "server/rejection.hpp"

namespace cql::server {
namespace {

bool has_item(const type& collection, const blob& whole, bool among_keys, bytes_view wanted) {
    const auto items = detail::split_items(collection, whole);
    const std::size_t step = collection.parameters().size();
    for (std::size_t i = among_keys ? 0 : step - 1; i < items.size(); i += step) {
        if (same(detail::item_type(collection, i), *items[i], wanted)) return true;
    }
    return false;
}

}  // namespace

choices compile_compared(compilation& unit, const std::string& name, const type& subject, comparison is,
                         const ast::term& term) {
    if (is == comparison::contains_key) {
        if (subject.id() != type_id::map)
            reject_invalid("Cannot use CONTAINS KEY on non-map column {}", name);
        return {unit, is, term, fmt::format("key({})", name), subject.parameters().front()};
    }
    if (is == comparison::contains) {
        if (!is_collection(subject)) reject_invalid("Cannot use CONTAINS on non-collection column {}", name);
        return {unit, is, term, fmt::format("value({})", name), subject.parameters().back()};
    }
    if (is_range(is) && involves_duration(subject)) {
        reject_invalid("Slice restrictions are not supported on {}, because durations have no order", name);
    }
    return {unit, is, term, name, subject};
}

bool satisfies(const type& subject, const blob& actual, comparison is, bytes_view wanted) {
    if (looks_inside(is)) return has_item(subject, actual, is == comparison::contains_key, wanted);
    return satisfies(compare(subject, actual, wanted), is);
}

}  // namespace cql::server
