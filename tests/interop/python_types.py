"""Checks that Python's cassandra-driver reads what cqlpp wrote, and the reverse, for every type.

python_types.py PATH/TO/types-peer    on the cluster that CQLPP_TEST_CLUSTER names
"""

import datetime
import os
import subprocess
import sys
import uuid
from collections import namedtuple
from decimal import Decimal
from urllib.parse import urlsplit

from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile, Session
from cassandra.util import Date, Duration, SortedSet, Time

SKIPPED = 77
TIMEOUT_SECONDS = 120
COUNT = -7

Address = namedtuple("Address", "street zip tags")
HOME = Address("High St", None, SortedSet("ab"))

# types_peer.cpp states the same values in C++.
COLUMNS = {
    "a_ascii": ("ascii", "plain"),
    "a_text": ("text", "żółć 😀"),
    "a_blob": ("blob", b"\x00\xff"),
    "a_boolean": ("boolean", True),
    "a_tinyint": ("tinyint", -(2**7)),
    "a_smallint": ("smallint", -(2**15)),
    "a_int": ("int", -(2**31)),
    "a_bigint": ("bigint", 2**63 - 1),
    "a_float": ("float", -1.5),
    "a_double": ("double", 1e-300),
    "a_varint": ("varint", -(2**100) - 1),
    "a_decimal": ("decimal", Decimal("-0.01250")),
    "a_date": ("date", Date(datetime.date(1600, 2, 29))),
    "a_time": ("time", Time("23:59:59.999999999")),
    "a_timestamp": ("timestamp", datetime.datetime(1969, 12, 31, 23, 59, 59)),
    "a_duration": ("duration", Duration(-14, -3, -4_000_000_005)),
    "a_uuid": ("uuid", uuid.UUID("0f8fad5b-d9cb-469f-a165-70867728950e")),
    "a_timeuuid": ("timeuuid", uuid.UUID("50554d6e-29bb-11e5-b345-feff819cdc9f")),
    "a_inet4": ("inet", "192.0.2.1"),
    "a_inet6": ("inet", "2001:db8::1"),
    "a_list": ("list<int>", [3, 1, 3]),
    "a_set": ("set<text>", SortedSet("abc")),
    "a_map": ("map<text, bigint>", {"x": 1, "y": -2}),
    "a_tuple": ("tuple<int, text, double>", (1, None, 2.5)),
    "a_udt": ("address", HOME),
    "a_nested": ("map<int, frozen<list<tuple<smallint, address>>>>", {1: [(2, HOME)], 3: []}),
}
VECTOR_COLUMNS = {
    "a_floats": ("vector<float, 3>", [1.0, -2.5, 0.25]),
    "a_shorts": ("vector<smallint, 2>", [1, -2]),
    "a_texts": ("vector<text, 2>", ["a" * 200, "b"]),
}


def create_tables(session: Session, keyspace: str) -> dict[str, object]:
    """Returns the value for each column that this server can have."""
    release = session.execute("SELECT release_version FROM system.local").one()[0]
    columns = COLUMNS | VECTOR_COLUMNS
    if int(release.split(".")[0]) < 5:
        print(f"vectors are left out, as Cassandra {release} has none")
        columns = COLUMNS
    session.execute(
        f"CREATE KEYSPACE {keyspace}"
        " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}"
    )
    session.set_keyspace(keyspace)
    session.execute("CREATE TYPE address (street text, zip int, tags frozen<set<text>>)")
    declared = ", ".join(f"{name} {cql_type}" for name, (cql_type, _) in columns.items())
    session.execute(f"CREATE TABLE every (k text PRIMARY KEY, {declared})")
    session.execute("CREATE TABLE counts (k text PRIMARY KEY, n counter)")
    return {name: value for name, (_, value) in columns.items()}


def exchange(session: Session, peer: list[str], values: dict[str, object]) -> None:
    names = ", ".join(values)
    insert = f"INSERT INTO every (k, {names}) VALUES ('python'{', ?' * len(values)})"
    session.execute(session.prepare(insert), list(values.values()))
    session.execute(session.prepare("UPDATE counts SET n = n + ? WHERE k = 'python'"), [COUNT])

    subprocess.run(peer, check=True, timeout=10 * TIMEOUT_SECONDS)

    row = session.execute(f"SELECT {names} FROM every WHERE k = 'cqlpp'").one()._asdict()
    row["counter"] = session.execute("SELECT n FROM counts WHERE k = 'cqlpp'").one().n
    for name, expected in (values | {"counter": COUNT}).items():
        if row[name] != expected:
            sys.exit(f"Python read {row[name]!r} from {name}, and not {expected!r}")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    address = urlsplit(os.environ.get("CQLPP_TEST_CLUSTER", ""))
    if not address.hostname:
        print("skipped: CQLPP_TEST_CLUSTER names no cluster; ./dev test starts one")
        sys.exit(SKIPPED)
    for protocol in 3, 4, 5:
        keyspace = f"interop_{uuid.uuid4().hex}"
        with Cluster(
            [address.hostname],
            port=address.port or 9042,
            protocol_version=protocol,
            execution_profiles={
                EXEC_PROFILE_DEFAULT: ExecutionProfile(request_timeout=TIMEOUT_SECONDS)
            },
            connect_timeout=TIMEOUT_SECONDS,
            control_connection_timeout=TIMEOUT_SECONDS,
        ) as cluster:
            session = cluster.connect()
            values = create_tables(session, keyspace)
            peer = [sys.argv[1], f"cql://{address.netloc}/{keyspace}", str(protocol)]
            exchange(session, peer, values)
            session.execute(f"DROP KEYSPACE {keyspace}")
        print(f"protocol {protocol}: {len(values) + 1} columns agree both ways")


if __name__ == "__main__":
    main()
