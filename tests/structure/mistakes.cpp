// Mistakes that must not compile. mistakes.cmake defines each name in turn, and expects exactly one error,
// which has the words of the comment below that name. With none defined, the file compiles.

#include <cql/cql.hpp>
#include <cql/mapper.hpp>

struct plain {
    int x = 0;
};

struct post {
    std::string author;
    int id = 0;
    std::string title;
    int likes = 0;
    int omitted = 0;
};
BOOST_DESCRIBE_STRUCT(post, (), (author, id, title, likes))

struct holds_plain {
    int id = 0;
    plain inner;
};
BOOST_DESCRIBE_STRUCT(holds_plain, (), (id, inner))

struct holds_view {
    int id = 0;
    std::string_view title;
};
BOOST_DESCRIBE_STRUCT(holds_view, (), (id, title))

struct needs_argument {
    explicit needs_argument(int given) : id{given} {}
    int id;
};
BOOST_DESCRIBE_STRUCT(needs_argument, (), (id))

using post_model = cql::model<post, cql::partition_key<&post::author>, cql::clustering_key<&post::id>>;
using cql::field;

void rows(const cql::session& db, const cql::result& found, const cql::row& row, const cql::value& value) {
#if defined(ROW_NOT_DESCRIBED)
    // a row type is one value
    found.one<plain>();
#elif defined(STREAM_NOT_DESCRIBED)
    // a row type is one value
    for (const plain& each : db.query<plain>("")) {
    }
#elif defined(ROW_OF_C_STRING)
    // a row type is one value
    db.execute("").get().one<const char*>();
#elif defined(MEMBER_WITHOUT_CODEC)
    // this type cannot be read from a column
    db.query<holds_plain>("").collect();
#elif defined(TUPLE_PART_WITHOUT_CODEC)
    // this type cannot be read from a column
    found.rows<std::tuple<int, std::vector<plain>>>().begin();
#elif defined(COLUMN_WITHOUT_CODEC)
    // this type cannot be read from a column
    row.get<plain>("x");
#elif defined(ROW_WITHOUT_DEFAULT_CONSTRUCTOR)
    // a row type needs a default constructor
    found.one<needs_argument>();
    db.query<needs_argument>("").collect();
#elif defined(CLASS_NOT_DESCRIBED)
    // a row type is one value
    found.maybe_one<std::runtime_error>();
#elif defined(VALUE_AS_TYPE_WITHOUT_CODEC)
    // this type cannot be read from a value
    value.as<plain>();
#elif defined(VIEW_INTO_TEMPORARY_RESULT)
    // this row type has views into the result
    db.execute("").get().one<std::string_view>();
#elif defined(VIEW_INTO_TEMPORARY_ROW)
    // this type has views into the row
    db.execute("").get().one<cql::row>().get<std::string_view>("title");
#elif defined(VIEWS_COLLECTED)
    // collect() keeps rows after their page is gone
    db.query<holds_view>("").collect();
#elif defined(VIEWS_IN_FILLED_PAGE)
    // fill_page<T>() needs a row type that owns its values
    db.fill_page<holds_view>(cql::statement{""}, 10);
#endif
}

void values(const cql::session& db, const cql::prepared& query) {
#if defined(BIND_WITHOUT_CODEC)
    // this type cannot be bound
    query.bind(1, plain{});
#elif defined(TEXT_WITH_VALUE_WITHOUT_CODEC)
    // this type cannot be bound
    db.execute("", "text", std::vector<plain>{});
#elif defined(NAMED_WITHOUT_CODEC)
    // this type cannot be bound
    db.execute("", cql::fields_of(holds_plain{}));
#elif defined(FIELDS_NOT_DESCRIBED)
    // fields_of() takes a struct listed with BOOST_DESCRIBE_STRUCT
    db.execute("", cql::fields_of(plain{}));
#elif defined(BY_NAME_AND_POSITION)
    // give every value by position, or every value by name
    db.execute("", cql::named("id", 1), 2);
#elif defined(VALUE_OF_TYPE_WITHOUT_CODEC)
    // this type cannot be made a value
    cql::value{cql::type::parse("int"), plain{}};
#endif
}

void models() {
#if defined(MODEL_NOT_DESCRIBED)
    // a model is of a struct listed with BOOST_DESCRIBE_STRUCT
    cql::model<plain, cql::partition_key<&plain::x>>{"t"};
#elif defined(MODEL_KEY_NOT_LISTED)
    // this is not a member of the model's struct
    cql::model<post, cql::partition_key<&post::omitted>>{"t"};
#elif defined(MODEL_MEMBER_WITHOUT_CODEC)
    // this type cannot be read from a column
    cql::model<holds_plain, cql::partition_key<&holds_plain::id>>{"t"};
#elif defined(ORDER_OF_FOREIGN_MEMBER)
    // this is not a member of the model's struct
    post_model{"t"}.descending<&plain::x>();
#endif
}

void calls(const cql::mapper<post_model>& posts) {
#if defined(HALF_A_KEY)
    // remove() takes the whole primary key
    posts.remove("ada");
#elif defined(TOO_LONG_A_KEY)
    // get() takes the whole primary key
    posts.get("ada", 1, 2);
#elif defined(KEY_IN_WRONG_ORDER)
    // the values of the key come first
    posts.get(1, "ada");
#elif defined(KEY_WITHOUT_CODEC)
    // the values of the key come first
    posts.find(plain{});
#elif defined(ROW_INSTEAD_OF_CHANGES)
    // update() takes changes
    posts.update(post{});
#elif defined(INSERT_OF_OTHER_STRUCT)
    // insert() takes the model's struct
    posts.insert(plain{});
#elif defined(INSERT_WITH_BARE_TTL)
    // insert() takes a row, and then cql::ttl
    posts.insert(post{}, 3600);
#elif defined(FOREIGN_FIELD)
    // this is not a member of the model's struct
    posts.find("ada", field<&plain::x> < 1);
#elif defined(CHANGE_OF_KEY)
    // a bare comparison needs a clustering column
    posts.update("ada", 1, field<&post::id> = 2);
#elif defined(FIELD_OF_WRONG_TYPE)
    // this value does not suit the member
    posts.update("ada", 1, field<&post::likes> = "many");
#elif defined(PREPEND_TO_NUMBER)
    // only a list can be prepended to
    posts.update("ada", 1, field<&post::likes>.prepend(1));
#endif
}
