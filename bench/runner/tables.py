"""Creates and fills the tables that the clients read."""

import uuid
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from cassandra.cluster import Cluster, Session
from cassandra.concurrent import execute_concurrent

from cases import KEY_COUNT, PAGE_ROWS, VECTOR_DIMENSION


@dataclass(frozen=True)
class Page:
    """One partition, of rows that have an id and these columns."""

    table: str
    columns: str
    literals: Callable[[int], str]  # of the row with that id


WIDE = Page(
    "wide",
    "ts timestamp; score double; flag boolean; name text; tag uuid",
    lambda i: f"{1_700_000_000_000 + i}, {i / 2}, {i % 2 == 1}, '{i:024}', {uuid.uuid4()}",
)
FAMILIES = [
    Page(
        "numbers",
        "a tinyint; b smallint; c int; d float; e double",
        lambda i: f"{i % 100}, {-i}, {i}, {i / 4}, {i / 3}",
    ),
    Page("strings", "a text; b ascii; c blob", lambda i: f"'{i:024}', '{i:08}', 0x{i:064x}"),
    Page(
        "times",
        "a timestamp; b date; c time; d duration",
        lambda i: f"{1_700_000_000_000 + i}, '2024-02-29', {i * 10**9}, 1mo{i}d{i}s",
    ),
    Page(
        "ids",
        "a uuid; b timeuuid; c inet; d inet",
        lambda i: f"{uuid.uuid4()}, {uuid.uuid1(i)}, '192.0.2.{i % 256}', '2001:db8::{i:x}'",
    ),
    Page("decimals", "a varint; b decimal", lambda i: f"{i * 10**20}, {i * 7}.{i % 100:02}"),
    Page(
        "collections",
        "a list<int>; b set<text>; c map<text, bigint>",
        lambda i: f"{[i] * 8}, { {f'tag {n}' for n in range(4)} }, {dict.fromkeys('wxyz', i)}",
    ),
    Page(
        "records",
        "a tuple<int, text, double>; b frozen<place>",
        lambda i: f"({i}, '{i:08}', {i / 2}), {{street: '{i:016}', zip: {i}, height: {i / 3}}}",
    ),
    Page(
        "vectors",
        f"a vector<float, {VECTOR_DIMENSION}>",
        lambda i: str([i] * VECTOR_DIMENSION),
    ),
]


def insert(session: Session, table: str, names: str, rows: Iterable[str]) -> None:
    """With literals, because the canned server does not run a prepared write."""
    statements = [(f"INSERT INTO {table} ({names}) VALUES ({row})", None) for row in rows]
    execute_concurrent(session, statements)


def load_page(session: Session, page: Page, rows: int) -> None:
    columns = page.columns.split("; ")
    session.execute(
        f"CREATE TABLE IF NOT EXISTS {page.table}"
        f" (p bigint, id bigint, {', '.join(columns)}, PRIMARY KEY (p, id))"
    )
    names = ", ".join(["p", "id", *(column.split()[0] for column in columns)])
    insert(session, page.table, names, (f"0, {i}, {page.literals(i)}" for i in range(rows)))


def load_basics(session: Session) -> None:
    """Gives Cassandra rows of the sizes that the canned server starts with."""
    session.execute("CREATE TABLE IF NOT EXISTS kv (k bigint PRIMARY KEY, v text)")
    insert(session, "kv", "k, v", (f"{k}, '{k:064}'" for k in range(KEY_COUNT)))
    load_page(session, WIDE, PAGE_ROWS["scan"])


def load_tables(port: int, is_canned: bool, workloads: Collection[str]) -> None:
    families = [page for page in FAMILIES if page.table in workloads]
    if is_canned and not families:
        return
    with Cluster(["127.0.0.1"], port=port, protocol_version=4) as cluster:
        session = cluster.connect()
        session.execute(
            "CREATE KEYSPACE IF NOT EXISTS bench"
            " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}"
        )
        session.set_keyspace("bench")
        session.execute("CREATE TYPE IF NOT EXISTS place (street text, zip int, height double)")
        if not is_canned:
            load_basics(session)
        for page in families:
            load_page(session, page, PAGE_ROWS[page.table])
