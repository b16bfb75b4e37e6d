"""Checks cqlpp-server with cqlsh, and has Python's driver see a node stop. Run it by clients.sh."""

import re
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit

from cassandra import ConsistencyLevel, Unavailable
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile, NoHostAvailable
from cassandra.policies import DCAwareRoundRobinPolicy
from cassandra.query import SimpleStatement

TIMEOUT_SECONDS = 60
ADDRESS = urlsplit(sys.argv[1])
SELECT = "SELECT id, note, ship_to FROM shop.orders WHERE customer = 'ada'"


def check_cqlsh(commands: str, *expected: str) -> str:
    cqlsh = Path(sys.executable).with_name("cqlsh")
    command = [cqlsh, "--encoding", "utf-8", ADDRESS.hostname, str(ADDRESS.port)]
    done = subprocess.run(
        command, input=commands + "\n", capture_output=True, text=True, timeout=TIMEOUT_SECONDS
    )
    output = done.stdout + done.stderr
    if missing := [text for text in expected if text not in output]:
        raise AssertionError(f"cqlsh did not print {missing} for {commands}:\n{output}")
    return re.sub(r"\AWARNING: cqlsh was built against .*", "", done.stdout)


def check_schema_in_cqlsh() -> None:
    check_cqlsh("DESCRIBE CLUSTER; DESCRIBE KEYSPACES; DESCRIBE TABLES;", "cqlpp", "shop", "orders")
    schema = check_cqlsh(
        "DESCRIBE KEYSPACE shop;", "CREATE TYPE shop.address", "CREATE INDEX orders_note_idx"
    )
    copied = check_cqlsh(schema.replace("shop", "copy_of") + "DESCRIBE KEYSPACE copy_of;")
    if copied.replace("copy_of", "shop") != schema:
        raise AssertionError(f"what DESCRIBE gave made another schema:\n{schema}\n{copied}")


class Watcher(DCAwareRoundRobinPolicy):
    def __init__(self) -> None:
        super().__init__("dc1")
        self.saw_it = threading.Event()

    def on_down(self, host) -> None:
        super().on_down(host)
        if host.address == "127.0.0.3":
            self.saw_it.set()


def check_node_stop() -> None:
    watcher = Watcher()
    profiles = {EXEC_PROFILE_DEFAULT: ExecutionProfile(watcher)}
    with Cluster([ADDRESS.hostname], ADDRESS.port, execution_profiles=profiles) as cluster:
        # The driver does not believe that a node is down while it thinks a connection is open.
        cluster._discount_down_events = False
        session = cluster.connect(wait_for_all_pools=True)
        print("stop 2", flush=True)
        if not watcher.saw_it.wait(TIMEOUT_SECONDS):
            raise AssertionError("the driver did not see the node stop")
        session.execute(SimpleStatement(SELECT, consistency_level=ConsistencyLevel.QUORUM))
        try:
            session.execute(SimpleStatement(SELECT, consistency_level=ConsistencyLevel.ALL))
        except (Unavailable, NoHostAvailable) as error:
            if "alive_replicas': 2" not in str(error).replace("\\", ""):
                raise
        else:
            raise AssertionError("ALL was met without a replica")


check_schema_in_cqlsh()
check_cqlsh(
    f"PAGING 2; {SELECT};", "ring; then wait", "café", "{street: 'Main St', number: 7}", "(3 rows)"
)
check_cqlsh(f"TRACING ON; {SELECT};", "Executing single-partition query on orders")
check_cqlsh("COPY shop.orders (customer, id) TO STDOUT;", "ada,3")  # It scans token ranges.
check_node_stop()
check_cqlsh(f"CONSISTENCY ALL; {SELECT};", "Cannot achieve consistency level ALL")
print("cqlsh and the Python driver: passed", file=sys.stderr)
