"""Where the programs are, and how each side is placed on the machine."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
BIN = BUILD / "release/bin"

# The first and the last are the least likely to be two threads of one physical core.
SERVER_CORE = min(os.sched_getaffinity(0))
CLIENT_CORE = max(os.sched_getaffinity(0))


class BenchError(Exception):
    """A server or a client did not do its part."""


def pinned(core: int, *command: object) -> list[str]:
    return ["taskset", "--cpu-list", str(core), *map(str, command)]


def sharpen_timers() -> None:
    """Has the kernel end the sleeps of this process and its children on time, not 50 µs late."""
    Path("/proc/self/timerslack_ns").write_text("1")
