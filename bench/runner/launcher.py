"""One run of one client, on the client's core."""

import json
import select
import shlex
import signal
import subprocess
from collections.abc import Sequence

from clients import Client, Resident
from machine import CLIENT_CORE, BenchError, pinned
from results import Reading

WARM_UP_SECONDS = 0.15

# What a run may take beyond its measurement: connecting, warming up and its last window.
GRACE_SECONDS = 15
RESIDENT_GRACE_SECONDS = 60


def timing(seconds: float) -> list[str]:
    """Later arguments override these."""
    return [f"warm_up={WARM_UP_SECONDS}", f"seconds={seconds}"]


class Launcher:
    """Keeps the resident clients until `close`, frozen between runs so that they are quiet."""

    def __init__(self) -> None:
        self._residents: dict[Client, subprocess.Popen[str]] = {}

    def run(self, client: Client, arguments: Sequence[str], seconds: float) -> Reading:
        arguments = [*timing(seconds), *arguments]
        if isinstance(client, Resident):
            output = self._ask(client, arguments, seconds + RESIDENT_GRACE_SECONDS)
        else:
            output = run_once(client, arguments, seconds + GRACE_SECONDS)
        try:
            return Reading(**json.loads(output))
        except ValueError:
            why = output.strip()[-500:]
            raise BenchError(f"{client.name} {shlex.join(arguments)} failed: {why}") from None

    def close(self) -> None:
        for client in list(self._residents):
            self._end(client)

    def _ask(self, client: Client, arguments: Sequence[str], limit: float) -> str:
        if client not in self._residents:
            self._residents[client] = subprocess.Popen(
                pinned(CLIENT_CORE, *client.command()),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        process = self._residents[client]
        assert process.stdin is not None and process.stdout is not None
        process.send_signal(signal.SIGCONT)
        print(*arguments, sep="\t", file=process.stdin, flush=True)
        if select.select([process.stdout], [], [], limit)[0] and (
            line := process.stdout.readline()
        ):
            process.send_signal(signal.SIGSTOP)
            return str(line)
        self._end(client)
        return "it stalled or ended"

    def _end(self, client: Client) -> None:
        with self._residents.pop(client) as process:
            process.kill()


def run_once(client: Client, arguments: Sequence[str], limit: float) -> str:
    """Returns the client's reading, or why there is none."""
    command = pinned(CLIENT_CORE, *client.command(), *arguments)
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=limit)
    except subprocess.TimeoutExpired:
        return "it stalled"
    return done.stdout if done.returncode == 0 else f"status {done.returncode}: {done.stderr}"
