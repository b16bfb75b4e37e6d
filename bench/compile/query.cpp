// What ./dev bench --compile times: the whole driver's header, and one typed query.
#include <cql/cql.hpp>

struct user {
    cql::uuid id;
    std::string name;
    std::optional<std::int32_t> age;
};
BOOST_DESCRIBE_STRUCT(user, (), (id, name, age))

std::size_t letters_in_names(const cql::session& db, std::int32_t age) {
    std::size_t letters = 0;
    for (const user& u : db.query<user>("SELECT id, name, age FROM users WHERE age = ?", age))
        letters += u.name.size();
    return letters;
}
