#include "control/candidate_list.hpp"

namespace cql::detail {

void candidate_list::start_round(const std::vector<destination>& known_nodes) {
    // Each may take the whole connect timeout to fail.
    constexpr std::size_t known_tried_first = 3;
    queue_.clear();
    last_resort_.clear();
    offered_.clear();
    resolved_ = false;
    for (const destination& target : known_nodes)
        queue_.size() < known_tried_first ? offer(target) : last_resort_.push_back(target);
}

void candidate_list::offer(const destination& target) {
    if (offered_.insert(target.address).second) queue_.push_back(target);
}

void candidate_list::next(handler take) {
    if (!queue_.empty()) {
        const destination first = queue_.front();
        queue_.pop_front();
        return take(first);
    }
    if (std::exchange(resolved_, true)) return take(std::nullopt);
    contact_addresses_.clear();
    unresolved_.clear();
    resolve(0, std::move(take));
}

void candidate_list::resolve(std::size_t index, handler take) {
    const auto add = [this](const inet& address, const contact_point& given) {
        const std::string name = inet::parse(given.host) ? "" : given.host;
        offer(contact_addresses_.emplace_back(
            destination{.address = {address, given.port}, .contact_name = name}));
    };
    for (; index < contacts_.size(); ++index) {
        const std::optional<inet> numeric = inet::parse(contacts_[index].host);
        if (!numeric) break;
        add(*numeric, contacts_[index]);
    }
    if (index == contacts_.size()) {
        for (const destination& target : last_resort_) offer(target);
        return next(std::move(take));
    }

    loop_.resolve(contacts_[index].host,
                  [this, add, index, take = std::move(take)](expected<std::vector<inet>> found) {
                      if (found) {
                          for (const inet& address : *found) add(address, contacts_[index]);
                      } else {
                          unresolved_.push_back(found.error());
                      }
                      resolve(index + 1, take);
                  });
}

}  // namespace cql::detail
