"""Starts, fills and stops the servers. Each is confined to the server's core."""

import contextlib
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from cassandra.cluster import Cluster
from cassandra.concurrent import execute_concurrent

from cases import Case, Server
from clients import CQLPP, FLOOR, V5
from launcher import Launcher
from machine import BIN, BUILD, ROOT, SERVER_CORE, BenchError, pinned
from tables import schema_and_rows

CASSANDRA_PORT = 9042
WARM_UP_SECONDS = 1  # of each client and row, in a round
MOST_WARM_UP_ROUNDS = 10
SETTLED_SHARE = 0.1

# The optimising compiler, which the tests do without, and thread pools sized for one core.
JVM_OPTIONS = "-XX:TieredStopAtLevel=4 -XX:ActiveProcessorCount=1 -Xms3g -Xmx3g"


@contextlib.contextmanager
def serve(server: Server, cases: Sequence[Case], running_port: int | None) -> Iterator[int]:
    """Yields the port of a server that is ready for `cases`, started here unless one is running."""
    is_canned = server.kind == "canned"
    schema, rows = schema_and_rows([case.page for case in cases if case.page], is_canned)
    if running_port is not None:
        load(running_port, schema, rows)
        yield running_port
    elif is_canned:
        with canned(server, [*schema, *rows]) as port:
            yield port
    else:
        with cassandra() as port:
            load(port, schema, rows)
            warm_up_and_confine(cases)
            yield port


def load(port: int, schema: Sequence[str], rows: Sequence[str]) -> None:
    with Cluster(["127.0.0.1"], port=port, protocol_version=4) as cluster:
        session = cluster.connect()
        for statement in schema:
            session.execute(statement)
        execute_concurrent(session, [(insert, None) for insert in rows])


def write_certificate(path: Path) -> None:
    """The file gets its key too."""
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench"
    subprocess.run([*make.split(), "-keyout", path, "-out", path], check=True, capture_output=True)


@contextlib.contextmanager
def canned(server: Server, statements: Sequence[str]) -> Iterator[int]:
    with tempfile.TemporaryDirectory() as folder:
        script, certificate = Path(folder, "tables.cql"), Path(folder, "node.pem")
        script.write_text("".join(f"{statement};\n" for statement in statements))
        options = ["--canned", "--commands", "--port", 0, "--init", script]
        if server.answers_per_write:
            options += ["--answers-per-write", server.answers_per_write]
        if server.tls:
            write_certificate(certificate)
            options += ["--tls-cert", certificate]
        command = pinned(SERVER_CORE, BIN / "cqlpp-server", *options)
        pipe = subprocess.PIPE
        # It ends with its input.
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
            assert process.stdin is not None and process.stdout is not None
            ready = process.stdout.readline().split()
            if len(ready) != 2 or (port := urlsplit(ready[1]).port) is None:
                raise BenchError(f"{' '.join(command)} did not start")
            for _ in range(server.nodes - 1):
                print("join dc1", file=process.stdin, flush=True)
                if not (answer := process.stdout.readline()).startswith("ok"):
                    raise BenchError(f"a node did not join: {answer}")
            yield port


@contextlib.contextmanager
def cassandra() -> Iterator[int]:
    script = ROOT / "scripts/cassandra.sh"
    environment = {"CQLPP_CASSANDRA_JVM_OPTIONS": JVM_OPTIONS, **os.environ}
    if subprocess.run([script, "start"], env=environment).returncode != 0:
        raise BenchError("Cassandra did not start")
    try:
        yield CASSANDRA_PORT
    finally:
        subprocess.run([script, "stop"], check=True)


def compiling_seconds(pid: int) -> float:
    """The CPU time that a JVM's compiler threads have used."""
    ticks = 0
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            name, _, fields = (thread / "stat").read_text().rpartition(")")
            if "CompilerThre" in name:
                ticks += sum(map(int, fields.split()[11:13]))
    return ticks / os.sysconf("SC_CLK_TCK")


def warm_up_and_confine(cases: Sequence[Case]) -> None:
    """Until the JVM's compiler is nearly done: on one core it would starve, and slow the server."""
    pid = int((BUILD / "cassandra/cluster/node1/pid").read_text())
    for _ in range(MOST_WARM_UP_ROUNDS):
        start, compiled = time.monotonic(), compiling_seconds(pid)
        for case, client in itertools.product(cases, (FLOOR, CQLPP, V5)):
            arguments = [
                f"port={CASSANDRA_PORT}",
                *client.arguments(case),
                *client.tunings[0].split(),
            ]
            Launcher().run(client, arguments, WARM_UP_SECONDS)
        share = (compiling_seconds(pid) - compiled) / (time.monotonic() - start)
        print(f"Cassandra was compiling for {share:.0%} of a warm-up round", file=sys.stderr)
        if share < SETTLED_SHARE:
            break
    # New threads inherit the core.
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), {SERVER_CORE})
