"""The tables that the clients read and write, as the CQL that creates and fills them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import values as v
from values import BIGINT, BOOLEAN, DOUBLE, FLOAT, INT, TIMESTAMP, UUID, Kind, Value

# These match ../workload.hpp.
KEY_COUNT = 4096
VECTOR_DIMENSION = 1536


@dataclass(frozen=True)
class Page:
    """One partition, of rows that have an id and these columns."""

    table: str
    rows: int
    columns: dict[str, Kind] = field(compare=False)

    @cached_property
    def content(self) -> list[Value]:
        kinds = [BIGINT, *self.columns.values()]
        return [v.joined("*", (kind.value(n) for kind in kinds)) for n in range(self.rows)]

    @property
    def tally(self) -> int:
        return sum(row.tally for row in self.content)

    @property
    def names(self) -> str:
        return ", ".join(["id", *self.columns])

    def definitions(self) -> Iterator[str]:
        for kind in self.columns.values():
            yield from kind.definitions
        listed = "".join(f"{name} {kind.cql}, " for name, kind in self.columns.items())
        yield (
            f"CREATE TABLE IF NOT EXISTS bench.{self.table}"
            f" (p bigint, id bigint, {listed}PRIMARY KEY (p, id))"
        )

    def inserts(self) -> Iterator[str]:
        """With literals, because the canned server does not run a prepared write."""
        for row in self.content:
            yield f"INSERT INTO bench.{self.table} (p, {self.names}) VALUES (0, {row.literal})"


def page(table: str, rows: int, *kinds: Kind) -> Page:
    return Page(table, rows, {f"c{place}": kind for place, kind in enumerate(kinds, 1)})


def of_columns(count: int) -> Page:
    """The id is the first of them."""
    cycle = [BIGINT, INT, DOUBLE, v.text(12)]
    return page(f"columns_{count}", 500, *(cycle[place % 4] for place in range(1, count)))


def of_one_value(size: int) -> Page:
    return page(f"blob_{size}", 1, v.blob(size))


def of_collections(table: str, rows: int, size: int) -> Page:
    keys = v.text(6)
    kinds = v.list_of(INT, 2 * size), v.set_of(keys, size), v.map_of(keys, BIGINT, size)
    return page(table, rows, *kinds)


def drawn(table: str, chance: random.Random) -> Page:
    """A shape that nobody has tuned to, of the types that every client can read dynamically."""

    def kind() -> Kind:
        size, items, keys = round(2 ** chance.uniform(0, 9)), chance.randint(1, 12), v.text(6)
        # Some drivers read null as zero, so it goes only where the two have the same tally.
        may_be_null = [INT, BIGINT, v.text(size), v.blob(size), v.list_of(INT, items)]
        may_be_null += [v.set_of(keys, items), v.map_of(keys, BIGINT, items)]
        nulls = [v.nullable(chance.choice(may_be_null), chance.randint(2, 5)) for _ in range(3)]
        return chance.choice([DOUBLE, BOOLEAN, TIMESTAMP, UUID, *may_be_null, *nulls])

    kinds = [kind() for _ in range(chance.randint(2, 30))]
    return page(table, round(2 ** chance.uniform(4, 10)), *kinds)


# The canned server starts with this table, and with `kv`.
WIDE = Page(
    "wide",
    5000,
    {"ts": TIMESTAMP, "score": DOUBLE, "flag": BOOLEAN, "name": v.text(24), "tag": UUID},
)
LONG = Page("long", 10 * WIDE.rows, WIDE.columns)

PLACE = v.user_type("place", street=v.text(16), zip=INT, height=DOUBLE)
PERSON = v.user_type("person", name=v.text(12), home=PLACE, earlier=v.list_of(PLACE, 3))
NULLS = page("nulls", 2000, *(v.nullable(kind, 2) for kind in (INT, DOUBLE, v.text(24), BIGINT)))
LARGE_COLLECTIONS = of_collections("large_collections", 4, 5000)

# Each is read as the shape that has its table's name.
FAMILIES = [
    page("nested", 1000, PERSON),
    page("vectors", 50, v.vector_of(FLOAT, VECTOR_DIMENSION)),
    page("numbers", 2000, v.integer("tinyint", 100), v.integer("smallint"), INT, FLOAT, DOUBLE),
    page("strings", 2000, v.text(24), v.text(8, "ascii"), v.blob(32)),
    page(
        "times",
        2000,
        TIMESTAMP,
        v.other("date", lambda _: "'2024-02-29'"),
        v.other("time", lambda n: n * 10**9),
        v.other("duration", lambda n: f"1mo{n}d{n}s"),
    ),
    page(
        "ids",
        2000,
        UUID,
        v.other("timeuuid", lambda n: f"{n:08x}-6f1c-11ee-9d27-3a80c1e45b96"),
        v.other("inet", lambda n: f"'192.0.2.{n % 256}'"),
        v.other("inet", lambda n: f"'2001:db8::{n:x}'"),
    ),
    page(
        "decimals",
        2000,
        v.other("varint", lambda n: n * 10**20),
        v.other("decimal", lambda n: f"{n * 7}.{n % 100:02}"),
    ),
    of_collections("collections", 2000, 4),
    page("records", 2000, v.tuple_of(INT, v.text(8), DOUBLE), PLACE),
]


def schema_and_rows(pages: Sequence[Page], is_canned: bool) -> tuple[list[str], list[str]]:
    """Returns the statements to run in order, and then those to run in any."""
    pages = [each for each in dict.fromkeys(pages) if each != WIDE or not is_canned]
    schema = [
        "CREATE KEYSPACE IF NOT EXISTS bench"
        " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
        "CREATE TABLE IF NOT EXISTS bench.kv (k bigint PRIMARY KEY, v text)",
        "CREATE TABLE IF NOT EXISTS bench.uploads (k bigint PRIMARY KEY, v blob)",
        *(definition for each in pages for definition in each.definitions()),
    ]
    rows = [insert for each in pages for insert in each.inserts()]
    if not is_canned:
        rows += [f"INSERT INTO bench.kv (k, v) VALUES ({k}, '{k:064}')" for k in range(KEY_COUNT)]
    return schema, rows
