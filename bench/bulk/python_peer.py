"""Prints the best rate of execute_concurrent for the rows of load.cpp, and its concurrency."""

import statistics
import sys
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

from cassandra import ConsistencyLevel
from cassandra.cluster import Cluster, Session
from cassandra.concurrent import execute_concurrent_with_args

DISTINCT_KEYS = 100_000
SECONDS = 1.2
ROUNDS = 3


def rows_until(end: float) -> Iterator[tuple[int, str]]:
    text = "x" * 64
    key = 0
    while time.monotonic() < end:
        yield key % DISTINCT_KEYS, text
        key += 1


def rate(session: Session, concurrency: int) -> float:
    """Rows a second. A failed write raises."""
    insert = session.prepare("INSERT INTO bench_bulk.small (k, v) VALUES (?, ?)")
    insert.consistency_level = ConsistencyLevel.LOCAL_QUORUM
    start = time.monotonic()
    results = execute_concurrent_with_args(
        session, insert, rows_until(start + SECONDS), concurrency=concurrency
    )
    return len(results) / (time.monotonic() - start)


def main() -> None:
    url = urlsplit(sys.argv[1])
    with Cluster([url.hostname], port=url.port or 9042, protocol_version=5) as cluster:
        session = cluster.connect()
        best, concurrency = max(
            (statistics.median(rate(session, each) for _ in range(ROUNDS)), each)
            for each in (32, 100, 500)
        )
    print(f"{best:.0f} {concurrency}")


if __name__ == "__main__":
    main()
