#include "control/table_reader.hpp"

#include <cql/result.hpp>

#include "protocol/requests.hpp"

namespace cql::detail {
namespace {

class table_reader : public std::enable_shared_from_this<table_reader> {
public:
    using handler = std::function<void(expected<std::vector<table_rows>>)>;

    table_reader(connection& link, std::vector<system_query> queries, io::duration timeout, handler done)
        : link_{&link}, queries_{std::move(queries)}, timeout_{timeout}, done_{std::move(done)} {}

    void start() {
        for (std::size_t index = 0; index < queries_.size(); ++index) fetch(index, {});
    }

private:
    void fetch(std::size_t index, bytes_view paging_state) {
        const system_query& query = queries_[index];
        byte_buffer values;
        for (const std::string& each : query.values) values.write_long_string(each);
        byte_buffer body;
        protocol::write_query(body, link_->version(), query.text,
                              {.value_count = static_cast<std::uint16_t>(query.values.size()),
                               .page_size = 5000,
                               .values = values.view(),
                               .paging_state = paging_state});
        link_->call(
            protocol::opcode::query, body.view(), timeout_,
            [self = shared_from_this(), index](protocol::answer answer) { self->on_page(index, answer); });
    }

    void on_page(std::size_t index, protocol::answer& answer) {
        if (!done_) return;
        if (const auto* const failure = std::get_if<error>(&answer)) {
            const bool is_missing = failure->code() == errc::invalid_query &&
                                    queries_[index].may_be_missing && tables_[index].empty();
            return is_missing ? on_table_done() : finish(*failure);
        }

        const ref<page>& content = std::get<protocol::executed>(answer).page;
        content->asked_for_page = true;
        try {
            for (row& each : result{content}.rows<row>()) tables_[index].push_back(std::move(each));
        } catch (const error& malformed) {
            return finish(malformed);
        }
        content->paging_state.empty() ? on_table_done() : fetch(index, content->paging_state);
    }

    void on_table_done() {
        if (++finished_ == queries_.size()) finish(std::move(tables_));
    }

    void finish(expected<std::vector<table_rows>> outcome) {
        std::exchange(done_, nullptr)(std::move(outcome));
    }

    ref<connection> link_;
    std::vector<system_query> queries_;
    io::duration timeout_;
    handler done_;
    std::vector<table_rows> tables_{queries_.size()};
    std::size_t finished_ = 0;
};

}  // namespace

void read_tables(connection& link, std::vector<system_query> queries, io::duration timeout,
                 std::function<void(expected<std::vector<table_rows>>)> done) {
    std::make_shared<table_reader>(link, std::move(queries), timeout, std::move(done))->start();
}

}  // namespace cql::detail
