#pragma once

#include <string>

#include "server/engine/trace.hpp"
#include "server/front/prepared_cache.hpp"
#include "server/front/request.hpp"
#include "server/front/shared_state.hpp"

namespace cql::server {

/// The part of a node that answers QUERY, PREPARE, EXECUTE and BATCH.
class coordinator {
public:
    /// Whether a read gets its page, or an empty one that stands before it.
    enum class rows : std::uint8_t { all, none };

    coordinator(shared_state& shared, std::size_t node) noexcept : shared_{shared}, node_{node} {}

    [[nodiscard]] std::size_t node() const noexcept { return node_; }
    [[nodiscard]] prepared_cache& statements() noexcept { return statements_; }

    /// Throws the error to send. `keyspace` is the connection's, which USE sets. The reply is valid until
    /// the next call.
    [[nodiscard]] reply serve(const request& incoming, std::string& keyspace, rows wanted);

    /// The id that an UNPREPARED for `batch` names: the first that this node does not know, or else the
    /// first.
    [[nodiscard]] bytes_view first_unknown(const request& batch) const noexcept;

private:
    /// One request on its way through.
    struct exchange {
        const request& incoming;
        std::string& keyspace;
        rows wanted;
        server::trace* trace;

        [[nodiscard]] std::string_view default_keyspace() const noexcept {
            return incoming.keyspace.empty() ? keyspace : incoming.keyspace;
        }
    };

    [[nodiscard]] const prepared_statement& known_statement(bytes_view id) const;
    void count_route(const request& incoming);
    [[nodiscard]] std::optional<reply> serve_canned(const request& incoming) const;
    [[nodiscard]] execution circumstances(const exchange& current);
    void query(const exchange& current);
    void prepare(const exchange& current);
    void execute(const exchange& current);
    void batch(const exchange& current);
    void run_and_write(const exchange& current, const compiled_statement& statement,
                       const digest* new_metadata_id);

    shared_state& shared_;
    std::size_t node_;
    prepared_cache statements_;
    byte_buffer body_;
    std::vector<std::string> warnings_;
    std::map<std::string, blob> payload_;
};

}  // namespace cql::server
