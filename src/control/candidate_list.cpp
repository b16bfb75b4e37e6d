#include "control/candidate_list.hpp"

namespace cql::detail {

void candidate_list::start_round(const std::vector<endpoint>& known_nodes) {
    // Each may take the whole connect timeout to fail.
    constexpr std::size_t known_tried_first = 3;
    queue_.clear();
    last_resort_.clear();
    offered_.clear();
    resolved_ = false;
    for (const endpoint& address : known_nodes)
        queue_.size() < known_tried_first ? offer(address) : last_resort_.push_back(address);
}

void candidate_list::offer(const endpoint& address) {
    if (offered_.insert(address).second) queue_.push_back(address);
}

void candidate_list::next(handler take) {
    if (!queue_.empty()) {
        const endpoint first = queue_.front();
        queue_.pop_front();
        return take(first);
    }
    if (std::exchange(resolved_, true)) return take(std::nullopt);
    contact_addresses_.clear();
    unresolved_.clear();
    resolve(0, std::move(take));
}

void candidate_list::resolve(std::size_t index, handler take) {
    const auto add = [this](const inet& address, std::uint16_t port) {
        offer(contact_addresses_.emplace_back(endpoint{address, port}));
    };
    for (; index < contacts_.size(); ++index) {
        const std::optional<inet> numeric = inet::parse(contacts_[index].host);
        if (!numeric) break;
        add(*numeric, contacts_[index].port);
    }
    if (index == contacts_.size()) {
        for (const endpoint& address : last_resort_) offer(address);
        return next(std::move(take));
    }

    loop_.resolve(contacts_[index].host,
                  [this, add, index, take = std::move(take)](expected<std::vector<inet>> found) {
                      if (found) {
                          for (const inet& address : *found) add(address, contacts_[index].port);
                      } else {
                          unresolved_.push_back(found.error());
                      }
                      resolve(index + 1, take);
                  });
}

}  // namespace cql::detail
