"""The rows of the benchmark. Each varies one factor of the base case: `Case`'s defaults."""

import random
from dataclasses import dataclass, replace
from enum import Enum

import tables
from tables import LONG, WIDE, Page

KB = 1024
MB = 1024 * KB


class Section(Enum):
    """The values are the titles."""

    CALLING = "Ways of calling"
    SHAPES = "Shapes of data"
    WIRES = "Wires and servers"
    LATENCY = "Latency"
    FOOTPRINT = "Connecting, memory and idling"
    SCALING = "Scaling"


# Where the drivers are compared by CPU time.
COST_SECTIONS = (Section.CALLING, Section.SHAPES, Section.WIRES)


@dataclass(frozen=True)
class Server:
    kind: str = "canned"  # or "cassandra"
    answers_per_write: int | None = None
    tls: bool = False
    nodes: int = 1


CANNED = Server()


@dataclass(frozen=True)
class Case:
    """The fields from `work` on are those of ../options.hpp."""

    name: str
    section: Section = Section.CALLING
    server: Server = CANNED
    page: Page | None = None
    on_v5: bool = False  # whether cqlpp runs on that protocol too
    work: str = "select"
    way: str = "callback"
    loop: str = "own"
    shape: str = "wide"
    in_flight: int = 64
    threads: int = 1
    bytes: int = 0
    rate: int = 1000
    lz4: bool = False

    @property
    def rows(self) -> int:
        return self.page.rows if self.page else 1

    @property
    def yardstick(self) -> str:
        """The field of a reading that a peer is tuned for."""
        if self.section != Section.LATENCY:
            return "cpu_us"
        return "p99_us" if self.way == "paced" else "p50_us"

    def cql(self) -> str:
        if self.page:
            where = "" if self.way == "stream" else " WHERE p = ?"
            return f"SELECT {self.page.names} FROM bench.{self.page.table}{where}"
        if self.work in ("insert", "batch", "upload"):
            return f"INSERT INTO bench.{'uploads' if self.bytes else 'kv'} (k, v) VALUES (?, ?)"
        return "SELECT k, v FROM bench.kv WHERE k = ?"

    def arguments(self) -> list[str]:
        """Those that every client takes."""
        settings = {
            "work": self.work,
            "way": self.way,
            "cql": self.cql(),
            "shape": self.shape,
            "in_flight": self.in_flight,
            "threads": self.threads,
            "rows": self.rows,
            "tally": self.page.tally if self.page else 0,
            "bytes": self.bytes,
            "rate": self.rate,
            "tls": int(self.server.tls),
            "lz4": int(self.lz4),
        }
        return [f"{name}={value}" for name, value in settings.items()]

    def by_hand(self) -> Case:
        """The same job with a prepared statement and callbacks, where it uses more of cqlpp."""
        return replace(
            self,
            work="select" if self.work in ("text", "builder", "mapper") else self.work,
            way=self.way if self.way in ("future", "paced", "idle") else "callback",
            loop="own",
        )


def reading(name: str, page: Page, shape: str = "wide", in_flight: int = 8) -> Case:
    return Case(name, Section.SHAPES, page=page, work="page", shape=shape, in_flight=in_flight)


def size_name(size: int) -> str:
    return f"{size // MB} MB" if size >= MB else f"{size // KB} KB" if size >= KB else f"{size} B"


def value_read(size: int) -> Case:
    in_flight = 64 if size < 100 * KB else 4
    return reading(f"read {size_name(size)}", tables.of_one_value(size), "blob", in_flight)


def value_write(size: int) -> Case:
    read = value_read(size)
    return replace(read, name=f"write {size_name(size)}", page=None, work="upload", bytes=size)


SCAN = replace(reading("scan as views", WIDE), on_v5=True)


def calling() -> list[Case]:
    depths = 1, 64, 1024
    return [
        *(Case(f"callbacks {depth}", in_flight=depth, on_v5=True) for depth in depths),
        *(Case(f"futures {depth}", way="future", in_flight=depth) for depth in depths),
        *(Case(f"futures 64 from {n} threads", way="future", threads=n) for n in (2, 16)),
        Case("blocking from 16 threads", way="future", threads=16, in_flight=16),
        Case("coroutines", way="coroutine"),
        Case("Asio coroutines", way="awaitable", loop="asio"),
        Case("on an io_context", loop="asio"),
        Case("on libuv", loop="uv"),
        Case("text with values", work="text"),
        Case("builder", work="builder"),
        Case("mapper", work="mapper", shape="owned"),
        Case("insert", work="insert", on_v5=True),
        Case("batch of 16", work="batch"),
        Case("insert, futures 1024", work="insert", way="future", in_flight=1024),
        Case("bulk writer", work="insert", way="bulk", in_flight=1024),
        Case("scanner", page=WIDE, work="page", way="scanner", in_flight=8),
    ]


