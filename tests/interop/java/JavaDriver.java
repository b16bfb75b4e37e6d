// Checks cqlpp-server with the Java driver 4. See ../clients.sh for what it is given.

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.*;
import com.datastax.oss.driver.api.core.data.UdtValue;
import com.datastax.oss.driver.api.core.metadata.*;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;

void expect(String what, Object actual, Object expected) {
    if (!expected.equals(actual)) {
        throw new AssertionError(what + ": expected " + expected + ", got " + actual);
    }
}

void main(String[] arguments) throws Exception {
    URI url = URI.create(arguments[0]);
    CompletableFuture<Node> down = new CompletableFuture<>();
    try (CqlSession session = CqlSession.builder()
            .addContactPoint(new InetSocketAddress(url.getHost(), url.getPort()))
            .withLocalDatacenter("dc1")
            .withNodeStateListener(new NodeStateListenerBase() {
                @Override
                public void onDown(Node node) {
                    down.complete(node);
                }
            })
            .build()) {
        expect("nodes", session.getMetadata().getNodes().size(), 3);
        KeyspaceMetadata shop = session.getMetadata().getKeyspace("shop").orElseThrow();
        expect("a column's type",
                shop.getTable("orders").orElseThrow().getColumn("ship_to").orElseThrow().getType().asCql(true, true),
                "frozen<shop.address>");
        expect("indexes", shop.getTable("orders").orElseThrow().getIndexes().size(), 1);

        UdtValue address = shop.getUserDefinedType("address").orElseThrow().newValue("Main St", 7);
        PreparedStatement insert = session.prepare("INSERT INTO shop.orders (customer, id, ship_to) VALUES (?, ?, ?)");
        BatchStatementBuilder batch = BatchStatement.builder(BatchType.LOGGED);
        IntStream.range(0, 25).forEach(id -> batch.addStatement(insert.bind("java", id, address)));
        session.execute(batch.build());

        BoundStatement select = session.prepare("SELECT id, ship_to FROM shop.orders WHERE customer = ?")
                .bind("java").setPageSize(10).setConsistencyLevel(ConsistencyLevel.QUORUM);
        ResultSet pages = session.execute(select.setTracing(true));
        expect("the first page", pages.getAvailableWithoutFetching(), 10);
        expect("a trace without events", pages.getExecutionInfo().getQueryTrace().getEvents().isEmpty(), false);
        List<Row> rows = pages.all();
        expect("all pages", rows.stream().map(row -> row.getInt("id")).toList(), IntStream.range(0, 25).boxed().toList());
        expect("a user type", rows.getFirst().getUdtValue("ship_to"), address);

        IO.println("stop 2");
        InetSocketAddress stopped = (InetSocketAddress) down.get(60, TimeUnit.SECONDS).getEndPoint().resolve();
        expect("the node that stopped", stopped.getAddress().getHostAddress(), "127.0.0.3");
        expect("rows without it", session.execute(select).all().size(), 25);
        System.err.println("Java driver: passed on protocol " + session.getContext().getProtocolVersion());
    }
}
