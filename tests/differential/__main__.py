"""Sends the same seeded statements to cqlpp-server and to Cassandra, and compares the answers:
the error code, or else the kind of result with its columns, types and rows, byte for byte."""

import argparse
import os
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random

from cql_types import TYPE_NAMES
from statements import Statements
from tables import Table
from wire import ROWS, Answer, Connection, Request

LEFT_OUT = 77  # the status by which ctest knows a skipped test
SERVER_ERROR, READ_FAILURE = 0x0000, 0x1300
INDEX_SECONDS = 60
REPLICATION = "replication = {'class': 'SimpleStrategy', 'replication_factor': 1}"

# Each must occur in a statement that succeeds.
PHRASES = """
    CREATE KEYSPACE, ALTER KEYSPACE, DROP KEYSPACE, USE, CREATE TABLE, DROP TABLE, CREATE TYPE,
    ALTER TYPE, DROP TYPE, CREATE INDEX, DROP INDEX, TRUNCATE, INSERT, UPDATE, DELETE, STATIC,
    BEGIN BATCH, UNLOGGED BATCH, COUNTER BATCH, IF EXISTS, IF NOT EXISTS, CLUSTERING ORDER,
    ORDER BY, PER PARTITION LIMIT, DISTINCT, ALLOW FILTERING, CONTAINS KEY, count(, ttl(,
    writetime(, toDate(, toTimestamp(, toUnixTimestamp(, minTimeuuid(, maxTimeuuid(
"""
CLAUSES = {
    **{phrase: re.escape(phrase) for phrase in re.split(r",\s*", PHRASES.strip())},
    "ALTER TABLE ADD": r"ALTER TABLE \w+ ADD",
    "ALTER TABLE DROP": r"ALTER TABLE \w+ DROP",
    "ALTER TABLE WITH": r"ALTER TABLE \w+ WITH",
    "TTL": r" TTL \d",
    "TIMESTAMP": r" TIMESTAMP \d",
    "IF column": r" IF [vn]\d",
    "append or add": r"= \w+ \+ [\[{]",
    "prepend": r"\] \+ \w",
    "remove": r"= \w+ - [\[{]",
    "set element": r"SET \w+\[",
    "set field": r"SET \w+\.",
    "delete cell": r"DELETE \w+[, ]",
    "delete element": r"DELETE \w+\[",
    "delete range": r"^DELETE  FROM .* c\d [<>]",
    "clustering range": r"^SELECT .* c\d [<>]",
    "tuple range": r" \(c\d, c\d\) [<>]",
    "token range": r"\) [<>]=? token\(",
    "IN": r" IN \(",
    "LIMIT": r"(?<!PARTITION) LIMIT",
    "alias": r" AS ",
}


class MismatchError(Exception):
    pass


