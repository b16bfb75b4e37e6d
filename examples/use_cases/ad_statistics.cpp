// Ad statistics, rolled up from ad to campaign to team as they are written, and a message fanned out to the
// inboxes of a team.
#include <chrono>
#include <set>

#include <cql/mapper.hpp>

#include "example.hpp"

namespace {

using namespace std::chrono_literals;
using cql::field;

enum class level { ad, campaign, team };
BOOST_DESCRIBE_ENUM(level, ad, campaign, team)

struct statistics {
    level scope{};
    std::string name;
    std::chrono::sys_days day;
    cql::counter views;
    cql::counter clicks;
};
struct team {
    std::string name;
    std::set<std::string> members;
};
struct message {
    std::string recipient;
    cql::uuid sent;
    std::string text;
};
BOOST_DESCRIBE_STRUCT(statistics, (), (scope, name, day, views, clicks))
BOOST_DESCRIBE_STRUCT(team, (), (name, members))
BOOST_DESCRIBE_STRUCT(message, (), (recipient, sent, text))

using statistics_model = cql::model<statistics, cql::partition_key<&statistics::scope, &statistics::name>,
                                    cql::clustering_key<&statistics::day>>;
using team_model = cql::model<team, cql::partition_key<&team::name>>;
using inbox_model =
    cql::model<message, cql::partition_key<&message::recipient>, cql::clustering_key<&message::sent>>;

void roll_up(const cql::session& db) {
    const cql::mapper totals{db, statistics_model{"statistics"}};
    totals.sync().get();

    // A count that fails with an unknown outcome is never sent again, since that could count it twice.
    const auto count = [&](const char* ad, const char* campaign, std::chrono::sys_days day, int views,
                           int clicks) {
        cql::batch levels{cql::batch_type::counter};
        for (const auto& [scope, name] :
             {std::pair{level::ad, ad}, {level::campaign, campaign}, {level::team, "growth"}}) {
            levels.add(totals.update_statement(scope, name, day, field<&statistics::views> += views,
                                               field<&statistics::clicks> += clicks));
        }
        db.execute(std::move(levels)).get();
    };
    constexpr std::chrono::sys_days monday = 2025y / 3 / 3;
    count("banner", "spring", monday, 100, 3);
    count("video", "spring", monday, 40, 5);
    count("poster", "sale", monday, 10, 1);
    count("banner", "spring", monday + std::chrono::days{1}, 50, 2);

    example::check(totals.get(level::ad, "video", monday).get().value().clicks == 5,
                   "an ad has its own clicks");
    example::check(totals.get(level::campaign, "spring", monday).get().value().views == 140,
                   "a campaign has its ads' views");
    std::int64_t clicks = 0;
    for (const statistics& each : totals.find(level::team, "growth", field<&statistics::day> >= monday))
        clicks += each.clicks;
    example::check(clicks == 11, "the team has every click of the week");
}

void fan_out(const cql::session& db) {
    const cql::mapper teams{db, team_model{"teams"}};
    const cql::mapper inboxes{
        db, inbox_model{"inboxes"}.type<&message::sent>("timeuuid").descending<&message::sent>()};
    teams.sync().get();
    inboxes.sync().get();

    // Each inbox is a partition of its own, so the writes go side by side, and not in a batch.
    const auto tell = [&](const char* name, const char* text) {
        const team audience = teams.get(name).get().value();
        const cql::uuid sent = cql::uuid::now();
        std::vector<cql::future<cql::result>> writes;
        writes.reserve(audience.members.size());
        for (const std::string& member : audience.members)
            writes.push_back(inboxes.insert({member, sent, text}));
        for (const auto& each : cql::when_all(writes).get()) each.value();
    };
    teams.insert({"growth", {"ada", "bob"}}).get();
    tell("growth", "spring is live");
    teams.update("growth", field<&team::members> += {"cy"}).get();
    tell("growth", "11 clicks");

    const std::vector<message> for_ada = inboxes.find("ada").collect().get();
    example::check(for_ada.size() == 2 && for_ada[0].text == "11 clicks", "an inbox has the newest first");
    example::check(inboxes.find("cy").collect().get().size() == 1, "a new member gets only later messages");
    example::check(inboxes.find("bob", field<&message::sent> > for_ada[1].sent).collect().get().size() == 1,
                   "a reader can ask for what came since");
}

}  // namespace

int main(int argc, char** argv) {
    return example::run(argc, argv, [](const cql::session& db) {
        roll_up(db);
        fan_out(db);
    });
}
