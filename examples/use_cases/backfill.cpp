// A backfill that can be stopped at any moment and resumed. It copies `users` into a table keyed by e-mail
// address, and keeps its checkpoint in the cluster.
#include <cql/bulk.hpp>

#include "example.hpp"

namespace {

constexpr int user_count = 3000;
constexpr std::size_t rows_between_saves = 300;

struct user {
    std::int32_t id = 0;
    std::string email;
};
BOOST_DESCRIBE_STRUCT(user, (), (id, email))

std::string email_of(int id) { return "user" + std::to_string(id) + "@example.com"; }

void throw_first(const std::vector<cql::bulk_failure>& failures) {
    if (!failures.empty()) failures.front().error.raise();
}

void draw(const cql::scan_progress& progress) {
    constexpr std::size_t width = 40;
    const auto filled = static_cast<std::size_t>(progress.fraction * width);
    std::cout << "\r[" << std::string(filled, '#') << std::string(width - filled, '.') << "] "
              << progress.rows << " rows" << std::flush;
}

/// Goes on from the saved checkpoint, and returns how many rows it read. It stops short after `most`.
std::size_t copy_users(const cql::session& db, const std::string& keyspace, std::size_t most = SIZE_MAX) {
    const std::optional<std::string> saved =
        db.execute("SELECT checkpoint FROM jobs WHERE name = 'by_email'").get().maybe_one<std::string>();
    cql::scanner<user> scan =
        cql::scanner<user>::open(db, keyspace, "users",
                                 {.resume_from = cql::scan_checkpoint{saved.value_or("")}})
            .get();
    const cql::prepared insert =
        db.prepare("INSERT INTO users_by_email (email, id) VALUES (?, ?)").get().idempotent();
    cql::bulk_writer writer{db};

    // A page is done once its rows are stored, not once they are handed to the writer.
    std::vector<cql::scan_page<user>> unsaved;
    const auto save = [&] {
        throw_first(writer.flush().get());
        for (const cql::scan_page<user>& page : std::exchange(unsaved, {})) page.done();
        db.execute("UPDATE jobs SET checkpoint = ? WHERE name = 'by_email'", scan.checkpoint().text()).get();
        draw(scan.progress());
    };

    std::size_t read = 0;
    std::size_t next_save = rows_between_saves;
    while (const std::optional<cql::scan_page<user>> page = scan.next_page().get()) {
        for (const user& each : *page) {
            if (read++ == most) return most;
            writer.add(insert.bind(cql::fields_of(each)), each.id).get();
        }
        unsaved.push_back(*page);
        if (read < next_save) continue;
        save();
        next_save = read + rows_between_saves;
    }
    save();
    return read;
}

void backfill(const cql::session& db) {
    db.execute("CREATE TABLE users (id int PRIMARY KEY, email text)").get();
    db.execute("CREATE TABLE users_by_email (email text PRIMARY KEY, id int)").get();
    db.execute("CREATE TABLE jobs (name text PRIMARY KEY, checkpoint text)").get();
    const cql::prepared add_user = db.prepare("INSERT INTO users (id, email) VALUES (?, ?)").get();
    cql::bulk_writer seed{db};
    for (int id = 0; id < user_count; ++id) seed.add(add_user.bind(id, email_of(id)), id).get();
    throw_first(seed.flush().get());

    const std::string keyspace = add_user.parameters().front().keyspace;
    copy_users(db, keyspace, user_count / 2);
    std::cout << " stopped\n";
    const std::size_t second_run = copy_users(db, keyspace);
    std::cout << " finished\n";
    example::check(second_run < user_count * 3 / 4, "the second run did not start over");
    const std::size_t third_run = copy_users(db, keyspace);
    std::cout << " already finished\n";
    example::check(third_run == 0, "a third finds nothing to do");

    int copied = 0;
    for (const user& each : db.query<user>("SELECT id, email FROM users_by_email"))
        copied += each.email == email_of(each.id) ? 1 : 0;
    example::check(copied == user_count, "every user can be found by address");
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, backfill); }
