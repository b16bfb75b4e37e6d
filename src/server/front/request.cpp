#include "server/front/request.hpp"

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "protocol/notation.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

using detail::byte_reader;
using protocol::opcode;

constexpr std::size_t max_request_size = std::size_t{16} << 20;

request_kind kind_of(opcode code) {
    switch (code) {
        case opcode::options: return request_kind::options;
        case opcode::startup: return request_kind::startup;
        case opcode::register_events: return request_kind::register_events;
        case opcode::query: return request_kind::query;
        case opcode::prepare: return request_kind::prepare;
        case opcode::execute: return request_kind::execute;
        case opcode::batch: return request_kind::batch;
        case opcode::auth_response: return request_kind::auth_response;
        default: reject(errc::protocol_error, "Unexpected message with opcode {}", static_cast<int>(code));
    }
}

std::string_view read_text(byte_reader& in) {
    const std::string_view text = in.read_long_string();
    if (!detail::is_utf8(text)) reject(errc::protocol_error, "Cannot decode string as UTF8");
    return text;
}

consistency read_consistency(byte_reader& in) {
    const auto level = static_cast<consistency>(in.read<std::uint16_t>());
    if (level > consistency::local_one) {
        reject(errc::protocol_error, "Unknown code {} for a consistency level", static_cast<int>(level));
    }
    return level;
}

/// Returns how many there were.
std::size_t read_values(byte_reader& in, bool named, request& into) {
    const std::size_t count = in.read<std::uint16_t>();
    for (std::size_t i = 0; i < count; ++i) {
        if (named) into.value_names.push_back(in.read_string());
        detail::cell& bound = into.values.emplace_back(in.read_cell());
        if (bound.is_null() && into.version < protocol_version::v4) bound = {};  // It has no unset.
        if (bound.size < detail::cell::unset_size) {
            reject(errc::protocol_error, "Invalid ByteBuf length {}", bound.size);
        }
    }
    return count;
}

void read_children(byte_reader& in, request& into) {
    into.batch_type = batch_type{in.read<std::uint8_t>()};
    if (into.batch_type > batch_type::counter) {
        reject(errc::protocol_error, "Invalid BATCH message type {}", static_cast<int>(into.batch_type));
    }
    for (auto count = in.read<std::uint16_t>(); count > 0; --count) {
        batch_child& child = into.children.emplace_back();
        switch (const auto kind = in.read<std::uint8_t>()) {
            case 0: child.text = read_text(in); break;
            case 1: child.statement_id = in.read_short_bytes(); break;
            default: reject(errc::protocol_error, "Invalid query kind in BATCH messages: {}", kind);
        }
        child.value_count = read_values(in, false, into);
    }
}

void read_parameters(byte_reader& in, request& into) {
    query_parameters& read = into.parameters;
    read.consistency = read_consistency(in);
    const std::uint32_t flags =
        into.version >= protocol_version::v5 ? in.read<std::uint32_t>() : in.read<std::uint8_t>();
    read.skip_metadata = (flags & protocol::query_flag::skip_metadata) != 0;
    if (flags & protocol::query_flag::values)
        read_values(in, (flags & protocol::query_flag::named_values) != 0, into);
    if (flags & protocol::query_flag::page_size) {
        const auto size = in.read<std::int32_t>();
        if (size == 0) reject(errc::protocol_error, "The page size cannot be 0");
        read.page_size = static_cast<std::size_t>(std::max(size, 0));
    }
    if (flags & protocol::query_flag::paging_state) {
        if (const detail::cell state = in.read_cell(); !state.is_null()) read.paging_state = state.bytes();
    }
    if (flags & protocol::query_flag::serial_consistency) read.serial_consistency = read_consistency(in);
    if (flags & protocol::query_flag::timestamp) {
        read.timestamp = in.read<std::int64_t>();
        if (read.timestamp == std::numeric_limits<std::int64_t>::min()) {
            reject(errc::protocol_error, "Out of bound timestamp");
        }
    }
    if (into.version < protocol_version::v5) return;
    if (flags & protocol::query_flag::keyspace) into.keyspace = in.read_string();
    if (flags & protocol::query_flag::now_in_seconds) read.now_in_seconds = in.read<std::uint32_t>();
}

}  // namespace

void request::decode(const protocol::frame& message, protocol_version spoken, cql::compression agreed) {
    const std::uint8_t flags = message.header.flags;
    const bool is_v5 = spoken >= protocol_version::v5;
    if (message.body.size() > max_request_size) {
        reject_invalid("Request is too big: length {} exceeds maximum allowed length {}.",
                       message.body.size(), max_request_size);
    }
    if ((flags & protocol::frame_flag::compressed) && !is_v5 && agreed == cql::compression::none) {
        reject(errc::protocol_error, "The frame is compressed, but no compression was agreed");
    }
    byte_reader in{message.body};
    custom_payload.clear();
    if (flags & protocol::frame_flag::custom_payload) {
        if (spoken < protocol_version::v4) {
            reject(errc::protocol_error, "A custom payload needs protocol version 4 or later");
        }
        custom_payload = protocol::read_bytes_map(in);
    }

    kind = kind_of(message.header.opcode);
    version = spoken;
    compression = agreed;
    traced = (flags & protocol::frame_flag::tracing) != 0;
    body = in.rest();
    text = keyspace = {};
    statement_id = result_metadata_id = {};
    parameters = {};
    values.clear();
    value_names.clear();
    children.clear();

    if (kind == request_kind::execute) {
        statement_id = in.read_short_bytes();
        if (has_metadata_ids()) result_metadata_id = in.read_short_bytes();
        read_parameters(in, *this);
    } else if (kind == request_kind::query) {
        text = read_text(in);
        read_parameters(in, *this);
    } else if (kind == request_kind::batch) {
        read_children(in, *this);
        read_parameters(in, *this);
    } else if (kind == request_kind::prepare) {
        text = read_text(in);
        if (is_v5 && (in.read<std::uint32_t>() & protocol::prepare_flag::keyspace))
            keyspace = in.read_string();
    }
}

}  // namespace cql::server
