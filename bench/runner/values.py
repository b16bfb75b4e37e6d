"""Makes the values that fill the tables, each with its tally as ../workload.hpp defines it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple


class Value(NamedTuple):
    literal: str
    tally: int


@dataclass(frozen=True)
class Kind:
    """A CQL type, and a value of it for each number."""

    cql: str
    value: Callable[[int], Value]
    definitions: tuple[str, ...] = ()  # of the user types in it, innermost first


def integer(cql: str, limit: int = 1 << 31) -> Kind:
    return Kind(cql, lambda n: Value(str(n % limit), n % limit))


def text(size: int, cql: str = "text") -> Kind:
    return Kind(cql, lambda n: Value(f"'{n % 10**size:0{size}}'", size))


def blob(size: int) -> Kind:
    return Kind("blob", lambda n: Value("0x" + f"{n % 256:02x}" * size, size))


def other(cql: str, literal: Callable[[int], object]) -> Kind:
    return Kind(cql, lambda n: Value(str(literal(n)), 1))


def nullable(kind: Kind, period: int) -> Kind:
    """One value in `period` is null."""
    return replace(kind, value=lambda n: kind.value(n) if n % period else Value("null", 0))


def joined(pattern: str, parts: Iterable[Value], separator: str = ", ") -> Value:
    """Puts the parts where `pattern` has a `*`."""
    literals, tallies = zip(*parts, strict=True)
    return Value(pattern.replace("*", separator.join(literals)), sum(tallies))


def sequence(cql: str, pattern: str, item: Kind, size: int) -> Kind:
    return Kind(
        cql, lambda n: joined(pattern, map(item.value, range(n, n + size))), item.definitions
    )


def list_of(item: Kind, size: int) -> Kind:
    return sequence(f"list<{item.cql}>", "[*]", item, size)


def set_of(item: Kind, size: int) -> Kind:
    return sequence(f"set<{item.cql}>", "{*}", item, size)


def vector_of(item: Kind, size: int) -> Kind:
    return sequence(f"vector<{item.cql}, {size}>", "[*]", item, size)


def map_of(key: Kind, mapped: Kind, size: int) -> Kind:
    entry = Kind("", lambda n: joined("*", [key.value(n), mapped.value(n)], ": "))
    return sequence(f"map<{key.cql}, {mapped.cql}>", "{*}", entry, size)


def tuple_of(*parts: Kind) -> Kind:
    cql = f"tuple<{', '.join(part.cql for part in parts)}>"
    return Kind(cql, lambda n: joined("(*)", (part.value(n) for part in parts)))


def user_type(name: str, /, **fields: Kind) -> Kind:
    def value(n: int) -> Value:
        return joined("{*}", (joined(f"{key}: *", [it.value(n)]) for key, it in fields.items()))

    listed = ", ".join(f"{key} {it.cql}" for key, it in fields.items())
    inner = [definition for it in fields.values() for definition in it.definitions]
    return Kind(
        f"frozen<{name}>", value, (*inner, f"CREATE TYPE IF NOT EXISTS bench.{name} ({listed})")
    )


INT = integer("int")
BIGINT = integer("bigint")
FLOAT = other("float", lambda n: n / 4)
DOUBLE = other("double", lambda n: n / 2)
BOOLEAN = other("boolean", lambda n: n % 2 == 1)
TIMESTAMP = other("timestamp", lambda n: 1_700_000_000_000 + n)
UUID = other("uuid", lambda n: f"{n:08x}-6f1c-4b5e-9d27-3a80c1e45b96")
