#include "server/storage/values.hpp"

namespace cql::server {
namespace {

blob join_texts(const type& of, std::span<const std::string> texts) {
    std::vector<std::optional<bytes_view>> items;
    for (const std::string& text : texts) items.emplace_back(detail::as_bytes(text));
    return detail::join_items(of, items);
}

}  // namespace

blob encode_text_map(const std::map<std::string, std::string>& entries) {
    std::vector<std::string> items;
    for (const auto& [name, text] : entries) items.insert(items.end(), {name, text});
    return join_texts(type::map(type_id::text, type_id::text), items);
}

blob encode_text_list(std::span<const std::string> items) {
    return join_texts(type::list(type_id::text), items);
}

blob encode_text_set(std::span<const std::string> items) {
    return join_texts(type::set(type_id::text), items);
}

std::vector<value> items_of(const type& of, const value& whole) {
    std::vector<value> items;
    if (!whole) return items;
    for (const std::optional<bytes_view>& item : detail::split_items(of, *whole)) {
        items.push_back(item ? value{detail::to_blob(*item)} : std::nullopt);
    }
    return items;
}

}  // namespace cql::server
