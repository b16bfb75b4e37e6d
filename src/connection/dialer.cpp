#include "connection/dialer.hpp"

#include <algorithm>
#include <random>

#include "io/tls/secure_stream.hpp"

namespace cql::detail {
namespace {

/// Source ports are taken from the dynamic range, in which no service has a port of its own.
constexpr unsigned first_source_port = 49'152;
constexpr int max_source_port_tries = 32;

/// Neither SNI nor a certificate has the dot that makes a name absolute.
std::string without_final_dot(std::string name) {
    if (name.ends_with('.')) name.pop_back();
    return name;
}

}  // namespace

tls_settings::tls_settings(const tls_options& options, std::vector<std::string> contact_names)
    : context{options, io::tls::role::client},
      names{std::move(contact_names)},
      has_own_name{!options.server_name.empty()},
      has_own_authority{!options.ca.empty()} {
    if (has_own_name) names.insert(names.begin(), options.server_name);
}

io::tls::identity tls_settings::identity_of(const destination& target, const inet& dialled) const {
    io::tls::identity wanted;
    // Whoever forges an answer from DNS can get a public certificate for the address in it.
    const bool came_from_dns = target.gateway || !target.contact_name.empty();
    if (has_own_authority || !came_from_dns) wanted.addresses.push_back(dialled);
    if (const auto& own = target.advertised;
        own && own->address != dialled && !own->address.is_unspecified() && !own->address.is_loopback())
        wanted.addresses.push_back(own->address);
    const auto add = [&](const std::string& given) {
        if (const std::optional<inet> numeric = inet::parse(given)) {
            if (!std::ranges::contains(wanted.addresses, *numeric)) wanted.addresses.push_back(*numeric);
        } else if (const std::string name = without_final_dot(given);
                   !name.empty() && !std::ranges::contains(wanted.names, name)) {
            wanted.names.push_back(name);
        }
    };
    // In the order in which they suit SNI.
    if (target.gateway) add(target.gateway->server_name);
    if (has_own_name) add(names.front());
    add(target.gateway ? target.gateway->host : target.contact_name);
    for (const std::string& name : names) add(name);
    if (!wanted.names.empty()) wanted.server_name = wanted.names.front();
    return wanted;
}

void dialer::dial() {
    hang_up();
    if (target_.door) return open_door();
    if (!target_.gateway) return open(target_.address);
    if (const std::optional<inet> numeric = inet::parse(target_.gateway->host))
        return open({*numeric, target_.gateway->port});

    resolving_ = std::make_shared<dialer*>(this);
    loop_.resolve(target_.gateway->host,
                  [wanted = std::weak_ptr{resolving_}](expected<std::vector<inet>> found) {
                      if (wanted.expired()) return;
                      dialer& self = **wanted.lock();
                      if (!found) return self.listener_.on_failed(found.error());
                      self.untried_ = *std::move(found);
                      // So that the instances of a proxy share the connections.
                      std::ranges::shuffle(self.untried_, std::mt19937_64{self.loop_.random_seed()});
                      self.dial_next_address();
                  });
}

bool dialer::dial_another_way(std::error_code cause) {
    if (!target_.door) return dial_next_address();
    const bool port_is_taken = cause == std::errc::address_in_use ||
                               cause == std::errc::address_not_available ||
                               cause == std::errc::permission_denied;
    if (!port_is_taken || ++source_ports_tried_ >= max_source_port_tries) return false;
    open_door();
    return true;
}

void dialer::open_door() {
    const auto [port, shard, count] = *target_.door;
    const unsigned lowest = (first_source_port + count - 1) / count * count + shard;
    const unsigned choices = (UINT16_MAX - lowest) / count + 1;
    open({target_.address.address, port},
         static_cast<std::uint16_t>(lowest + loop_.random_seed() % choices * count));
}

bool dialer::dial_next_address() {
    if (untried_.empty()) return false;
    open({untried_.back(), target_.gateway->port});
    untried_.pop_back();
    return true;
}

void dialer::open(const endpoint& address, std::uint16_t source_port) {
    stream_ = tls_ ? std::make_unique<io::tls::secure_stream>(loop_, tls_->context, address, source_port,
                                                              tls_->identity_of(target_, address.address),
                                                              listener_)
                   : loop_.connect(address, source_port, listener_);
}

void dialer::hang_up() noexcept {
    resolving_.reset();
    untried_.clear();
    stream_.reset();
}

}  // namespace cql::detail
