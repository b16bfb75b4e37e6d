// Form versions: a history with rollback, edited under a compare-and-set lock that has an owner and a TTL.
#include <cql/mapper.hpp>

#include "example.hpp"

namespace {

using namespace std::chrono_literals;
using cql::field;

struct version {
    std::string form;
    int number = 0;
    std::string content;
};
struct lock {
    std::string form;
    cql::uuid owner;  ///< New for each attempt, so that finding it stored proves that the attempt won.
};
BOOST_DESCRIBE_STRUCT(version, (), (form, number, content))
BOOST_DESCRIBE_STRUCT(lock, (), (form, owner))

using version_model =
    cql::model<version, cql::partition_key<&version::form>, cql::clustering_key<&version::number>>;
using lock_model = cql::model<lock, cql::partition_key<&lock::form>>;

class form_store {
public:
    explicit form_store(const cql::session& db)
        : versions_{db, version_model{"versions"}.descending<&version::number>()},
          locks_{db, lock_model{"locks"}} {
        versions_.sync().get();
        locks_.sync().get();
    }

    /// The TTL frees the lock of an editor who crashed.
    [[nodiscard]] cql::future<cql::result> request(const lock& wanted) const {
        return locks_.insert(wanted, cql::if_not_exists, cql::ttl(10min));
    }

    /// After a timeout the write may have won or not. A serial read finishes any compare-and-set that is half
    /// done, and so tells which. A request that arrives later still holds the lock until its TTL, for nobody.
    [[nodiscard]] bool is_granted(const lock& wanted, const cql::expected<cql::result>& answer) const {
        if (answer || answer.error().outcome() == cql::outcome::not_executed) return answer->applied();
        const std::optional<lock> held = locks_.get(wanted.form, cql::consistency::serial).get();
        return held && held->owner == wanted.owner;
    }

    [[nodiscard]] bool acquire(const lock& wanted) const {
        return is_granted(wanted, request(wanted).try_get());
    }

    [[nodiscard]] bool release(const lock& held) const {
        return locks_.remove(held.form, cql::only_if(field<&lock::owner> == held.owner)).get().applied();
    }

    /// The lock may have expired unnoticed, so the write is conditional too: no version is ever overwritten.
    void save(const lock& held, const std::string& content) const {
        const auto latest =
            versions_.find(held.form, cql::limit(1), cql::consistency::serial).collect().get();
        const version next{held.form, latest.empty() ? 1 : latest.front().number + 1, content};
        if (!versions_.insert(next, cql::if_not_exists).get().applied())
            throw std::runtime_error{"someone else saved this version first"};
    }

    /// History only grows: the old content becomes the newest version.
    void roll_back(const lock& held, int number) const {
        save(held, versions_.get(held.form, number).get().value().content);
    }

    [[nodiscard]] std::string history(const std::string& form) const {
        std::string text;
        for (const version& each : versions_.find(form))
            text += std::to_string(each.number) + ':' + each.content + ' ';
        return text;
    }

private:
    cql::mapper<version_model> versions_;
    cql::mapper<lock_model> locks_;
};

void edit_forms(const cql::session& db) {
    const form_store store{db};
    const lock ada{"survey", cql::uuid::random()};
    const lock bob{"survey", cql::uuid::random()};

    example::check(store.acquire(ada) && !store.acquire(bob), "only one editor gets the lock");
    store.save(ada, "name");
    store.save(ada, "name,age");
    example::check(!store.release(bob) && store.release(ada), "only its owner can release it");

    // Both ask again, and we pretend that their answers were lost.
    const cql::error lost{cql::errc::timeout, "no answer", cql::outcome::unknown};
    store.request(bob).get();
    store.request(ada).get();
    example::check(store.is_granted(bob, lost) && !store.is_granted(ada, lost),
                   "a serial read settles an unknown outcome");

    store.roll_back(bob, 1);
    example::check(store.history("survey") == "3:name 2:name,age 1:name ", "a rollback keeps the history");
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, edit_forms); }
