#include <cql/options.hpp>

namespace cql::detail {
namespace {

void fill(auto& option, const auto& outer) {
    if (!option) option = outer;
}

}  // namespace

rare_options::rare_options(rare_option_values values) : rare_option_values{std::move(values)} {}
rare_options::~rare_options() = default;

rare_option_values& option_values::edit_rare() {
    const auto copy = make_ref<rare_options>(rare ? rare_option_values{*rare} : rare_option_values{});
    rare = copy;
    return *copy;
}

void option_values::inherit(const option_values& outer) {
    fill(timeout, outer.timeout);
    fill(timestamp, outer.timestamp);
    fill(page_size, outer.page_size);
    fill(consistency, outer.consistency);
    fill(serial_consistency, outer.serial_consistency);
    fill(idempotent, outer.idempotent);
    fill(traced, outer.traced);
    if (!rare || !outer.rare) return fill(rare, outer.rare);

    rare_option_values& own = edit_rare();
    fill(own.keyspace, outer.rare->keyspace);
    fill(own.paging_state, outer.rare->paging_state);
    fill(own.now, outer.rare->now);
    fill(own.custom_payload, outer.rare->custom_payload);
    fill(own.token, outer.rare->token);
    fill(own.host_id, outer.rare->host_id);
    fill(own.retry, outer.rare->retry);
    if (!own.context.has_value()) own.context = outer.rare->context;
}

}  // namespace cql::detail
