"""The rows of the benchmark."""

from dataclasses import dataclass
from itertools import product

# These match ../workload.hpp.
KEY_COUNT = 4096
VECTOR_DIMENSION = 1536
FAMILIES = ["numbers", "strings", "times", "ids", "decimals", "collections", "records", "vectors"]
PAGE_ROWS = {"scan": 5000, "lz4": 5000, **dict.fromkeys(FAMILIES, 2000), "vectors": 50}


@dataclass(frozen=True)
class Server:
    kind: str  # "canned" or "cassandra"
    answers_per_write: int | None = None
    tls: bool = False

    def __str__(self) -> str:
        suffix = f" ({self.answers_per_write} answers a write)" if self.answers_per_write else ""
        return self.kind + suffix + (" (TLS)" if self.tls else "")


@dataclass(frozen=True)
class Case:
    server: Server
    workload: str
    style: str
    in_flight: int
    compares_loops: bool = False  # cqlpp on each kind of event loop, instead of each driver

    def __str__(self) -> str:
        prefix = "loops " if self.compares_loops else ""
        return f"{prefix}{self.server} {self.workload} {self.style} {self.in_flight}"


def all_cases() -> list[Case]:
    """Returns every row, with those of one server next to each other."""
    shapes = list(product(["insert", "select", "scan"], ["callback", "future"], [1, 64, 1024]))
    canned = [Case(Server("canned"), *shape) for shape in shapes]
    canned.append(Case(Server("canned"), "batch", "callback", 64))
    canned += [Case(Server("canned"), page, "callback", 8) for page in ["lz4", *FAMILIES]]
    depths = 1, 64, 1024
    canned += [Case(Server("canned"), "select", "callback", each, True) for each in depths]
    secured = [Case(Server("canned", tls=True), "select", "callback", each) for each in depths]
    secured.append(Case(Server("canned", tls=True), "scan", "callback", 8))
    trickling = Case(Server("canned", answers_per_write=8), "select", "callback", 1024)
    cassandra = [Case(Server("cassandra"), *shape) for shape in shapes]
    # 1,024 pages are 450 MB: on one core Cassandra would measure only its own queue.
    feasible = [case for case in cassandra if (case.workload, case.in_flight) != ("scan", 1024)]
    return [*canned, trickling, *secured, *feasible]
