"""What a client costs apart from its requests, worked out from the readings of several rows."""

from cases import IDLE, IDLE_AMONG_MANY
from clients import Client
from results import Results


def footprint(results: Results, client: Client) -> dict[str, float | None]:
    """Returns figures by their titles. Less is better in each."""

    def kib_each(fewer: str, more: str, difference: int) -> float | None:
        before, after = (results.value(row, client, "peak_kib") for row in (fewer, more))
        return None if before is None or after is None else max(0, after - before) / difference

    idle = results.rows[IDLE.name].reading(client) if IDLE.name in results.rows else None
    many, nodes = IDLE_AMONG_MANY.name, IDLE_AMONG_MANY.server.nodes
    return {
        "ms to connect and prepare": idle.connect_ms if idle else None,
        f"the same, {nodes} nodes": results.value(many, client, "connect_ms"),
        "MiB when idle": idle.peak_kib / 1024 if idle else None,
        "KiB for each connection": kib_each(IDLE.name, many, nodes - 1),
        "KiB for each request in flight": kib_each("callbacks 64", "callbacks 1024", 1024 - 64),
        "µs of CPU a second when idle": idle.cpu_us * idle.per_second if idle else None,
    }
