"""Checks a server with a client that shares no code with ours: Python's cassandra-driver.

python_driver.py PATH/TO/cqlpp-server    starts a three-node reference cluster and checks it
python_driver.py cql://HOST:PORT         checks a running cluster, to validate these checks
"""

import contextlib
import datetime
import logging
import subprocess
import sys
import uuid
from collections.abc import Iterator
from urllib.parse import urlsplit

from cassandra import ConsistencyLevel, InvalidRequest
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile, Session
from cassandra.policies import DCAwareRoundRobinPolicy, TokenAwarePolicy
from cassandra.protocol import SyntaxException
from cassandra.query import SimpleStatement, tuple_factory

NODES = 3
ROWS = 25
TIMEOUT_SECONDS = 60
COLUMNS = {
    "p": "bigint",
    "c": "int",
    "name": "text",
    "data": "blob",
    "flag": "boolean",
    "score": "double",
    "at": "timestamp",
    "id": "uuid",
    "address": "inet",
}


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise AssertionError(f"{what}: expected {expected!r:.500}, got {actual!r:.500}")


def row(p: int, c: int) -> tuple:
    at = datetime.datetime(2024, 1, 1) + datetime.timedelta(seconds=c)
    return (p, c, f"né {c}", bytes([0, c]), c % 2 == 0, c / 4, at, uuid.UUID(int=c), f"10.0.0.{c}")


def check_topology(cluster: Cluster, nodes: int | None) -> None:
    hosts = cluster.metadata.all_hosts()
    if nodes is not None:
        expect("hosts", len(hosts), nodes)
    expect("hosts that are up", [host for host in hosts if host.is_up], hosts)
    owners = cluster.metadata.token_map.token_to_host_owner.values()
    expect("token owners", set(owners), set(hosts))


def create_table(session: Session, keyspace: str) -> None:
    replication = "{'class': 'SimpleStrategy', 'replication_factor': 1}"
    session.execute(f"CREATE KEYSPACE {keyspace} WITH replication = {replication}")
    session.set_keyspace(keyspace)
    columns = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    created = session.execute(f"CREATE TABLE items ({columns}, PRIMARY KEY (p, c))")
    expect("schema agreement", created.response_future.is_schema_agreed, True)


def check_schema(cluster: Cluster, keyspace: str) -> None:
    table = cluster.metadata.keyspaces[keyspace].tables["items"]
    expect("columns", {name: column.cql_type for name, column in table.columns.items()}, COLUMNS)
    expect("partition key", [column.name for column in table.partition_key], ["p"])
    expect("clustering key", [column.name for column in table.clustering_key], ["c"])
    expect("replicas", len(cluster.metadata.get_replicas(keyspace, bytes(8))), 1)


def check_simple(session: Session) -> None:
    session.execute("INSERT INTO items (p, c, name) VALUES (1, 2, 'it''s')")
    found = session.execute("SELECT c, name, score FROM items WHERE p = 1")
    expect("simple select", list(found), [(2, "it's", None)])


def check_prepared_and_paged(session: Session) -> None:
    names, markers = ", ".join(COLUMNS), ", ".join("?" * len(COLUMNS))
    insert = session.prepare(f"INSERT INTO items ({names}) VALUES ({markers})")
    rows = [row(2, c) for c in range(ROWS)]
    for write in [session.execute_async(insert, values) for values in reversed(rows)]:
        write.result()

    select = session.prepare(f"SELECT {names} FROM items WHERE p = ?")
    select.fetch_size = 10
    pages = session.execute(select, [2])
    expect("first page", pages.current_rows, rows[:10])
    expect("all pages", list(pages), rows)
    expect("absent partition", list(session.execute(select, [3])), [])


def check_large_value(session: Session) -> None:
    """On v5 this value spans several segments, in both directions."""
    data = bytes(range(256)) * 1200
    session.execute(session.prepare("INSERT INTO items (p, c, data) VALUES (4, 0, ?)"), [data])
    expect("large value", session.execute("SELECT data FROM items WHERE p = 4").one(), (data,))


def check_trace(session: Session) -> None:
    result = session.execute(SimpleStatement("SELECT name FROM items WHERE p = 1"), trace=True)
    trace = result.get_query_trace(max_wait_sec=TIMEOUT_SECONDS)
    expect("trace has a duration", trace.duration is not None, True)
    expect("trace has events", any(event.description for event in trace.events), True)


def check_errors(session: Session) -> None:
    for cql, error in ("SELEKT 1", SyntaxException), ("SELECT * FROM absent", InvalidRequest):
        with contextlib.suppress(error):
            session.execute(cql)
            raise AssertionError(f"{cql!r} did not raise {error.__name__}")


def check(url: str, protocol: int, nodes: int | None) -> None:
    address = urlsplit(url)
    profile = ExecutionProfile(
        load_balancing_policy=TokenAwarePolicy(DCAwareRoundRobinPolicy()),
        consistency_level=ConsistencyLevel.LOCAL_QUORUM,
        request_timeout=TIMEOUT_SECONDS,
        row_factory=tuple_factory,
    )
    with Cluster(
        [address.hostname],
        port=address.port or 9042,
        protocol_version=protocol,
        execution_profiles={EXEC_PROFILE_DEFAULT: profile},
        connect_timeout=TIMEOUT_SECONDS,
        control_connection_timeout=TIMEOUT_SECONDS,
    ) as cluster:
        session = cluster.connect(wait_for_all_pools=True)
        keyspace = f"interop_{uuid.uuid4().hex}"
        check_topology(cluster, nodes)
        create_table(session, keyspace)
        check_schema(cluster, keyspace)
        check_simple(session)
        check_prepared_and_paged(session)
        check_large_value(session)
        check_trace(session)
        check_errors(session)
        print(f"protocol {protocol}: passed on {len(cluster.metadata.all_hosts())} hosts")


@contextlib.contextmanager
def reference_cluster(program: str) -> Iterator[str]:
    """Runs the reference server, yields its address, and checks that it stops cleanly."""
    command = [program, "--nodes", str(NODES), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            words = server.stdout.readline().split()
            expect("the server's first word", words[:1], ["ready"])
            yield words[1]
            server.terminate()
            expect("the server's exit status", server.wait(TIMEOUT_SECONDS), 0)
        finally:
            server.kill()


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    logging.basicConfig(level=logging.WARNING)
    logging.getLogger("cassandra.protocol").setLevel(logging.ERROR)  # advice against USE
    target = sys.argv[1]
    running = target.startswith("cql://")
    with contextlib.nullcontext(target) if running else reference_cluster(target) as url:
        for protocol in 4, 5:
            check(url, protocol, None if running else NODES)


if __name__ == "__main__":
    main()
