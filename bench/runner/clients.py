"""The programs that are compared, and one run of one of them."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cases import Case
from machine import BIN, CLIENT_CORE, ROOT, BenchError, pinned

# What a run may take beyond its measurement: connecting, warming up and its last window.
GRACE_SECONDS = 60


@dataclass(frozen=True)
class Reading:
    """What a client's meter prints. CPU time and allocations are per request."""

    cpu_us: float
    per_second: float
    p50_us: float
    p99_us: float
    allocations: float
    peak_kib: float


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    program: Path
    tunings: tuple[str, ...] = ("",)  # each row uses the cheapest
    lacks: tuple[str, ...] = ()  # the workloads that it has no feature for
    speaks_tls: bool = True  # as built here

    def can_run(self, case: Case) -> bool:
        return case.workload not in self.lacks and (self.speaks_tls or not case.server.tls)

    def run(self, port: int, case: Case, seconds: float, tuning: str = "") -> Reading:
        arguments = [port, case.workload, case.in_flight, seconds, case.style, *tuning.split()]
        arguments += ["tls=1"] if case.server.tls else []
        command = pinned(CLIENT_CORE, self.program, *arguments)
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, timeout=seconds + GRACE_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise BenchError(f"{' '.join(command)} stalled") from None
        if done.returncode != 0:
            why = done.stderr.strip()[-500:]
            raise BenchError(f"{' '.join(command)} ended with status {done.returncode}: {why}")
        return Reading(**json.loads(done.stdout))


FLOOR = Client("floor", "Floor", BIN / "bench-floor", lacks=("batch", "lz4"), speaks_tls=False)
CQLPP_V4 = Client("cqlpp-v4", "cqlpp v4", BIN / "bench-cqlpp", ("protocol=4",))
CQLPP_V5 = Client("cqlpp-v5", "cqlpp v5", BIN / "bench-cqlpp", ("protocol=5",))
DATASTAX = Client(
    "datastax",
    "DataStax",
    BIN / "bench-datastax",
    (
        "reuse=1 delay=0",
        "reuse=1 delay=0 queue=2048",
        "reuse=1 delay=500 ratio=100",
        "reuse=1 delay=500 ratio=100 queue=2048",
    ),
    lacks=("lz4", "vectors"),
)
RUST = Client(
    "rust",
    "Rust",
    ROOT / "build/rust/release/bench-rust",
    tuple(f"tasks={tasks} coalesce={coalesce}" for tasks in (0, 1) for coalesce in (0, 1, 2)),
    speaks_tls=False,
)

PEERS = (DATASTAX, RUST)
CLIENTS = (FLOOR, CQLPP_V4, CQLPP_V5, *PEERS)
ATTACHED = (
    Client("cqlpp-asio", "io_context", BIN / "bench-cqlpp", ("protocol=4 loop=1",)),
    Client("cqlpp-uv", "libuv", BIN / "bench-cqlpp", ("protocol=4 loop=2",)),
)
