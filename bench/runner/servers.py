"""Starts, fills and stops the servers. Each is confined to the server's core."""

import contextlib
import datetime
import os
import subprocess
import uuid
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from cassandra.cluster import Cluster
from cassandra.concurrent import execute_concurrent_with_args

from cases import KEY_COUNT, SCAN_ROWS, Case, Server
from clients import FLOOR
from machine import BIN, ROOT, SERVER_CORE, BenchError, pinned

CASSANDRA_PORT = 9042
WARM_UP_SECONDS = 8  # for each workload

# The optimising compiler, which the tests do without, and thread pools sized for one core.
JVM_OPTIONS = "-XX:TieredStopAtLevel=4 -XX:ActiveProcessorCount=1 -Xms3g -Xmx3g"

SCHEMA = [
    "CREATE KEYSPACE IF NOT EXISTS bench"
    " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
    "CREATE TABLE IF NOT EXISTS bench.kv (k bigint PRIMARY KEY, v text)",
    "CREATE TABLE IF NOT EXISTS bench.wide (p bigint, id bigint, ts timestamp, score double,"
    " flag boolean, name text, tag uuid, PRIMARY KEY (p, id))",
]


@contextlib.contextmanager
def serve(server: Server, running_port: int | None) -> Iterator[int]:
    """Yields the port of a server that is ready to measure, started here unless one is running."""
    if running_port is not None:
        if server.kind == "cassandra":
            load_tables(running_port)
        yield running_port
    else:
        with cassandra(server) if server.kind == "cassandra" else canned(server) as port:
            yield port


@contextlib.contextmanager
def canned(server: Server) -> Iterator[int]:
    command = pinned(SERVER_CORE, BIN / "cqlpp-server", "--canned", "--port", 0)
    if server.answers_per_write:
        command += ["--answers-per-write", str(server.answers_per_write)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            match process.stdout.readline().split():
                case ["ready", url, *_] if port := urlsplit(url).port:
                    yield port
                case _:
                    raise BenchError(f"{' '.join(command)} did not start")
        finally:
            process.terminate()


@contextlib.contextmanager
def cassandra(server: Server) -> Iterator[int]:
    script = ROOT / "scripts/cassandra.sh"
    environment = {"CQLPP_CASSANDRA_JVM_OPTIONS": JVM_OPTIONS, **os.environ}
    if subprocess.run([script, "start"], env=environment).returncode != 0:
        raise BenchError("Cassandra did not start")
    try:
        load_tables(CASSANDRA_PORT)
        # The JVM warms up before it is confined, so that its compiler is not starved.
        for workload, in_flight in ("insert", 64), ("select", 64), ("scan", 1):
            FLOOR.run(CASSANDRA_PORT, Case(server, workload, "future", in_flight), WARM_UP_SECONDS)
        confine(int((ROOT / "build/cassandra/cluster/node1/pid").read_text()))
        yield CASSANDRA_PORT
    finally:
        subprocess.run([script, "stop"], check=True)


def confine(pid: int) -> None:
    """Moves every thread of a process to the server's core. New threads inherit that."""
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), {SERVER_CORE})


def load_tables(port: int) -> None:
    """Gives Cassandra rows of the sizes that the canned server answers with."""
    now = datetime.datetime.now(datetime.UTC)
    rows = {
        "INSERT INTO bench.kv (k, v) VALUES (?, ?)": [(k, f"{k:064}") for k in range(KEY_COUNT)],
        "INSERT INTO bench.wide (p, id, ts, score, flag, name, tag) VALUES (0, ?, ?, ?, ?, ?, ?)": [
            (i, now, i / 2, i % 2 == 1, f"{i:024}", uuid.uuid4()) for i in range(SCAN_ROWS)
        ],
    }
    with Cluster(["127.0.0.1"], port=port, protocol_version=4) as cluster:
        session = cluster.connect()
        for statement in SCHEMA:
            session.execute(statement)
        for insert, values in rows.items():
            execute_concurrent_with_args(session, session.prepare(insert), values)
