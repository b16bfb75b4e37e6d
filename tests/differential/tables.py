"""Random tables, and the statements that make and change them."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from cql_types import COLLECTIONS, Type, random_type


@dataclass
class Column:
    name: str
    type: Type
    static: bool = False
    pool: tuple[str, ...] = ()  # the few values that a key column takes

    def __str__(self) -> str:
        return f"{self.name} {self.type}{' STATIC' if self.static else ''}"

    def literal(self, chance: Random) -> str:
        return chance.choice(self.pool) if self.pool else self.type.literal(chance)


class Table:
    """A table is `timed` if the client gives each write its timestamp. The others have conditions,
    whose writes take the server's, so that `writetime` cannot be compared."""

    def __init__(self, chance: Random, number: int) -> None:
        self.chance, self.name = chance, f"t{number}"
        self.counters = number % 10 == 4
        self.timed = not self.counters and number % 2 == 1
        self.user_types: list[Type] = []
        if number % 3 == 0:
            fields = [random_type(chance, [], 1) for _ in range(chance.randint(1, 3))]
            self.user_types.append(Type("user type", fields, user_name=f"u{number}"))
        self.partition = [self.key_column(f"p{i}", 2) for i in range(chance.choice([1, 1, 2]))]
        self.clustering = [
            self.key_column(f"c{i}", 3) for i in range(chance.choice([0, 1, 2, 2, 3]))
        ]
        self.descending = [chance.random() < 0.4 for _ in self.clustering]
        self.values = [self.value_column(f"v{i}") for i in range(chance.randint(3, 6))]
        self.values[0].static = False
        self.added = 0
        self.expiring = not self.counters and chance.random() < 0.15

    @property
    def columns(self) -> list[Column]:
        return self.partition + self.clustering + self.values

    def key_column(self, name: str, size: int) -> Column:
        kind = random_type(self.chance, self.user_types, key=True)
        return Column(name, kind, pool=tuple(kind.literal(self.chance) for _ in range(size)))

    def value_column(self, name: str) -> Column:
        kind = Type("counter", []) if self.counters else random_type(self.chance, self.user_types)
        if self.user_types and not self.counters and name == "v1":
            kind = Type("user type", self.user_types[0].parts, False, self.user_types[0].user_name)
        return Column(name, kind, bool(self.clustering) and self.chance.random() < 0.25)

    def creation(self) -> Iterator[str]:
        for each in self.user_types:
            fields = ", ".join(f"f{i} {part}" for i, part in enumerate(each.parts))
            yield f"CREATE TYPE {each.user_name} ({fields})"
        key = [f"({', '.join(c.name for c in self.partition)})", *(c.name for c in self.clustering)]
        options = ["comment = 'generated'"]
        if any(self.descending):
            order = zip(self.clustering, self.descending, strict=True)
            spelled = ", ".join(f"{c.name} {'DESC' if down else 'ASC'}" for c, down in order)
            options.append(f"CLUSTERING ORDER BY ({spelled})")
        if self.expiring:
            options.append("default_time_to_live = 300")
        columns = ", ".join(map(str, self.columns))
        yield (
            f"CREATE TABLE {self.name} ({columns}, PRIMARY KEY ({', '.join(key)}))"
            f" WITH {' AND '.join(options)}"
        )
        if self.chance.random() < 0.5:
            yield self.index()

    def index(self) -> str:
        column = self.chance.choice([c for c in self.values if not c.static])
        target = column.name
        if column.type.name in COLLECTIONS and column.type.frozen:
            target = f"FULL({target})"
        elif column.type.name == "map":
            target = f"{self.chance.choice(['KEYS', 'VALUES', 'ENTRIES'])}({target})"
        return f"CREATE INDEX {self.name}_index ON {self.name} ({target})"

    def alteration(self, kind: int) -> tuple[str, Column | None]:
        """Gives the statement, and the column that it adds or, if it is there, drops."""
        self.added += 1
        fresh, old = (
            self.value_column(f"n{self.added}"),
            self.chance.choice(self.values[1:] or self.partition),
        )
        user_name = self.user_types[0].user_name if self.user_types else "absent"
        choices = [
            (f"ALTER TABLE {self.name} ADD {fresh}", fresh),
            (f"ALTER TABLE {self.name} DROP {old.name}", old),
            (f"ALTER TABLE {self.name} WITH default_time_to_live = {self.added * 50}", None),
            (f"ALTER TYPE {user_name} ADD g{self.added} {random_type(self.chance, [], 1)}", None),
            (f"TRUNCATE {self.name}", None),
            (f"DROP INDEX {self.name}_index", None),
            (f"ALTER TABLE {self.name} RENAME {old.name} TO renamed", None),
        ]
        chosen = choices[kind % len(choices)]
        self.expiring |= "time_to_live" in chosen[0]
        return chosen

    def wrong_definition(self) -> str:
        """Each is invalid for some tables at least, and harmless if it is not."""
        other = self.chance.choice(self.columns)
        return self.chance.choice(
            [
                f"CREATE TABLE {self.name} (k int PRIMARY KEY)",
                f"CREATE TABLE IF NOT EXISTS {self.name} (k int PRIMARY KEY)",
                f"CREATE TABLE wrong (k list<{other.type}> PRIMARY KEY)",
                f"CREATE TABLE wrong (k int PRIMARY KEY, s {other.type} STATIC)",
                "CREATE TABLE wrong (k int PRIMARY KEY, a counter, b int)",
                "CREATE TABLE wrong (k duration PRIMARY KEY)",
                "CREATE TABLE wrong (k int PRIMARY KEY, v frozen<int>)",
                "CREATE TABLE wrong (k int PRIMARY KEY, v set<duration>)",
                "CREATE TABLE wrong (k int PRIMARY KEY, v list<list<int>>)",
                "CREATE TABLE wrong (k int PRIMARY KEY) WITH default_time_to_live = -1",
                "CREATE TYPE wrong (a counter)",
                "CREATE TYPE wrong (a int, a text)",
                f"ALTER TABLE {self.name} ADD {other.name} int",
                f"ALTER TABLE {self.name} ADD mixed {'int' if self.counters else 'counter'}",
                f"ALTER TABLE {self.name} DROP p0",
                f"ALTER TABLE {self.name} ALTER {other.name} TYPE blob",
                f"CREATE INDEX ON {self.name} (absent)",
                f"CREATE INDEX ON {self.name} (KEYS(p0))",
                f"DROP TYPE {self.user_types[0].user_name if self.user_types else 'absent'}",
                "DROP INDEX IF EXISTS absent",
            ]
        )

    def inspection(self, keyspace: str) -> Iterator[str]:
        where = f"WHERE keyspace_name = '{keyspace}'"
        yield f"SELECT * FROM system_schema.types {where}"
        where += f" AND table_name = '{self.name}'"
        yield f"SELECT * FROM system_schema.columns {where}"
        yield f"SELECT * FROM system_schema.indexes {where}"
        yield f"SELECT flags, comment, default_time_to_live FROM system_schema.tables {where}"

    def removal(self) -> Iterator[str]:
        yield f"DROP TABLE {self.name}"
        yield from (f"DROP TYPE {each.user_name}" for each in self.user_types)
