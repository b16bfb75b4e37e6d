"""Turns measured rows into one Markdown table."""

import math
from collections.abc import Sequence

from cases import PAGE_ROWS, VECTOR_DIMENSION
from clients import ATTACHED, CLIENTS, CQLPP_V4, PEERS, Client
from measure import Row

LEGEND = """\
The columns from Floor to Rust are client CPU time, user and system over all threads, per request;
where it is in ns, that and the throughput are per row of a page. "vs" is a peer's CPU time over
that of cqlpp v4, which the columns up to "Peak MiB" also describe. Each peer runs with the tuning
that costs it the least CPU time, and each "Peer" column takes the better of the peers so tuned.
A batch is 16 inserts, lz4 is the scan with compression, and the rows from numbers to vectors each
read a page of one family of types."""

NOT_MEASURED = "-"


def number(value: float | None, unit: str = "") -> str:
    """Formats with three significant digits, or more where the whole part has them."""
    if value is None:
        return NOT_MEASURED
    decimals = max(0, 2 - math.floor(math.log10(value))) if value > 0 else 0
    return f"{value:,.{decimals}f}{unit}"


def cpu_cell(row: Row, client: Client) -> str:
    if reading := row.readings.get(client):
        if rows := PAGE_ROWS.get(row.case.workload):
            return number(reading.cpu_us * 1000 / rows, " ns")
        return number(reading.cpu_us, " µs")
    if row.case.workload in client.lacks:
        return "lacks it"
    if client in row.failed:
        return "failed"
    return NOT_MEASURED if client.program.exists() else "absent"


def cells(row: Row) -> dict[str, str]:
    """Returns the row's text by column heading."""
    case, ours = row.case, row.readings.get(CQLPP_V4)
    peers = [row.readings[peer] for peer in PEERS if peer in row.readings]
    per_answer = PAGE_ROWS.get(case.workload, 1)

    def ratio(peer: Client) -> str:
        theirs = row.readings.get(peer)
        return number(theirs.cpu_us / ours.cpu_us if ours and theirs else None, "x")

    return {
        "Server": str(case.server),
        "Work": case.workload,
        "Style": case.style,
        "In flight": str(case.in_flight),
        **{client.title: cpu_cell(row, client) for client in CLIENTS},
        **{f"vs {peer.title}": ratio(peer) for peer in PEERS},
        "Per second": number(ours.per_second * per_answer if ours else None),
        "p50 µs": number(ours.p50_us if ours else None),
        "p99 µs": number(ours.p99_us if ours else None),
        "Allocations": f"{ours.allocations:.2f}" if ours else NOT_MEASURED,
        "Peak MiB": number(ours.peak_kib / 1024 if ours else None),
        "Peer per second": number(max((p.per_second * per_answer for p in peers), default=None)),
        "Peer p99 µs": number(min((p.p99_us for p in peers), default=None)),
    }


def markdown(rows: Sequence[Row]) -> str:
    body = [cells(row) for row in rows]
    widths = {name: max(len(name), *(len(line[name]) for line in body)) for name in body[0]}
    heading = {name: name for name in widths}
    rule = {name: "-" * (width - 1) + ":" for name, width in widths.items()}
    lines = [
        "| " + " | ".join(line[name].rjust(width) for name, width in widths.items()) + " |"
        for line in [heading, rule, *body]
    ]
    return "\n".join([*lines, "", LEGEND])


def loop_table(rows: Sequence[Row]) -> str:
    def cell(row: Row, client: Client) -> str:
        if client not in row.readings or CQLPP_V4 not in row.readings:
            return cpu_cell(row, client)
        extra = row.readings[client].cpu_us / row.readings[CQLPP_V4].cpu_us - 1
        return f"{cpu_cell(row, client)} ({extra:+.0%})"

    lines = [["In flight", "Own thread", *(client.title for client in ATTACHED)], ["--:"] * 4]
    lines += [
        [str(row.case.in_flight), cpu_cell(row, CQLPP_V4), *(cell(row, each) for each in ATTACHED)]
        for row in rows
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def vector_note(decode_ns: float, memcpy_ns: float) -> str:
    return (
        f"Decoding a vector of {VECTOR_DIMENSION:,} floats takes {number(decode_ns, ' ns')}, which"
        f" is {number(decode_ns / memcpy_ns, 'x')} the {number(memcpy_ns, ' ns')} of memcpy."
    )
