"""Holds results against the project's targets."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from cases import COST_SECTIONS, SCALINGS, SCAN, Section
from clients import BUSY, CQLPP, DATASTAX, FLOOR, PEERS, V5, Client, Resident
from footprint import footprint
from formatting import number
from results import Results, Row, ratio

NOISE = 1.15  # what a figure may be off by where the target is "no worse"
IDLE_NOISE_US = 1000  # of CPU time a second, below which a client does nothing

OVER_DATASTAX = {
    "callbacks 1024": 5,
    "callbacks 64": 2.5,
    "callbacks 1": 1.2,
    "futures 1024": 4,
    "futures 64": 2.5,
    "8 answers a write, 1024": 2,
    "scan as views": 2,
}
PIPELINED = [f"{way} {depth}" for way in ("callbacks", "futures") for depth in (64, 1024)]

type Figures = Mapping[str, float | None]  # by what each is of; None if it was not measured


@dataclass(frozen=True)
class Target:
    title: str
    figures: Figures
    limit: float
    is_least: bool = True  # whether the limit is a lower one
    unit: str = "x"

    def verdict(self) -> str:
        """Shows every figure that misses, or else the worst."""
        known = {name: value for name, value in self.figures.items() if value is not None}
        sign = 1 if self.is_least else -1
        worst_first = sorted(known, key=lambda name: sign * known[name])
        missed = [name for name in worst_first if sign * known[name] < sign * self.limit]
        is_complete = known and len(known) == len(self.figures)
        word = "**MISSED**" if missed else "Met" if is_complete else "Not measured"
        shown = "; ".join(
            f"{name} {number(round(known[name], 4), self.unit)}".strip()
            for name in missed or worst_first[:1]
        )
        wanted = f"{self.title} {'≥' if self.is_least else '≤'} {self.limit}{self.unit}"
        return f"- {word}: {wanted}" + (f" ({shown})" if shown else "")


def against_each_peer(results: Results) -> Iterator[Target]:
    def over(row: str, peer: Client) -> float | None:
        return ratio(results.value(row, peer), results.value(row, CQLPP))

    for row, limit in OVER_DATASTAX.items():
        yield Target(f"DataStax over cqlpp, {row},", {"": over(row, DATASTAX)}, limit)
    for peer in PEERS:
        if peer != DATASTAX:
            figures = {row: over(row, peer) for row in PIPELINED}
            yield Target(f"{peer.title} over cqlpp, 64 and 1,024 in flight,", figures, 2)


def allocations(results: Results) -> Iterator[Target]:
    # Not quite 0, because the session's timers and the meter allocate now and then.
    for way, limit in ("callbacks", 0.01), ("futures", 1):
        rows = [f"{way} {depth}" for depth in (1, 64, 1024)]
        figures = {row: results.value(row, CQLPP, "allocations") for row in rows}
        yield Target(f"Allocations for a request with {way}", figures, limit, False, "")


def over_best_peer(row: Row, field: str, *, more_is_better: bool = False) -> float | None:
    best = (max if more_is_better else min)(row.of_peers(field), default=None)
    return ratio(row.value(CQLPP, field), best)


def on_cassandra(results: Results) -> Iterator[Target]:
    rows = {
        row.case.name: row
        for row in results.section(Section.WIRES)
        if row.case.server.kind == "cassandra"
    }
    rates = {
        name: over_best_peer(it, "per_second", more_is_better=True) for name, it in rows.items()
    }
    tails = {name: over_best_peer(it, "p99_us") for name, it in rows.items()}
    yield Target("Lead on Cassandra", {name: it.lead() for name, it in rows.items()}, 2)
    yield Target("Throughput there, over the best peer's,", rates, round(1 / NOISE, 2))
    yield Target("p99 there, over the best peer's,", tails, NOISE, False)


def whole_table(results: Results) -> Iterator[Target]:
    leads = results.leads()
    mean = statistics.geometric_mean(leads.values()) if leads else None
    yield Target(f"Lead in each of {len(leads)} rows", leads, 1)
    yield Target("Geometric mean of the leads", {"": mean}, 2)
    cramped = {
        row.case.name: ratio(row.value(CQLPP), floor)
        for row in results.section(*COST_SECTIONS)
        if (floor := row.value(FLOOR)) and any(peer < 2 * floor for peer in row.of_peers())
    }
    yield Target("cqlpp over the floor, where that leaves no room for 2x,", cramped, 1.2, False)


def among_ways(results: Results) -> Iterator[Target]:
    alike: dict[object, dict[str, float]] = defaultdict(dict)
    for row in results.section(*COST_SECTIONS):
        case = row.case
        if (cost := row.value(CQLPP)) and (case.section == Section.CALLING or case == SCAN):
            is_off_loop = case.way in ("future", "bulk")
            # The machine's speed drifts between rows. The floor of each does the same job.
            cost /= row.value(FLOOR) or 1
            alike[case.by_hand().work, case.in_flight, is_off_loop, case.threads][case.name] = cost
    dearness = {
        f"{name} over {min(costs, key=costs.__getitem__)}": cost / min(costs.values())
        for costs in alike.values()
        for name, cost in costs.items()
        if cost > min(costs.values())
    }
    yield Target("A way of calling over the cheapest like it", dearness, 2, False)
    on_v5 = {
        row.case.name: ratio(row.value(V5), row.value(CQLPP))
        for row in results.section(Section.CALLING)
        if row.case.on_v5
    }
    yield Target("A point request on v5 over v4", on_v5, 1.15, False)


def latencies(results: Results) -> Iterator[Target]:
    lone, paced = {}, {}
    for row in results.section(Section.LATENCY):
        field = row.case.yardstick
        best = min(row.of_peers(field), default=None)
        if row.case.way == "paced":
            ours = [value for client in (CQLPP, BUSY) if (value := row.value(client, field))]
            paced[row.case.name] = ratio(min(ours, default=None), best)
        else:
            lone[row.case.name] = ratio(row.value(BUSY, field), best)
    yield Target("A lone request's p50, busy-polling, over the best peer's", lone, 1, False)
    yield Target("Open-loop p99, polling or not, over the best peer's", paced, NOISE, False)


def footprints(results: Results) -> Iterator[Target]:
    theirs = [footprint(results, peer) for peer in PEERS if not isinstance(peer, Resident)]
    figures = {
        title: ratio(ours, min((best for it in theirs if (best := it[title])), default=None))
        for title, ours in footprint(results, CQLPP).items()
        if "CPU" not in title or (ours or 0) > IDLE_NOISE_US
    }
    yield Target("Connecting, memory and idling, over the best peer's,", figures, NOISE, False)


def scalings(results: Results) -> Iterator[Target]:
    growth = {}
    for scaling in SCALINGS:
        usual, tenfold = (results.value(it.name, CQLPP, scaling.field) for it in scaling.cases())
        growth[scaling.title] = ratio(tenfold, usual and usual * scaling.growth)
    yield Target("Growth at ten times the size, over that allowed,", growth, NOISE, False)


def verdicts(results: Results) -> str:
    groups = against_each_peer, allocations, on_cassandra, whole_table, among_ways
    lines = [
        target.verdict()
        for group in (*groups, latencies, footprints, scalings)
        for target in group(results)
    ]
    rows = results.rows.values()
    missing = [
        peer.title
        for peer in PEERS
        if any(
            peer.takes_part(row.case) and not peer.lacks_feature(row.case) and not row.reading(peer)
            for row in rows
        )
    ]
    caveat = f"\n\nNot measured in every row, so no target is met against: {', '.join(missing)}."
    listed = "\n".join(lines)
    return f"### Verdicts\n\n{listed}{caveat if missing else ''}"
