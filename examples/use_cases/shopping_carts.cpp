// Shopping carts: one partition for each, changed through its collections without being read.
#include <map>
#include <set>

#include <cql/builder.hpp>

#include "example.hpp"

namespace {

using namespace std::chrono_literals;
using cql::col;
using quantities = std::map<std::string, int>;
using names = std::set<std::string>;

struct cart {
    quantities items;
    names coupons;
    std::vector<std::string> last_viewed;
};
BOOST_DESCRIBE_STRUCT(cart, (), (items, coupons, last_viewed))

/// The start of every change. What nobody touches for 30 days is forgotten.
cql::update_query edit(cql::uuid id) { return cql::update("carts").ttl(30 * 24h).where(col("id") == id); }

void shop(const cql::session& db) {
    db.execute(cql::create_table({.name = "carts",
                                  .partition_key = {{"id", "uuid"}},
                                  .columns = {{"items", "map<text, int>"},
                                              {"coupons", "set<text>"},
                                              {"last_viewed", "list<text>"}}}))
        .get();
    const cql::prepared_query read =
        cql::select_from("carts").where(col("id") == cql::marker).prepare(db).get();
    const cql::uuid id = cql::uuid::random();

    // Two devices change one cart at once. Each writes only its own entries, so neither undoes the other.
    auto phone = db.execute(edit(id).set(col("items")["tea"], 2).add("coupons", names{"WELCOME"}));
    auto laptop = db.execute(edit(id).add("items", quantities{{"kettle", 1}, {"Ada's mug", 4}}));
    phone.get();
    laptop.get();
    db.execute(edit(id).subtract("items", names{"kettle"})).get();
    for (const char* product : {"tea", "scones"})
        db.execute(edit(id).prepend("last_viewed", std::array{product})).get();

    const auto found = db.execute(read.bind(id)).get().one<cart>();
    example::check(found.items == quantities{{"Ada's mug", 4}, {"tea", 2}},
                   "the cart has both devices' items");
    example::check(found.coupons == names{"WELCOME"}, "it has the coupon");
    example::check(found.last_viewed == std::vector<std::string>{"scones", "tea"}, "the last view is first");

    example::check(edit(id).set(col("items")["tea"], 2).is_idempotent() &&
                       !edit(id).prepend("last_viewed", std::array{"tea"}).is_idempotent(),
                   "after a timeout a quantity is sent again, but never an item of a list");

    db.execute(cql::delete_from("carts").where(col("id") == id)).get();
    example::check(!db.execute(read.bind(id)).get().maybe_one<cart>(), "checking out removes the cart");
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, shop); }
