#include "server/front/prepared_cache.hpp"

#include <cstring>

#include <openssl/evp.h>

#include "server/engine/engine.hpp"
#include "server/rejection.hpp"

namespace cql::server {
namespace {

digest md5(bytes_view bytes) {
    digest sum{};
    auto* const into = reinterpret_cast<unsigned char*>(sum.data());
    if (EVP_Digest(bytes.data(), bytes.size(), into, nullptr, EVP_md5(), nullptr) != 1) {
        reject(errc::server_error, "cannot make a statement's id, because OpenSSL refuses MD5");
    }
    return sum;
}

}  // namespace

prepared_statement& prepared_cache::prepare(database& db, std::string_view text,
                                            std::string_view default_keyspace) {
    prepared_statement added{.text = std::string{text}, .compiled = compile(db, text, default_keyspace)};
    const signature& described = added.compiled.signature;
    added.id = md5(
        detail::as_bytes(std::string{described.uses_default_keyspace ? default_keyspace : ""} + added.text));
    byte_buffer columns;
    write_columns(columns, described.results, protocol_version::v5);
    added.result_metadata_id = md5(columns.view());
    const digest id = added.id;
    return statements_.try_emplace(id, std::move(added)).first->second;
}

const prepared_statement* prepared_cache::find(bytes_view id) const noexcept {
    digest wanted;
    if (id.size() != wanted.size()) return nullptr;
    std::memcpy(wanted.data(), id.data(), wanted.size());
    const auto found = statements_.find(wanted);
    return found == statements_.end() ? nullptr : &found->second;
}

void prepared_cache::evict_stale() {
    std::erase_if(statements_, [](const auto& entry) { return entry.second.compiled.signature.is_stale(); });
}

}  // namespace cql::server
