"""The programs that are compared, and what each is told for a row."""

from dataclasses import dataclass
from pathlib import Path

from cases import COST_SECTIONS, Case, Section
from machine import BIN, BUILD


@dataclass(frozen=True)
class Client:
    """A peer. Subclasses are the other roles."""

    name: str
    title: str
    program: Path  # the client is absent without it
    tunings: tuple[str, ...]  # each row uses the best
    lacks: frozenset[str] = frozenset()  # "lz4", "tls", or a kind of work or shape

    def takes_part(self, case: Case) -> bool:
        return case.section != Section.SCALING

    def lacks_feature(self, case: Case) -> bool:
        needs = {case.work, case.shape, "lz4" * case.lz4, "tls" * case.server.tls}
        return bool(needs & self.lacks)

    def command(self) -> list[str]:
        return [str(self.program)]

    def arguments(self, case: Case) -> list[str]:
        return case.by_hand().arguments()


class Floor(Client):
    def takes_part(self, case: Case) -> bool:
        if case.section == Section.SCALING:
            return case.way == "callback"
        return case.section in COST_SECTIONS and case.threads == 1

    def arguments(self, case: Case) -> list[str]:
        return [*super().arguments(case), f"nodes={case.server.nodes}"]


class Cqlpp(Client):
    def takes_part(self, case: Case) -> bool:
        if self == BUSY:
            return case.section == Section.LATENCY
        return case.on_v5 or self != V5

    def arguments(self, case: Case) -> list[str]:
        return [*case.arguments(), f"loop={case.loop}"]


class Resident(Client):
    """Runs in one JVM for all rows, which stays warm. It reads a run's arguments from a line."""

    def command(self) -> list[str]:
        jars = self.program.parents[2] / "jars"
        classes = self.program.parents[1]
        heap = ["-XX:+UseSerialGC", "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"]
        rest = ["-XX:-UseDynamicNumberOfCompilerThreads", "-Dio.netty.leakDetection.level=disabled"]
        # The driver, Netty and LZ4 use both, which Java would warn of.
        access = ["--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"]
        return ["java", *heap, *rest, *access, "-cp", f"{classes}:{jars}/*", "bench.Main"]


FLOOR = Floor("floor", "Floor", BIN / "bench-floor", ("",), frozenset({"batch", "lz4", "tls"}))
CQLPP = Cqlpp("cqlpp-v4", "cqlpp", BIN / "bench-cqlpp", ("config=protocol=4",))
V5 = Cqlpp("cqlpp-v5", "on v5", CQLPP.program, ("config=protocol=5",))
BUSY = Cqlpp("cqlpp-busy", "busy-polling", CQLPP.program, ("config=protocol=4&busy_poll=1s",))
DATASTAX = Client(
    "datastax",
    "DataStax",
    BIN / "bench-datastax",
    tuple(
        f"reuse=1 {delay} queue={queue}"
        for delay in ("delay=0", "delay=500 ratio=100")
        for queue in (2048, 8192)
    ),
    frozenset({"lz4", "vectors"}),
)
RUST = Client(
    "rust",
    "Rust",
    BUILD / "rust/release/bench-rust",
    tuple(f"tasks={tasks} coalesce={coalesce}" for coalesce in (1, 0, 2) for tasks in (0, 1)),
)
JAVA = Resident(
    "java", "Java", BUILD / "bench-java/classes/bench/Main.class", ("coalesce=10", "coalesce=0")
)
GO = Client(
    "go",
    "gocql",
    BUILD / "bench-go",
    ("coalesce=0", "coalesce=1", "coalesce=200"),
)

PEERS = (DATASTAX, RUST, JAVA, GO)
CLIENTS = (FLOOR, CQLPP, V5, BUSY, *PEERS)
