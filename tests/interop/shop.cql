-- What the clients of clients.sh find on the server.
CREATE KEYSPACE shop WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE shop;

CREATE TYPE address (street text, number int);

/* One partition for each customer; the orders are in it. */
create table orders (
    customer text,
    id int,
    ship_to frozen<address>,
    note text,
    PRIMARY KEY (customer, id)
);
CREATE INDEX ON orders (note);

BEGIN BATCH
    INSERT INTO orders (customer, id, note) VALUES ('ada', 1, 'ring; then wait');  // not the end
    INSERT INTO orders (customer, id, note) VALUES ('ada', 2, 'café');
    INSERT INTO orders (customer, id, ship_to) VALUES ('ada', 3, {street: 'Main St', number: 7});
APPLY BATCH;
