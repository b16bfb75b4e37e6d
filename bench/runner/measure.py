"""Measures one row: tunes each peer, then runs all the clients in turn, several times."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from cases import Case, Section
from clients import Client
from launcher import Launcher
from machine import BIN, CLIENT_CORE, BenchError, pinned
from results import Cell, Reading, Row

TRIAL_SECONDS = 0.1
TRIAL_WARM_UP_SECONDS = 0.05


def stretch(case: Case) -> int:
    """How many times the usual length a run takes, where it is about rare events."""
    return 3 if case.way in ("paced", "idle") or case.server.kind == "cassandra" else 1


def traffic(case: Case) -> tuple[object, ...]:
    """All that decides a peer's best tuning, which is about how it writes and schedules."""
    plain = replace(case.by_hand(), name="", on_v5=False, page=None, shape="")
    return replace(plain, section=Section.CALLING), case.yardstick


@dataclass
class Bench:
    launcher: Launcher
    clients: Sequence[Client]
    seconds: float
    runs: int
    _tunings: dict[tuple[object, ...], str] = field(default_factory=dict)

    def measure(self, case: Case, port: int) -> Row:
        """A client that fails is reported and left out of this row; the rest still count."""
        cells = {client: Cell() for client in self.clients if client.takes_part(case)}
        for client, cell in cells.items():
            if client.lacks_feature(case):
                cell.excuse = "lacks it"
            elif not client.program.exists():
                cell.excuse = "absent"
        # Interleaved, so that a slow spell of the machine falls on every client alike.
        for _ in range(self.runs):
            for client, cell in cells.items():
                if not cell.excuse:
                    self._add_run(cell, client, case, port)
        return Row(case, {client.name: cell for client, cell in cells.items()})

    def _add_run(self, cell: Cell, client: Client, case: Case, port: int) -> None:
        try:
            cell.tuning = self._best_tuning(client, case, port)
            cell.runs.append(self._run(client, case, port, cell.tuning, self.seconds))
        except BenchError as error:
            print(error, file=sys.stderr)
            cell.runs, cell.excuse = [], "failed"

    def _run(self, client: Client, case: Case, port: int, tuning: str, seconds: float) -> Reading:
        arguments = [f"port={port}", *client.arguments(case), *tuning.split()]
        return self.launcher.run(client, arguments, seconds * stretch(case))

    def _best_tuning(self, client: Client, case: Case, port: int) -> str:
        def trial(tuning: str) -> float:
            briefly = f"{tuning} warm_up={TRIAL_WARM_UP_SECONDS}"
            reading = self._run(client, case, port, briefly, min(TRIAL_SECONDS, self.seconds))
            return float(getattr(reading, case.yardstick))

        if len(client.tunings) == 1:
            return client.tunings[0]
        key = client, *traffic(case)
        if key not in self._tunings:
            self._tunings[key] = min(client.tunings, key=trial)
        return self._tunings[key]


def measure_vector_decoding() -> list[float]:
    """Returns the nanoseconds to decode one vector, and to copy its bytes."""
    done = subprocess.run(pinned(CLIENT_CORE, BIN / "bench-vector-decode"), stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise BenchError(f"bench-vector-decode ended with status {done.returncode}")
    reading = json.loads(done.stdout)
    return [reading["decode_ns"], reading["memcpy_ns"]]
