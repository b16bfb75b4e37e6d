"""Random types, and literals of them from pools so small that statements meet each other's data."""

from dataclasses import dataclass
from random import Random

TIMEUUIDS = [
    "50554d6e-29bb-11e5-b345-feff819cdc9f",
    "f0554d6e-29ba-11e5-7f45-feff819cdc9f",
    "50554d6e-29bb-11e5-0345-feff819cdc9f",
]
LITERALS = {
    "ascii": ["'a'", "'B'", "'it''s'"],
    "bigint": ["-9223372036854775808", "0", "77", "toUnixTimestamp((date) '2020-02-03')"],
    "blob": ["0x00", "0xCAFE", "0x7f", "intAsBlob(3)"],
    "boolean": ["true", "false"],
    "date": ["'1969-12-31'", "'2024-02-29'", "2147483648", f"toDate({TIMEUUIDS[0]})"],
    "decimal": ["-1.50", "0", "12345678901234567890.1", "2e3"],
    "double": ["-2.5", "0.0", "1e300", "NaN", "-Infinity"],
    "duration": ["1h30m", "-2d", "1y2mo", "P1DT2S"],
    "float": ["-1", "0.5", "3.25e2", "Infinity"],
    "inet": ["'10.0.0.1'", "'::1'", "'192.168.1.200'"],
    "int": ["-2147483648", "1", "2", "blobAsInt(0x00000007)"],
    "smallint": ["-300", "0", "32767"],
    "text": ["'one'", "'Two'", "'né'", "$$a;b$$"],
    "time": ["'00:00:00'", "'13:30:54.234'", "86399999999999"],
    "timestamp": ["'2011-02-03 04:05+0000'", "-1", "86400000", f"toTimestamp({TIMEUUIDS[1]})"],
    "timeuuid": [*TIMEUUIDS, "minTimeuuid('2015-01-01 00:00+0000')", "maxTimeuuid(1500000000000)"],
    "tinyint": ["-128", "5", "127", "0x81"],
    "uuid": [*TIMEUUIDS[:2], "123e4567-e89b-42d3-a456-556642440000"],
    "varint": ["-129", "0", "(int) 128", "123456789012345678901234567890"],
}
COLLECTIONS = ("list", "set", "map")
TYPE_NAMES = [*LITERALS, *COLLECTIONS, "counter", "tuple", "vector", "user type", "frozen"]


@dataclass
class Type:
    name: str  # one of TYPE_NAMES
    parts: list[Type]
    frozen: bool = True  # says nothing of a type without parts
    user_name: str = ""

    def __str__(self) -> str:
        if not self.parts:
            return self.name
        if self.name == "vector":
            return f"vector<{self.parts[0]}, 2>"
        text = self.user_name or f"{self.name}<{', '.join(map(str, self.parts))}>"
        return f"frozen<{text}>" if self.frozen and self.name != "tuple" else text

    def names(self) -> set[str]:
        own = {self.name, "frozen"} if str(self).startswith("frozen") else {self.name}
        return own.union(*(part.names() for part in self.parts))

    def literal(self, chance: Random) -> str:
        def field(part: Type) -> str:
            return "null" if chance.random() < 0.15 else part.literal(chance)

        size = chance.choice([0, 1, 2, 2, 3])
        match self.name:
            case "list" | "set":
                items = ", ".join(self.parts[0].literal(chance) for _ in range(size))
                return f"[{items}]" if self.name == "list" else f"{{{items}}}"
            case "map":
                # Of equal keys Cassandra keeps any one, and it can fail on an empty frozen map.
                size = max(self.frozen, min(size, 1) if self.parts[0].parts else size)
                keys = dict.fromkeys(self.parts[0].literal(chance) for _ in range(size))
                return (
                    "{" + ", ".join(f"{key}: {self.parts[1].literal(chance)}" for key in keys) + "}"
                )
            case "vector":
                return f"[{self.parts[0].literal(chance)}, {self.parts[0].literal(chance)}]"
            case "tuple":
                return f"({', '.join(map(field, self.parts))})"
            case "user type":
                given = chance.sample(range(len(self.parts)), chance.randint(1, len(self.parts)))
                return "{" + ", ".join(f"f{i}: {field(self.parts[i])}" for i in given) + "}"
            case "counter":
                return str(chance.randint(-5, 9))
        return chance.choice(LITERALS[self.name])


def random_type(chance: Random, user_types: list[Type], depth: int = 0, key: bool = False) -> Type:
    """A `key` can be ordered, and so has no duration in it."""
    if depth == 2 or chance.random() < (0.8 if key or depth else 0.4):
        return Type(chance.choice([name for name in LITERALS if not key or name != "duration"]), [])

    def part(ordered: bool = False) -> Type:
        return random_type(chance, user_types, depth + 1, key or ordered)

    frozen = key or depth > 0 or chance.random() < 0.2
    name = chance.choice([*COLLECTIONS, *COLLECTIONS, "tuple", "vector", "user type"])
    fitting = [each for each in user_types if not key or "duration" not in each.names()]
    if name == "user type" and fitting:
        chosen = chance.choice(fitting)
        return Type(name, chosen.parts, frozen, chosen.user_name)
    if name == "vector":
        return Type(name, [Type(chance.choice(["float", "float", "int", "text"]), [])])
    if name in COLLECTIONS:
        return Type(name, [part(name != "list"), *([part()] if name == "map" else [])], frozen)
    return Type("tuple", [part() for _ in range(chance.randint(2, 3))])
