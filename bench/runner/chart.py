"""Draws each peer's CPU time over cqlpp's, for every row, as an SVG for light and dark pages."""

import math
import statistics
from collections.abc import Iterator
from html import escape

from cases import COST_SECTIONS
from clients import CQLPP, PEERS
from results import Results, Row, ratio

WIDTH, PLOT_LEFT, PLOT_RIGHT, PLOT_TOP, LINE = 860, 190, 755, 96, 15
TICKS = 0.5, 1, 2, 5, 10, 20, 50, 100, 200

# The peers differ in shape as well as in colour.
MARKS = {
    "datastax": ("#d55e00", "M-3.5 -3.5h7v7h-7z"),
    "rust": ("#0f8fd6", "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0 -8 0z"),
    "java": ("#cc79a7", "M0 -4.5l4.5 8h-9z"),
    "go": ("#009e73", "M0 -5l5 5l-5 5l-5 -5z"),
}

STYLE = """<style>
svg { --paper: #ffffff; --ink: #1f2328; --grid: #d8dee4; --bar: #c6d4e6 }
@media (prefers-color-scheme: dark) {
  svg { --paper: #0d1117; --ink: #e6edf3; --grid: #30363d; --bar: #2f4566 }
}
text { font: 11px sans-serif; fill: #1f2328; fill: var(--ink) }
.title { font-size: 15px; font-weight: bold }
.heading { font-weight: bold }
.paper { fill: #ffffff; fill: var(--paper) }
.bar { fill: #c6d4e6; fill: var(--bar) }
.grid { stroke: #d8dee4; stroke: var(--grid) }
.even { stroke: #1f2328; stroke: var(--ink) }
</style>"""


def x_of(times: float) -> float:
    """On a logarithmic scale. What is off it sits at its end."""
    share = math.log(times / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(PLOT_LEFT + min(max(share, 0), 1) * (PLOT_RIGHT - PLOT_LEFT), 1)


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "label") -> str:
    return (
        f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}" class="{style}">{escape(words)}</text>'
    )


def mark(peer: str, x: float, y: float) -> str:
    colour, path = MARKS[peer]
    return f'<path transform="translate({x} {y})" fill="{colour}" d="{path}"/>'


def heading(results: Results) -> Iterator[str]:
    yield text(12, 20, "Client CPU time of each driver, as a multiple of cqlpp's", style="title")
    if leads := results.leads():
        mean = statistics.geometric_mean(leads.values())
        summary = f"Bars end at the best peer. Their geometric mean is {mean:.1f}x."
        yield text(12, 40, f"Right of the line at 1x, cqlpp costs less. {summary}")
    for place, peer in enumerate(PEERS):
        yield mark(peer.name, PLOT_LEFT + 100 * place, 62)
        yield text(PLOT_LEFT + 100 * place + 10, 62, peer.title)
    yield text(WIDTH - 12, PLOT_TOP - 10, "Best peer", "end", "heading")


def grid(bottom: int) -> Iterator[str]:
    for tick in TICKS:
        x, style = x_of(tick), "even" if tick == 1 else "grid"
        yield f'<path class="{style}" d="M{x} {PLOT_TOP}V{bottom}"/>'
        yield from (text(x, y, f"{tick}x", "middle") for y in (PLOT_TOP - 10, bottom + 10))


def row_of_marks(row: Row, lead: float, y: int) -> Iterator[str]:
    left, right = sorted([x_of(1), x_of(lead)])
    yield text(PLOT_LEFT - 10, y, row.case.name, "end")
    yield f'<rect class="bar" x="{left}" y="{y - 4}" width="{right - left:.1f}" height="8"/>'
    for peer in PEERS:
        if times := ratio(row.value(peer), row.value(CQLPP)):
            yield mark(peer.name, x_of(times), y)
    yield text(WIDTH - 12, y, f"{lead:.2f}x", "end")


def chart(results: Results) -> str:
    body: list[str] = []
    y = PLOT_TOP
    for section in COST_SECTIONS:
        if rows := [(row, lead) for row in results.section(section) if (lead := row.lead())]:
            y += LINE
            body.append(text(12, y, section.value, style="heading"))
            for row, lead in rows:
                y += LINE
                body += row_of_marks(row, lead, y)
            y += LINE // 2
    size = f'width="{WIDTH}" height="{y + 30}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {WIDTH} {y + 30}">'
    paper = f'<rect class="paper" {size}/>'
    return "\n".join([opening, STYLE, paper, *heading(results), *grid(y), *body, "</svg>", ""])
