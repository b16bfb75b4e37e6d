"""Random reads and writes of one table. Most are valid; some have a slip."""

import re
from collections.abc import Sequence

from cql_types import COLLECTIONS, LITERALS, Type
from tables import Column, Table

RANGES = ["<", "<=", ">", ">="]
SLIP = 0.015
EQUAL_BY_BYTES = ("ascii", "bigint", "blob", "date", "inet", "int", "text", "time", "timestamp")


class Statements:
    def __init__(self, table: Table) -> None:
        self.table, self.chance = table, table.chance
        self.clock = 1000  # the timestamp of a timed table's next write
        self.pinned: dict[str, str] = {}  # the partition that a conditional batch keeps to
        self.spans_partitions = True

    def maybe(self, probability: float) -> bool:
        return self.chance.random() < probability

    def some[T](self, items: Sequence[T], most: int) -> list[T]:
        return self.chance.sample(items, min(len(items), self.chance.randint(1, most)))

    def value(self, of: Column | Type) -> str:
        if isinstance(of, Column) and of.name in self.pinned:
            return self.pinned[of.name]
        if self.maybe(SLIP / 3):
            # Cassandra takes some constants for a tuple, and a blob of any length for a tinyint.
            has_parts = (of.type if isinstance(of, Column) else of).parts
            constants = [text for pool in LITERALS.values() for text in pool if text != "0xCAFE"]
            return "[[]]" if has_parts else self.chance.choice(constants)
        return of.literal(self.chance)

    def nullable(self, of: Column | Type) -> str:
        return "null" if self.maybe(0.1) else self.value(of)

    def next(self) -> str:
        self.clock += 3
        writes = [self.update] if self.table.counters else [self.insert] * 3 + [self.update] * 2
        deletes = [] if self.table.counters else [self.delete]
        text = self.chance.choice([*writes, *writes, *deletes, self.batch, *[self.select] * 8])()
        if self.maybe(SLIP):
            return text.replace(
                *self.chance.choice([(" = ", " "), ("p0", "absent"), ("WHERE", "WERE")]), 1
            )
        return text

    # Restrictions

    def equal(self, columns: list[Column], with_in: float, fewest: int = 0) -> list[str]:
        relations = []
        for column in columns:
            if self.maybe(with_in):
                values = [
                    self.value(column)
                    for _ in range(self.chance.choice([fewest, 1, 2, 2, 3, 3, 3]))
                ]
                relations.append(f"{column.name} IN ({', '.join(values)})")
            elif not self.maybe(SLIP):
                relations.append(f"{column.name} = {self.value(column)}")
        return relations

    def rows(self) -> list[str]:
        """A prefix of the clustering key, and maybe a range or tuples behind it."""
        fixed = self.chance.randint(0, len(self.table.clustering))
        relations, rest = (
            self.equal(self.table.clustering[:fixed], 0.25),
            self.table.clustering[fixed:],
        )
        if not rest or self.maybe(0.3):
            return relations
        as_tuples = self.maybe(0.4)

        def side(sign: str) -> str:
            if not as_tuples:
                return f"{rest[0].name} {sign} {self.value(rest[0])}"
            columns = rest[: self.chance.randint(1, len(rest))]
            tuples = [f"({', '.join(map(self.value, columns))})" for _ in range(3)]
            right = f"({', '.join(tuples)})" if sign == "IN" else tuples[0]
            return f"({', '.join(c.name for c in columns)}) {sign} {right}"

        both = [self.chance.choice(RANGES[:2]), self.chance.choice(RANGES[2:])]
        signs = self.chance.choice(
            [both, both[:1], both[1:], both[:1], both[1:], ["IN" if as_tuples else "="]]
        )
        return relations + [side(sign) for sign in signs]

    def test(self, column: Column, in_if: bool) -> str:
        """A filter, or a condition."""
        kind, name = column.type, column.name
        sign = self.chance.choice(["=", "=", *(["!=", "!="] if in_if else []), *RANGES])

        def value(of: Column | Type) -> str:
            if not in_if:
                return self.value(of)
            if sign not in RANGES:
                return self.nullable(of)
            # Cassandra rejects `< null` and `< {}` only if it tries that condition first.
            while re.search(r"\[]|{}", text := self.value(of)):
                pass
            return text

        if kind.name in COLLECTIONS and self.maybe(0.6 if in_if or kind.frozen else 0.97):
            forms = [f"{name} CONTAINS {self.value(kind.parts[-1])}"]
            if kind.name == "map":
                forms.append(f"{name} CONTAINS KEY {self.value(kind.parts[0])}")
            # In a condition, Cassandra compares a map's value as if it had the type of the keys.
            if kind.name == "map" and (not in_if or kind.parts[0].name in EQUAL_BY_BYTES):
                forms.append(f"{name}[{self.value(kind.parts[0])}] = {value(kind.parts[1])}")
            if kind.name == "list" and in_if:
                forms.append(f"{name}[{self.chance.randint(0, 2)}] {sign} {value(kind.parts[0])}")
            return self.chance.choice(forms)
        if kind.name == "user type" and in_if and self.maybe(0.6):
            return f"{name}.f0 {sign} {value(kind.parts[0])}"
        if self.maybe(0.15):
            return f"{name} IN ({value(column)}, {value(column)})"
        return f"{name} {sign} {value(column)}"

    # Writes

    def using(self, with_ttl: bool = True) -> str:
        options = []
        if with_ttl and self.maybe(SLIP if self.table.counters else 0.25):
            options.append(f"TTL {self.chance.choice([0, 5, 40, 40, 1000, 1000, -1])}")
        if self.table.timed and self.maybe(0.35):
            options.append(
                f"TIMESTAMP {self.clock - self.chance.choice([0, 1, 3, 6, 30, 90, 300])}"
            )
        return f" USING {' AND '.join(options)}" if options else ""

    def conditional(self) -> bool:
        return not self.table.timed and self.maybe(SLIP if self.table.counters else 0.3)

    def where(self, columns: list[Column], ranged: bool = False) -> str:
        """Of an UPDATE or DELETE of `columns`, with any IF."""
        conditional = self.conditional()
        with_in = SLIP if conditional or self.pinned else 0.12
        # Cassandra fails with a server error on some writes to no partition, and on IN in a
        # conditional batch.
        relations = self.equal(self.table.partition, with_in * self.spans_partitions, fewest=1)
        if ranged:
            relations += self.rows()
        elif not columns or not all(c.static for c in columns) or self.maybe(0.1):
            relations += self.equal(self.table.clustering, with_in)
        text = f" WHERE {' AND '.join(relations)}"
        if not conditional:
            return text
        tests = [self.test(column, True) for column in self.some(self.table.values, 2)]
        return text + (" IF EXISTS" if self.maybe(0.35) else f" IF {' AND '.join(tests)}")

    def insert(self) -> str:
        values, using = self.some(self.table.values, 6), self.using()
        if "TTL" in using or self.table.expiring:
            # If a cell outlives a later INSERT, then whether a SELECT of other columns finds the
            # row depends on what Cassandra has flushed.
            values = [c for c in self.table.values if c in values or not c.static]
        key = self.table.partition + self.table.clustering
        if all(c.static for c in values) and self.maybe(0.7):
            key = self.table.partition
        key = [column for column in key if not self.maybe(SLIP)]
        names = ", ".join(c.name for c in key + values)
        given = ", ".join([*map(self.value, key), *map(self.nullable, values)])
        condition = " IF NOT EXISTS" if self.conditional() else ""
        return f"INSERT INTO {self.table.name} ({names}) VALUES ({given}){condition}{using}"

    def part(self, column: Column) -> tuple[str, Type]:
        """An element or field of a column that has any, and its type."""
        kind = column.type
        if kind.name == "user type":
            field = self.chance.randrange(len(kind.parts))
            return f"{column.name}.f{field}", kind.parts[field]
        key = self.chance.choice("0001") if kind.name == "list" else self.value(kind.parts[0])
        return f"{column.name}[{key}]", kind.parts[-1]

    def has_parts(self, column: Column) -> bool:
        kind = column.type
        if kind.name == "list" and not self.table.timed:
            return False  # Under a condition, Cassandra may not read the list that it edits.
        return kind.name in (*COLLECTIONS, "user type") and self.maybe(0.05 if kind.frozen else 0.8)

    def assignment(self, column: Column) -> str:
        kind, name = column.type, column.name
        changes = [f"{name} = {name} + ", f"{name} += ", f"{name} = {name} - "]
        if kind.name == "counter" or (self.table.timed and self.maybe(SLIP)):
            return self.chance.choice(changes) + self.value(kind)
        if kind.name == "list" and not kind.frozen and self.maybe(0.3):
            return f"{name} = {name} + {self.value(kind)}"
        if not self.has_parts(column):
            return f"{name} = {self.nullable(kind)}"
        if kind.name == "user type" or self.maybe(0.05 if kind.name == "set" else 0.3):
            part, of = self.part(column)
            return f"{part} = {self.nullable(of)}"
        if kind.name == "list" and self.maybe(0.3):
            return f"{name} = {self.value(kind)} + {name}"
        change = self.chance.choice(changes)
        removes_keys = kind.name == "map" and "-" in change
        return change + self.value(Type("set", kind.parts[:1]) if removes_keys else kind)

    def update(self) -> str:
        columns = self.some(self.table.values, 3)
        assignments = ", ".join(map(self.assignment, columns))
        return f"UPDATE {self.table.name}{self.using()} SET {assignments}{self.where(columns)}"

    def delete(self) -> str:
        columns = self.some(self.table.values, 2) if self.maybe(0.55) else []
        parts = ", ".join(self.part(c)[0] if self.has_parts(c) else c.name for c in columns)
        where = self.where(columns, self.maybe(0.05 if columns else 0.6))
        return f"DELETE {parts} FROM {self.table.name}{self.using(False)}{where}"

    def batch(self) -> str:
        kinds = ["COUNTER ", "UNLOGGED "] if self.table.counters else ["", "UNLOGGED "]
        kind = self.chance.choice(["", "COUNTER "] if self.maybe(SLIP * 2) else kinds)
        if self.maybe(0.1 if self.table.timed else 0.9):
            self.pinned = {c.name: c.literal(self.chance) for c in self.table.partition}
        forms = [self.update] if self.table.counters else [self.insert, self.update, self.delete]
        self.spans_partitions = self.table.timed
        writes = "; ".join(self.chance.choice(forms)() for _ in range(self.chance.randint(1, 3)))
        self.pinned, self.spans_partitions = {}, True
        options = self.using(self.maybe(0.1)) if self.maybe(0.5) else ""
        return f"BEGIN {kind}BATCH{options} {writes} APPLY BATCH"

    # Reads

    def selector(self, column: Column) -> str:
        kind, name = column.type, column.name
        forms = [name, name, f"{name} AS renamed"]
        if kind.frozen and not self.table.counters and (not column.pool or self.maybe(SLIP)):
            forms += [f"ttl({name})", *([f"writetime({name})"] if self.table.timed else [])]
        if kind.name in ("timeuuid", "timestamp", "date"):
            forms += [
                f"toUnixTimestamp({name})",
                f"to_{'timestamp' if kind.name == 'date' else 'date'}({name})",
            ]
        if kind.name == "user type":
            forms.append(f"{name}.f0")
        if kind.name in ("map", "set") and not kind.parts[0].parts:
            forms.append(f"{name}[{self.value(kind.parts[0])}] AS element")
        if not kind.parts and kind.name not in ("blob", "counter"):
            forms.append(f"{kind.name}AsBlob({name})")
        return self.chance.choice(forms)

    def order(self) -> str:
        pairs = list(zip(self.table.clustering, self.table.descending, strict=True))
        pairs = pairs[self.maybe(0.1) : self.chance.randint(1, len(pairs))] or pairs
        flip = self.maybe(0.7)
        spelled = [
            f"{c.name} {'DESC' if down ^ flip ^ self.maybe(0.03) else 'ASC'}" for c, down in pairs
        ]
        return f" ORDER BY {', '.join(spelled)}"

    def select(self) -> str:
        table = self.table
        token = f"token({', '.join(c.name for c in table.partition)})"
        style = self.chance.choice(["*", "*", "*", "some", "some", "some", "distinct", "aggregate"])
        # Cassandra gives the least timeuuid a type of its own, which is not CQL's.
        ordered = set(LITERALS) - {"duration", "timeuuid"}
        totals = [f"count({c.name})" for c in table.columns]
        totals += [
            f"{f}({c.name})"
            for c in table.columns
            if c.type.name in ordered
            for f in ("min", "max")
        ]
        statics = [c.name for c in table.values if c.static or self.maybe(SLIP)]
        selection = {
            "*": "*",
            "some": ", ".join(
                [*map(self.selector, self.some(table.columns, 4)), *[token] * self.maybe(0.1)]
            ),
            "distinct": "DISTINCT " + ", ".join([c.name for c in table.partition] + statics),
            "aggregate": f"count(*), {self.chance.choice(totals)}",
        }[style]

        keyed, filtering = self.maybe(0.65), self.maybe(0.25)
        relations = self.equal(table.partition, 0.25) if keyed else []
        if not keyed and self.maybe(0.4):
            limits = [
                "0",
                "-4000000000000000000",
                f"token({', '.join(map(self.value, table.partition))})",
            ]
            signs = self.some([self.chance.choice(RANGES[:2]), self.chance.choice(RANGES[2:])], 2)
            relations += [f"{token} {sign} {self.chance.choice(limits)}" for sign in signs]
        if self.maybe(0.6 if (keyed or filtering) and style != "distinct" else 0.04):
            relations += self.rows()
        if filtering:
            # Beside token(), Cassandra may not apply a filter on the partition key.
            by_token = any(relation.startswith("token") for relation in relations)
            columns = table.values if by_token or self.maybe(0.75) else table.columns
            # In a static collection, its filters also find the items that are deleted or expired.
            columns = [c for c in columns if c.type.frozen or not c.static]
            relations += [
                self.test(c, False) for c in self.some(columns, self.chance.choice([1, 1, 2]))
            ]

        text = f"SELECT {selection} FROM {table.name}"
        text += f" WHERE {' AND '.join(relations)}" if relations else ""
        text += self.order() if table.clustering and self.maybe(0.3 if keyed else SLIP) else ""
        if self.maybe(0.15 if style in ("*", "some") else SLIP):
            text += f" PER PARTITION LIMIT {self.chance.randint(1, 3)}"
        text += (
            f" LIMIT {self.chance.choice([1, 2, 3, 5, 8, 0 if self.maybe(0.2) else 99])}"
            * self.maybe(0.25)
        )
        return text + " ALLOW FILTERING" * self.maybe(0.75 if filtering else 0.03)
