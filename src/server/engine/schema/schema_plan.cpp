#include "server/engine/schema/schema_plan.hpp"

#include <algorithm>

#include "server/rejection.hpp"
#include "server/system/schema_tables.hpp"

namespace cql::server {
namespace {

class schema_plan final : public plan {
public:
    explicit schema_plan(std::function<answer(database&, const execution&)> change)
        : change_{std::move(change)} {}

    answer run(database& db, const execution& call) const override { return change_(db, call); }

private:
    std::function<answer(database&, const execution&)> change_;
};

}  // namespace

std::unique_ptr<plan> make_schema_plan(std::function<answer(database&, const execution&)> change) {
    return std::make_unique<schema_plan>(std::move(change));
}

keyspace& modifiable_keyspace(database& db, std::string_view name) {
    keyspace& space = db.keyspace_named(name);
    space.require_modifiable();
    return space;
}

schema_change publish(database& db, schema_change change) {
    show_in_schema_tables(db, change);
    db.unannounced.push_back(change);
    return change;
}

schema_change publish(database& db, schema_change::verb what, table& changed) {
    ++changed.revision;
    return publish(db, {what, schema_change::object::table, changed.keyspace(), changed.name()});
}

bool is_name_character(char each) noexcept {
    return each == '_' || (each >= '0' && each <= '9') || (each >= 'a' && each <= 'z') ||
           (each >= 'A' && each <= 'Z');
}

void check_object_name(errc code, std::string_view what, std::string_view name, std::size_t longest) {
    if (name.size() <= longest && std::ranges::all_of(name, is_name_character)) return;
    reject(code, R"({} name must be at most {} letters, digits and underscores (got "{}"))", what, longest,
           name);
}

void reject_existing(std::string keyspace, std::string table) {
    server_details details = rejection(
        errc::already_exists,
        table.empty()
            ? fmt::format(R"(Cannot add existing keyspace "{}")", keyspace)
            : fmt::format(R"(Cannot add already existing table "{}" to keyspace "{}")", table, keyspace));
    details.keyspace = std::move(keyspace);
    details.name = std::move(table);
    throw error{std::move(details)};
}

}  // namespace cql::server