def shapes(seed: int) -> list[Case]:
    chance = random.Random(seed)
    sizes = 8, KB, 4 * MB
    return [
        SCAN,
        reading("scan as owning structs", WIDE, "owned"),
        reading("scan as cql::row", WIDE, "dynamic"),
        reading("1 column", tables.of_columns(1), "single"),
        reading("20 columns", tables.of_columns(20), "twenty"),
        reading("200 columns, cql::row", tables.of_columns(200), "dynamic"),
        *(replace(value_read(size), on_v5=size >= MB) for size in sizes),
        *(replace(value_write(size), on_v5=size >= MB) for size in sizes),
        reading("nulls", tables.NULLS, "nulls"),
        reading("large collections", tables.LARGE_COLLECTIONS, "collections"),
        *(reading(page.table, page, page.table) for page in tables.FAMILIES),
        *(reading(f"drawn {n}", tables.drawn(f"drawn_{n}", chance), "dynamic") for n in (1, 2)),
    ]


def wires() -> list[Case]:
    tls, cassandra = Server(tls=True), Server("cassandra")
    cases = [
        Case("LZ4 select", lz4=True),
        replace(SCAN, name="LZ4 scan", lz4=True),
        Case("TLS select", server=tls),
        replace(SCAN, name="TLS scan", server=tls),
        Case("30 nodes", server=Server(nodes=30)),
        Case("8 answers a write, 1024", server=Server(answers_per_write=8), in_flight=1024),
        Case("1 answer a write", server=Server(answers_per_write=1)),
        Case("Cassandra select 64", server=cassandra),
        Case("Cassandra select 1024", server=cassandra, in_flight=1024),
        Case("Cassandra insert 1024", server=cassandra, work="insert", in_flight=1024),
        replace(SCAN, name="Cassandra scan", server=cassandra),
    ]
    return [replace(case, section=Section.WIRES, on_v5=True) for case in cases]


def latencies() -> list[Case]:
    return [
        Case("lone callback", Section.LATENCY, in_flight=1),
        Case("lone blocking get", Section.LATENCY, way="future", in_flight=1),
        *(
            Case(f"open loop {rate}/s", Section.LATENCY, way="paced", rate=rate)
            for rate in (5000, 25000)
        ),
    ]


IDLE = Case("idle", Section.FOOTPRINT, way="idle")
IDLE_AMONG_MANY = replace(IDLE, name="idle, 30 nodes", server=Server(nodes=30))


@dataclass(frozen=True)
class Scaling:
    """cqlpp's work at a usual size, and at ten times that."""

    title: str
    usual: Case
    tenfold: Case
    field: str = "cpu_us"  # of a reading
    growth: int = 10  # how much that may grow

    def cases(self) -> list[Case]:
        sizes = {"usual": self.usual, "tenfold": self.tenfold}
        return [
            replace(case, name=f"{self.title}, {size}", section=Section.SCALING, on_v5=False)
            for size, case in sizes.items()
        ]


SCALINGS = [
    Scaling("5,000 rows in a page", SCAN, replace(SCAN, page=LONG)),
    Scaling(
        "20 columns as cql::row",
        reading("", tables.of_columns(20), "dynamic"),
        reading("", tables.of_columns(200), "dynamic"),
    ),
    Scaling("1 KB read", value_read(KB), value_read(10 * KB)),
    Scaling("400 KB read", value_read(400 * KB), value_read(4000 * KB)),
    Scaling("400 KB written", value_write(400 * KB), value_write(4000 * KB)),
    Scaling("1,024 in flight", Case("", in_flight=1024), Case("", in_flight=10240), growth=1),
    Scaling(
        "5,000 rows streamed",
        replace(SCAN, way="stream"),
        replace(SCAN, way="stream", page=LONG),
        field="peak_kib",
        growth=1,
    ),
]


def all_cases(seed: int) -> list[Case]:
    scaled = [case for scaling in SCALINGS for case in scaling.cases()]
    return [*calling(), *shapes(seed), *wires(), *latencies(), IDLE, IDLE_AMONG_MANY, *scaled]
