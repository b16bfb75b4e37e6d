// Turns requests and their attempts into OpenTelemetry spans, with the attributes of its conventions for
// Cassandra, and prints them.
#include <algorithm>
#include <iostream>

#include <opentelemetry/exporters/ostream/span_exporter_factory.h>
#include <opentelemetry/sdk/trace/simple_processor_factory.h>
#include <opentelemetry/sdk/trace/tracer_provider_factory.h>
#include <opentelemetry/trace/tracer.h>

#include <cql/cql.hpp>
#include <cql/testing.hpp>

namespace {

namespace otel = opentelemetry::trace;
template <class T>
using shared = opentelemetry::nostd::shared_ptr<T>;

void describe_node(otel::Span& span, const cql::node& node) {
    span.SetAttribute("cassandra.coordinator.dc", node.datacenter);
    span.SetAttribute("cassandra.coordinator.id", to_string(node.host_id));
    span.SetAttribute("network.peer.address", to_string(node.endpoint.address));
    span.SetAttribute("network.peer.port", node.endpoint.port);
}

void describe_failure(otel::Span& span, const cql::error& failure) {
    span.SetStatus(otel::StatusCode::kError, failure.redacted());
    span.SetAttribute("error.type", std::string{to_string(static_cast<cql::errc>(failure.code().value()))});
    if (failure.server())
        span.SetAttribute("db.response.status_code", std::to_string(failure.server()->code));
}

class request_span final : public cql::request_watcher {
public:
    request_span(shared<otel::Tracer> tracer, const cql::request_summary& request)
        : tracer_{std::move(tracer)} {
        // The parent is this thread's active span, unless the request names one, as later pages must.
        otel::StartSpanOptions options{.kind = otel::SpanKind::kClient};
        if (const auto* const parent = std::any_cast<otel::SpanContext>(&request.context))
            options.parent = *parent;
        const std::string& target = request.table.empty() ? request.keyspace : request.table;
        const std::string name = request.operation.empty()
                                     ? "cassandra"
                                     : request.operation + (target.empty() ? "" : ' ' + target);
        span_ = tracer_->StartSpan(name, {{"db.system.name", "cassandra"}}, options);

        std::string level{to_string(request.consistency)};
        std::ranges::transform(level, level.begin(), [](unsigned char each) { return std::tolower(each); });
        span_->SetAttribute("cassandra.consistency.level", level);
        span_->SetAttribute("cassandra.page.size", request.page_size);
        for (const auto& [attribute, value] : {std::pair{"db.namespace", &request.keyspace},
                                               {"db.collection.name", &request.table},
                                               {"db.operation.name", &request.operation},
                                               {"db.query.text", &request.text}}) {
            if (!value->empty()) span_->SetAttribute(attribute, *value);
        }
        if (request.batch_size > 1) span_->SetAttribute("db.operation.batch.size", request.batch_size);
    }

    void on_attempt(const cql::finished_attempt& attempt) override {
        const auto child =
            tracer_->StartSpan(attempt.speculative ? "speculative attempt" : "attempt",
                               {.start_system_time = std::chrono::system_clock::now() - attempt.latency,
                                .start_steady_time = std::chrono::steady_clock::now() - attempt.latency,
                                .parent = span_->GetContext()});
        describe_node(*child, attempt.node);
        if (attempt.error) describe_failure(*child, *attempt.error);
        child->End();
        if (!answered_) describe_node(*span_, attempt.node);
        answered_ = answered_ || !attempt.error;
    }

    void on_end(const cql::expected<cql::result>& outcome, bool idempotent) override {
        span_->SetAttribute("cassandra.query.idempotent", idempotent);
        if (outcome) {
            span_->SetAttribute("cassandra.speculative_execution.count", outcome->info().speculations);
            span_->SetAttribute("db.response.returned_rows", outcome->size());
        } else {
            describe_failure(*span_, outcome.error());
        }
        span_->End();
    }

private:
    shared<otel::Tracer> tracer_;
    shared<otel::Span> span_;
    bool answered_ = false;
};

}  // namespace

int main() try {
    namespace sdk = opentelemetry::sdk::trace;
    const auto provider = sdk::TracerProviderFactory::Create(sdk::SimpleSpanProcessorFactory::Create(
        opentelemetry::exporter::trace::OStreamSpanExporterFactory::Create()));
    const shared<otel::Tracer> tracer = provider->GetTracer("cqlpp");

    // One node refuses, so that there is a retry to see.
    cql::testing::cluster cluster{2};
    cluster.add_fault(
        {{.text_contains = "'local' LIMIT", .times = 1}, cql::testing::reply_error{{.code = 0x1002}}});
    const auto make_span = [tracer](const cql::request_summary& request) {
        return std::make_unique<request_span>(tracer, request);
    };
    const cql::session db = cql::connect(cluster.config().observer(make_span)).get();

    const auto parent = tracer->StartSpan("handle request");
    const otel::Scope active{parent};
    db.execute("SELECT cluster_name FROM system.local WHERE key = 'local' LIMIT 1").get();
    parent->End();
    db.close().get();
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
