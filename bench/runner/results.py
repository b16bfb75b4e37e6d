"""What a run measured. Tables, verdicts and the chart are made from this alone."""

import json
import statistics
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path

from cases import COST_SECTIONS, Case, Section, all_cases
from clients import CQLPP, PEERS, Client


@dataclass(frozen=True)
class Reading:
    """What a client's meter prints. CPU time and allocations are per request."""

    cpu_us: float
    per_second: float
    p50_us: float
    p99_us: float
    p999_us: float
    connect_ms: float
    peak_kib: float
    allocations: float = 0  # only the clients in C++ count them


@dataclass
class Cell:
    """One client in one row."""

    runs: list[Reading] = field(default_factory=list)
    tuning: str = ""
    excuse: str = ""  # why there are no runs: "absent", "lacks it" or "failed"


@dataclass
class Row:
    case: Case
    cells: dict[str, Cell] = field(default_factory=dict)  # by the name of the client

    def reading(self, client: Client) -> Reading | None:
        """Has the median of each field."""
        cell = self.cells.get(client.name)
        if cell is None or not cell.runs:
            return None
        return Reading(*map(statistics.median, zip(*map(astuple, cell.runs), strict=True)))

    def value(self, client: Client, name: str = "cpu_us") -> float | None:
        reading = self.reading(client)
        return getattr(reading, name) if reading else None

    def of_peers(self, name: str = "cpu_us") -> list[float]:
        return [value for peer in PEERS if (value := self.value(peer, name)) is not None]

    def lead(self) -> float | None:
        """The best peer's CPU time over cqlpp's."""
        return ratio(min(self.of_peers(), default=None), self.value(CQLPP))


def ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above is not None and below else None


@dataclass
class Results:
    seed: int
    rows: dict[str, Row] = field(default_factory=dict)  # by the name of the case
    vector_ns: list[float] = field(default_factory=list)  # to decode one, and to copy its bytes

    def section(self, *sections: Section) -> list[Row]:
        """In the order of the cases, whatever that of measuring was."""
        names = [case.name for case in all_cases(self.seed) if case.section in sections]
        return [self.rows[name] for name in names if name in self.rows]

    def value(self, row: str, client: Client, name: str = "cpu_us") -> float | None:
        return self.rows[row].value(client, name) if row in self.rows else None

    def leads(self) -> dict[str, float]:
        rows = self.section(*COST_SECTIONS)
        return {row.case.name: lead for row in rows if (lead := row.lead())}

    def save(self, path: Path) -> None:
        rows = {
            name: {client: asdict(cell) for client, cell in row.cells.items()}
            for name, row in self.rows.items()
        }
        saved = {"seed": self.seed, "vector_ns": self.vector_ns, "rows": rows}
        path.write_text(json.dumps(saved, indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> Results:
        saved = json.loads(path.read_text())
        results = Results(saved["seed"], vector_ns=saved["vector_ns"])
        for case in all_cases(results.seed):
            for client, cell in saved["rows"].get(case.name, {}).items():
                runs = [Reading(**run) for run in cell["runs"]]
                row = results.rows.setdefault(case.name, Row(case))
                row.cells[client] = Cell(runs, cell["tuning"], cell["excuse"])
        return results
