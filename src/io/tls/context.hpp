#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <cql/inet.hpp>
#include <cql/tls.hpp>

#include "base/log.hpp"

namespace cql::io::tls {

/// Who a client expects at the other end. The certificate must have one of the names or addresses.
struct identity {
    std::string server_name;  ///< For SNI; may be empty.
    std::vector<std::string> names;
    std::vector<inet> addresses;
};

enum class role : std::uint8_t { client, server };

/// OpenSSL's settings for one side, kept in step with the files that they come from. Thread-safe.
///
/// A server demands a client certificate if the options have a `ca`. The application data of a client's `SSL`
/// must be its `identity`.
class context {
public:
    /// Throws `errc::bad_config`.
    context(tls_options options, role side);

    /// If the files have changed and are of no use, as in the middle of a rotation, it warns and gives the
    /// last.
    [[nodiscard]] std::shared_ptr<ssl_ctx_st> current(const detail::logger& log);

private:
    using file_stamps = std::vector<std::pair<std::filesystem::file_time_type, std::uintmax_t>>;

    [[nodiscard]] file_stamps look_at_files() const;
    [[nodiscard]] std::shared_ptr<ssl_ctx_st> load() const;

    const tls_options options_;
    const role side_;
    std::mutex mutex_;
    file_stamps loaded_from_;
    std::shared_ptr<ssl_ctx_st> loaded_;
};

/// OpenSSL's reason for its latest error on this thread. It clears them all.
[[nodiscard]] std::string take_openssl_error();

}  // namespace cql::io::tls
