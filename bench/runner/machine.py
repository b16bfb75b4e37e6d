"""Where the programs are, and which core each side runs on."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build/release/bin"

# The first and the last are the least likely to be two threads of one physical core.
SERVER_CORE = min(os.sched_getaffinity(0))
CLIENT_CORE = max(os.sched_getaffinity(0))


class BenchError(Exception):
    """A server or a client did not do its part."""


def pinned(core: int, *command: object) -> list[str]:
    return ["taskset", "--cpu-list", str(core), *map(str, command)]
