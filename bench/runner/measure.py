"""Measures one row: tunes each peer, then runs all the clients in turn, several times."""

import json
import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field

from cases import Case
from clients import Client, Reading
from machine import BIN, CLIENT_CORE, BenchError, pinned

TRIAL_SECONDS = 0.1


@dataclass
class Row:
    case: Case
    readings: dict[Client, Reading] = field(default_factory=dict)
    tunings: dict[Client, str] = field(default_factory=dict)
    failed: set[Client] = field(default_factory=set)


def cheapest_tuning(client: Client, port: int, case: Case) -> str:
    if len(client.tunings) == 1:
        return client.tunings[0]
    return min(client.tunings, key=lambda it: client.run(port, case, TRIAL_SECONDS, it).cpu_us)


def median(readings: Sequence[Reading]) -> Reading:
    return Reading(*map(statistics.median, zip(*map(astuple, readings), strict=True)))


def measure(case: Case, port: int, clients: Sequence[Client], seconds: float, runs: int) -> Row:
    """A client that fails is reported and left out of this row, so that the rest still count."""
    row = Row(case)
    readings: dict[Client, list[Reading]] = {
        client: [] for client in clients if client.can_run(case)
    }
    # Interleaved, so that a slow spell of the machine falls on every client alike.
    for _ in range(runs):
        for client in list(readings):
            try:
                if client not in row.tunings:
                    row.tunings[client] = cheapest_tuning(client, port, case)
                readings[client].append(client.run(port, case, seconds, row.tunings[client]))
            except BenchError as error:
                print(error, file=sys.stderr)
                row.failed.add(client)
                del readings[client]
    row.readings = {client: median(each) for client, each in readings.items()}
    return row


def measure_vector_decoding() -> tuple[float, float]:
    """Returns the nanoseconds to decode one vector, and to copy its bytes."""
    done = subprocess.run(pinned(CLIENT_CORE, BIN / "bench-vector-decode"), stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise BenchError(f"bench-vector-decode ended with status {done.returncode}")
    reading = json.loads(done.stdout)
    return reading["decode_ns"], reading["memcpy_ns"]
