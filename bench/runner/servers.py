"""Starts, fills and stops the servers. Each is confined to the server's core."""

import contextlib
import os
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import urlsplit

from cases import Case, Server
from clients import FLOOR
from machine import BIN, ROOT, SERVER_CORE, BenchError, pinned
from tables import load_tables

CASSANDRA_PORT = 9042
WARM_UP_SECONDS = 8  # for each workload

# The optimising compiler, which the tests do without, and thread pools sized for one core.
JVM_OPTIONS = "-XX:TieredStopAtLevel=4 -XX:ActiveProcessorCount=1 -Xms3g -Xmx3g"


@contextlib.contextmanager
def serve(server: Server, workloads: Collection[str], running_port: int | None) -> Iterator[int]:
    """Yields the port of a server that is ready to measure, started here unless one is running."""
    is_canned = server.kind == "canned"
    if running_port is not None:
        load_tables(running_port, is_canned, workloads)
        yield running_port
    else:
        with (canned if is_canned else cassandra)(server, workloads) as port:
            yield port


def new_certificate() -> Path:
    """Returns a file with its key too."""
    path = BIN / "bench-certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench"
    subprocess.run([*make.split(), "-keyout", path, "-out", path], check=True, capture_output=True)
    return path


@contextlib.contextmanager
def canned(server: Server, workloads: Collection[str]) -> Iterator[int]:
    command = pinned(SERVER_CORE, BIN / "cqlpp-server", "--canned", "--port", 0)
    if server.answers_per_write:
        command += ["--answers-per-write", str(server.answers_per_write)]
    if server.tls:
        command += ["--tls-cert", str(new_certificate())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            match process.stdout.readline().split():
                case ["ready", url, *_] if port := urlsplit(url).port:
                    load_tables(port, True, workloads)
                    yield port
                case _:
                    raise BenchError(f"{' '.join(command)} did not start")
        finally:
            process.terminate()


@contextlib.contextmanager
def cassandra(server: Server, workloads: Collection[str]) -> Iterator[int]:
    script = ROOT / "scripts/cassandra.sh"
    environment = {"CQLPP_CASSANDRA_JVM_OPTIONS": JVM_OPTIONS, **os.environ}
    if subprocess.run([script, "start"], env=environment).returncode != 0:
        raise BenchError("Cassandra did not start")
    try:
        load_tables(CASSANDRA_PORT, False, workloads)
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
