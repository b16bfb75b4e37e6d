#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cql/uuid.hpp>

#include "protocol/notation.hpp"

/// What ScyllaDB adds to the protocol. A node offers an extension in SUPPORTED, and a client takes it up by
/// repeating its key in STARTUP.
namespace cql::protocol {

using string_multimap = std::map<std::string, std::vector<std::string>, std::less<>>;

namespace extension_key {
inline constexpr const char* shard = "SCYLLA_SHARD";
inline constexpr const char* shard_count = "SCYLLA_NR_SHARDS";
inline constexpr const char* algorithm = "SCYLLA_SHARDING_ALGORITHM";
inline constexpr const char* ignored_bits = "SCYLLA_SHARDING_IGNORE_MSB";
inline constexpr const char* shard_port = "SCYLLA_SHARD_AWARE_PORT";
inline constexpr const char* shard_tls_port = "SCYLLA_SHARD_AWARE_PORT_SSL";
inline constexpr const char* conditional_mark = "SCYLLA_LWT_ADD_METADATA_MARK";
inline constexpr const char* rate_limit = "SCYLLA_RATE_LIMIT_ERROR";
inline constexpr const char* tablets = "TABLETS_ROUTING_V1";
inline constexpr const char* metadata_ids = "SCYLLA_USE_METADATA_ID";
}  // namespace extension_key

inline constexpr std::string_view sharding_algorithm = "biased-token-round-robin";
inline constexpr std::string_view conditional_mask_prefix = "LWT_OPTIMIZATION_META_BIT_MASK=";
inline constexpr std::string_view rate_limit_prefix = "ERROR_CODE=";
/// In a result's custom payload.
inline constexpr const char* tablet_payload_key = "tablets-routing-v1";

/// How a node shares the tokens among its cores.
struct shard_layout {
    static constexpr std::uint16_t max_count = 1024;

    /// `position` is a token's `prefix()`.
    [[nodiscard]] std::uint16_t shard_of(std::uint64_t position) const noexcept {
        __extension__ using uint128 = unsigned __int128;
        return static_cast<std::uint16_t>(uint128{position << ignored_bits} * count >> 64);
    }

    friend bool operator==(const shard_layout&, const shard_layout&) = default;

    std::uint16_t count = 1;
    std::uint8_t ignored_bits = 0;
};

/// Those of one connection. By default there are none.
struct extensions {
    /// Takes what is well-formed, and adds the key of anything else to `malformed`.
    [[nodiscard]] static extensions offered(const string_multimap& supported, bool over_tls,
                                            std::vector<std::string_view>& malformed);
    void add_to_startup(string_map& options) const;

    bool is_scylla = false;
    std::optional<shard_layout> shards;
    std::uint16_t shard = 0;       ///< The one that serves this connection.
    std::uint16_t shard_port = 0;  ///< Where the source port chooses the shard; 0 if there is none.
    std::uint32_t conditional_mask = 0;
    std::optional<std::int32_t> rate_limit_code;
    bool tablets = false;
    bool metadata_ids = false;  ///< As v5 has them.
};

/// A range of one table's tokens, and where it is.
struct tablet_route {
    struct replica {
        uuid host_id;
        std::uint16_t shard = 0;

        friend bool operator==(const replica&, const replica&) = default;
    };

    /// Throws `errc::malformed_message`.
    [[nodiscard]] static tablet_route decode(bytes_view payload);
    [[nodiscard]] blob encode() const;

    /// As `token::prefix()` gives them. The range is (`after`, `last`].
    std::uint64_t after = 0;
    std::uint64_t last = 0;
    std::vector<replica> replicas;
};

}  // namespace cql::protocol