class Comparison:
    def __init__(self, reference: Connection, cassandra: Connection, every_write: bool) -> None:
        self.every_write = every_write
        self.reference, self.cassandra = reference, cassandra
        self.totals: Counter[str] = Counter()
        self.features: Counter[str] = Counter()

    def ask_cassandra(self, request: Request) -> Answer:
        """A new index refuses reads until it is built."""
        deadline = time.monotonic() + INDEX_SECONDS
        while (answer := self.cassandra.ask(request)).error == READ_FAILURE:
            if time.monotonic() > deadline:
                break
        return answer

    def run(self, request: Request) -> bool:
        """Returns whether it succeeded."""
        theirs = self.ask_cassandra(request)
        if theirs.error == SERVER_ERROR:
            print(f"left out, as Cassandra fails with {self.cassandra.message}: {request.text}")
            self.totals["left out"] += 1
            return False
        ours = self.reference.ask(request)
        self.totals["statements"] += 1
        if ours != theirs:
            raise MismatchError(
                f"{request}\n  reference: {ours.beside(theirs)} {self.reference.message}"
                f"\n  Cassandra: {theirs.beside(ours)} {self.cassandra.message}"
            )
        self.totals["succeeded" if ours.error is None else f"error {ours.error:#06x}"] += 1
        if request.text.startswith("SELECT"):
            self.totals["SELECTs"] += 1
            self.totals["SELECTs with rows"] += ours.kind == ROWS and bool(ours.rows)
        if ours.error is None:
            self.features.update(k for k, v in CLAUSES.items() if re.search(v, request.text))
        return ours.error is None

    def exercise(self, table: Table, number: int, keyspace: str, count: int) -> None:
        chance, statements = table.chance, Statements(table)
        for text in table.creation():
            self.run(Request(text))
        self.features.update(name for column in table.columns for name in column.type.names())
        now = int(time.time())
        for step in range(count):
            now += chance.choice([0, 0, 1, 3])
            if step in (count // 3, count // 2):
                text, column = table.alteration(2 * number + (step == count // 2))
                if self.run(Request(text)) and column:
                    (table.values.remove if column in table.values else table.values.append)(column)
            elif chance.random() < 0.01:
                self.run(Request(table.wrong_definition()))
            else:
                text = statements.next()
                timestamp = statements.clock if table.timed else None
                page_size = chance.choice([None, None, 1, 2, 5])
                if re.search(r"p\d IN .*ORDER BY", text):
                    page_size = None  # Cassandra cannot page it, unless it sees that it is empty.
                self.run(Request(text, now, timestamp, page_size))
                if self.every_write and not text.startswith("SELECT"):
                    self.run(
                        Request(
                            f"SELECT * FROM {table.name} /* after {text} at {timestamp} */", now
                        )
                    )
        for text in table.inspection(keyspace):
            self.run(Request(text))

    def shortfalls(self) -> list[str]:
        """What would make the run prove too little."""
        found = [
            f"{name} never occurred" for name in [*CLAUSES, *TYPE_NAMES] if not self.features[name]
        ]
        if 1000 * self.totals["left out"] > self.totals["statements"]:
            found.append("Cassandra failed on more than one statement in 1,000")
        if 2 * self.totals["succeeded"] <= self.totals["statements"]:
            found.append("most statements failed")
        if 2 * self.totals["SELECTs with rows"] < self.totals["SELECTs"]:
            found.append("fewer than half of the SELECTs returned rows")
        return found


def compare_cases(both: Comparison, urls: list[str]) -> int:
    """Runs cases.cql, and compares the events that it causes. Returns the number of mismatches."""
    keyspace = f"cases_{os.getpid()}"
    watchers = [Connection(url) for url in urls]
    for watcher in watchers:
        watcher.watch_schema()
    lines = Path(__file__).with_name("cases.cql").read_text(encoding="utf-8").splitlines()
    mismatches = 0
    for line in [
        f"CREATE KEYSPACE <ks> WITH {REPLICATION}",
        "USE <ks>",
        *lines,
        "DROP KEYSPACE <ks>",
    ]:
        if not line or line.startswith("--"):
            continue
        text = re.sub(r"<(\d+) bytes>", lambda size: "x" * int(size[1]), line)
        try:
            both.run(Request(text.replace("<ks>", keyspace), prepare="?" in text))
        except MismatchError as mismatch:
            mismatches += 1
            print(re.sub("x{99,}", "x...", str(mismatch)), "", sep="\n", flush=True)
    # Those of one statement come in no fixed order.
    ours, theirs = (Counter(watcher.schema_events(keyspace)) for watcher in watchers)
    if ours != theirs:
        mismatches += 1
        print(f"events\n  reference: {ours - theirs}\n  Cassandra: {theirs - ours}\n")
    print(f"cases.cql: {both.totals['statements']} statements, {ours.total()} events")
    return mismatches + both.totals["left out"]


def compare(both: Comparison, seed: int, statements: int, per_table: int) -> int:
    """Returns the number of mismatches. Each ends its table, whose data may differ from then on."""
    keyspace = f"differential_{os.getpid()}"
    both.run(Request(f"CREATE KEYSPACE {keyspace} WITH {REPLICATION}"))
    both.run(Request(f"ALTER KEYSPACE {keyspace} WITH durable_writes = false"))
    both.run(Request(f"USE {keyspace}"))
    mismatches = number = 0
    while both.totals["statements"] < statements:
        table = Table(Random(f"{seed}/{number}"), number)
        definition = [*Table(Random(f"{seed}/{number}"), number).creation()]
        try:
            both.exercise(table, number, keyspace, per_table)
        except MismatchError as mismatch:
            mismatches += 1
            print(*definition, mismatch, "", sep="\n", flush=True)
        for text in table.removal():
            both.run(Request(text))
        number += 1
    both.run(Request(f"DROP KEYSPACE {keyspace}"))
    return mismatches


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="CQLPP_TEST_CLUSTER names Cassandra."
    )
    parser.add_argument("server", help="the path of cqlpp-server")
    parser.add_argument("--seed", type=int, default=1)
    usual = os.environ.get("CQLPP_TEST_STATEMENTS", "5000")
    parser.add_argument("--statements", type=int, default=usual, help="at least %(default)s")
    parser.add_argument("--per-table", type=int, default=300, help="statements on each table")
    parser.add_argument(
        "--every-write", action="store_true", help="compare the table after each write"
    )
    args = parser.parse_args()
    if not (url := os.environ.get("CQLPP_TEST_CLUSTER")):
        print("left out: CQLPP_TEST_CLUSTER does not name a Cassandra to compare with")
        return LEFT_OUT
    cassandra = Connection(url)
    releases = cassandra.ask(Request("SELECT release_version FROM system.local")).rows
    if (
        not releases[0][0].startswith(b"5.0")
        or cassandra.ask(Request("SELECT peer FROM system.peers")).rows
    ):
        print("left out: the comparison is with one node of Cassandra 5.0")
        return LEFT_OUT

    with subprocess.Popen(
        [args.server, "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            own_url = server.stdout.readline().split()[1]
            reference = Connection(own_url)
            mismatches = compare_cases(Comparison(reference, cassandra, False), [own_url, url])
            both = Comparison(reference, cassandra, args.every_write)
            mismatches += compare(both, args.seed, args.statements, args.per_table)
        finally:
            server.terminate()
    for counts in both.features, both.totals:
        print(", ".join(f"{name}: {count}" for name, count in sorted(counts.items())))
    shortfalls = both.shortfalls()
    print(f"seed {args.seed}: {mismatches} mismatches", *shortfalls, sep="\n")
    return int(bool(mismatches or shortfalls))


if __name__ == "__main__":
    sys.exit(main())
