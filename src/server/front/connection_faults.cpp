// What a connection does instead of answering, for each kind of fault.
#include "server/front/connection.hpp"

namespace cql::server {

void connection::misbehave(const testing::reply_error& fault, const call& asked) {
    send(asked.stream, conversation_.refuse(fault.details));
}

void connection::misbehave(const testing::hold& /*fault*/, const call& asked) {
    held_.push_back(apply_and_keep(asked));
}

void connection::misbehave(const testing::delay& fault, const call& asked) {
    while (!delayed_.empty() && !delayed_.front().pending()) delayed_.pop_front();
    io::timer& added = delayed_.emplace_back([this, kept = apply_and_keep(asked)] {
        send(kept);
        flush();
    });
    shared_.loop.schedule(added, fault.duration);
}

void connection::misbehave(const testing::drop_reply& /*fault*/, const call& asked) { apply(asked.incoming); }

void connection::misbehave(const testing::close_connection& fault, const call& asked) {
    if (fault.apply) apply(asked.incoming);
    closing_ = true;
}

void connection::misbehave(const testing::go_silent& /*fault*/, const call& /*asked*/) { silent_ = true; }

void connection::misbehave(const testing::stop_reading& /*fault*/, const call& asked) {
    stalled_.emplace(asked);
}

void connection::misbehave(const testing::corrupt_reply& fault, const call& asked) {
    const kept_reply made = apply_and_keep(asked);
    flush();
    corrupt_at_ = fault.offset;
    send(made);
    flush();
}

void connection::misbehave(const testing::reply_rows& fault, const call& asked) {
    page made{.rows = fault.rows.size()};
    if (!fault.paging_state.empty()) made.paging_state = fault.paging_state;
    for (const auto& cells : fault.rows) {
        for (const value& each : cells) write_value(made.cells, each);
    }
    byte_buffer body;
    write_result(body, made, {fault.columns, conversation_.version()});
    send(asked.stream, {.body = body.view()});
}

void connection::misbehave(const testing::empty_page& /*fault*/, const call& asked) {
    send(asked.stream, apply(asked.incoming, coordinator::rows::none));
}

void connection::misbehave(const testing::decorate_reply& fault, const call& asked) {
    reply made = apply(asked.incoming);
    std::vector<std::string> warnings = fault.warnings;
    warnings.append_range(made.warnings);
    made.warnings = warnings;
    made.custom_payload = &fault.custom_payload;
    send(asked.stream, made);
}

void connection::misbehave(const testing::reply_raw& fault, const call& asked) {
    send(asked.stream, {protocol::opcode{fault.opcode}, fault.body});
}

void connection::misbehave(const testing::send_bytes& fault, const call& /*asked*/) {
    flush();
    socket_->write(fault.bytes);
}

}  // namespace cql::server
