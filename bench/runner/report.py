"""Turns results into Markdown tables."""

from collections.abc import Iterator

from cases import COST_SECTIONS, SCALINGS, Case, Section
from clients import BUSY, CQLPP, FLOOR, PEERS, V5, Client
from footprint import footprint
from formatting import NOT_MEASURED, markdown, number
from results import Results, Row, ratio
from tables import VECTOR_DIMENSION

LEGEND = """\
Figures are client CPU time, user and system over all threads: µs for a request, or ns for a row of
a page. "Lead" is the best peer's over cqlpp's, on v4; "Allocs" are cqlpp's for a request. In a row
marked † the floor and the peers do the job by hand, with a prepared statement and callbacks."""

FOOTPRINT_NOTE = """\
Memory is the peak resident size. Java's figures are those of a JVM that is already warm, and its
memory is only the live heap, so the verdict leaves them out."""

type Lines = list[dict[str, str]]


def excuse(row: Row, client: Client) -> str:
    cell = row.cells.get(client.name)
    return cell.excuse if cell else NOT_MEASURED


def cpu_cell(row: Row, client: Client) -> str:
    if (cpu_us := row.value(client)) is None:
        return excuse(row, client)
    return number(cpu_us * 1000 / row.case.rows if row.case.rows > 1 else cpu_us)


def label(case: Case) -> str:
    return case.name + (" †" if case.by_hand() != case else "")


def cost_line(row: Row) -> dict[str, str]:
    allocations = row.value(CQLPP, "allocations")
    return {
        "Row": label(row.case),
        "In": "ns" if row.case.rows > 1 else "µs",
        **{client.title: cpu_cell(row, client) for client in (FLOOR, CQLPP, V5, *PEERS)},
        "Lead": number(row.lead(), "x"),
        "Allocs": NOT_MEASURED if allocations is None else f"{allocations:,.2f}",
    }


def by_client(row: Row, title: str, field: str, *clients: Client) -> dict[str, str]:
    cells = {
        client.title: number(value) if (value := row.value(client, field)) else excuse(row, client)
        for client in clients
    }
    return {"Row": row.case.name, "Figure": title, **cells}


def load_lines(results: Results) -> Lines:
    figures = {"per_second": "a second", "p50_us": "p50 µs", "p99_us": "p99 µs"}
    return [
        by_client(row, title, field, CQLPP, *PEERS)
        for row in results.section(*COST_SECTIONS)
        if row.case.server.kind == "cassandra" or row.case.name == "callbacks 1024"
        for field, title in figures.items()
    ]


def latency_lines(results: Results) -> Lines:
    figures = {"p50_us": "p50 µs", "p99_us": "p99 µs", "p999_us": "p99.9 µs", "cpu_us": "CPU µs"}
    return [
        by_client(row, title, field, CQLPP, BUSY, *PEERS)
        for row in results.section(Section.LATENCY)
        for field, title in figures.items()
    ]


def footprint_lines(results: Results) -> Lines:
    if not results.section(Section.FOOTPRINT):
        return []
    figures = {client.title: footprint(results, client) for client in (CQLPP, *PEERS)}
    return [
        {"Figure": title, **{client: number(each[title]) for client, each in figures.items()}}
        for title in figures[CQLPP.title]
    ]


def scaling_lines(results: Results) -> Lines:
    lines = []
    for scaling in SCALINGS:
        usual, tenfold = (results.value(it.name, CQLPP, scaling.field) for it in scaling.cases())
        floor, larger_floor = (results.value(it.name, FLOOR) for it in scaling.cases())
        if usual or tenfold:
            lines.append(
                {
                    "Usual size": scaling.title,
                    "Figure": "µs a request" if scaling.field == "cpu_us" else "peak KiB",
                    "At it": number(usual),
                    "At ten times": number(tenfold),
                    "Growth": number(ratio(tenfold, usual), "x"),
                    "Allowed": f"{scaling.growth}x",
                    "The floor's": number(ratio(larger_floor, floor), "x"),
                }
            )
    return lines


def notes(results: Results) -> Iterator[str]:
    for row in results.section(Section.SHAPES):
        if (page := row.case.page) and row.case.name.startswith("drawn"):
            types = ", ".join(kind.cql for kind in page.columns.values())
            yield f"With seed {results.seed}, {row.case.name} is {page.rows} rows of `{types}`."
    if results.vector_ns:
        decode_ns, memcpy_ns = results.vector_ns
        yield (
            f"Decoding a vector of {VECTOR_DIMENSION:,} floats takes {number(decode_ns)} ns, which"
            f" is {number(decode_ns / memcpy_ns)}x the {number(memcpy_ns)} ns of memcpy."
        )


def paragraphs(results: Results) -> Iterator[str]:
    """Leaves out the tables that would be empty."""

    def table(title: str, lines: Lines, text_columns: int, *below: str) -> list[str]:
        return [f"### {title}", markdown(lines, text_columns), *below] if lines else []

    if results.section(*COST_SECTIONS):
        yield LEGEND
    for section in COST_SECTIONS:
        below = notes(results) if section == Section.SHAPES else ()
        yield from table(section.value, list(map(cost_line, results.section(section))), 2, *below)
    yield from table("Throughput and latency under load", load_lines(results), 2)
    yield from table(Section.LATENCY.value, latency_lines(results), 2)
    yield from table(Section.FOOTPRINT.value, footprint_lines(results), 1, FOOTPRINT_NOTE)
    yield from table(Section.SCALING.value, scaling_lines(results), 2)
