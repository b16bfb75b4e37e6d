#pragma once

#include <cstring>
#include <string>

#include <boost/uuid/uuid.hpp>

#include <cql/codec.hpp>

/// Lets `boost::uuids::uuid` stand wherever `cql::uuid` does. Include it before any such use.
template <>
struct cql::codec<boost::uuids::uuid> : detail::accepting<type_id::uuid, type_id::timeuuid> {
    static constexpr std::size_t usual_size = codec<uuid>::usual_size;
    static std::string name() { return "boost::uuids::uuid"; }
    static void encode(const boost::uuids::uuid& value, const type& as, byte_writer& out) {
        uuid ours;
        std::memcpy(ours.bytes.data(), value.begin(), ours.bytes.size());
        codec<uuid>::encode(ours, as, out);
    }
    static boost::uuids::uuid decode(bytes_view bytes, const type& as) {
        const uuid ours = codec<uuid>::decode(bytes, as);
        boost::uuids::uuid theirs{};
        std::memcpy(theirs.begin(), ours.bytes.data(), ours.bytes.size());
        return theirs;
    }
};
