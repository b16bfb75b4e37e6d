"""Compares cqlpp's client CPU time per request with that of other drivers.

Tables and verdicts go to standard output; progress, with each peer's tuning, to standard error.
"""

import argparse
import contextlib
import random
import shlex
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from cases import Case, Server, all_cases
from chart import chart
from clients import CLIENTS, PEERS, Client, Resident
from launcher import Launcher, timing
from machine import BUILD, CLIENT_CORE, SERVER_CORE, BenchError, pinned, sharpen_timers
from measure import Bench, measure_vector_decoding
from report import cpu_cell, paragraphs
from results import Results, Row
from servers import serve
from verdicts import verdicts


def client_list(text: str) -> list[Client]:
    known = {client.name: client for client in CLIENTS}
    names = dict.fromkeys(text.split(","))
    if unknown := [name for name in names if name not in known]:
        raise argparse.ArgumentTypeError(f"no client {unknown[0]!r}; there are {', '.join(known)}")
    return [known[name] for name in names]


def parse_arguments() -> tuple[argparse.Namespace, list[Case]]:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    names = ",".join(client.name for client in CLIENTS)
    saved = BUILD / "bench.json"
    add("--server", choices=["canned", "cassandra"], help="only the rows of this server")
    add("--only", action="append", metavar="TEXT", help="only rows with TEXT in a --list line")
    add("--list", action="store_true", help="print the rows, and measure nothing")
    add("--clients", type=client_list, default=names, help="some of %(default)s")
    add("--seconds", type=float, default=0.4, help="the length of one run (%(default)s)")
    add("--runs", type=int, default=3, help="how many runs to take the median of (%(default)s)")
    add("--seed", type=int, default=random.randrange(10**6), help="of the drawn shapes (random)")
    add("--port", type=int, help="a server already running on 127.0.0.1, not pinned or warmed up")
    add("--serve", action="store_true", help="print the rows' commands, and serve until Enter")
    add("--save", type=Path, default=saved, metavar="FILE", help="for readings (build/bench.json)")
    add("--redraw", type=Path, metavar="FILE", help="report saved readings, and measure nothing")
    add("--chart", type=Path, metavar="FILE", help="draw the chart there, as SVG")
    args = parser.parse_args()

    if args.seconds <= 0 or args.runs <= 0:
        parser.error("--seconds and --runs must be positive")
    if args.port is not None and args.server is None:
        parser.error("--port needs --server, to say what is running there")
    if args.redraw and not args.redraw.is_file():
        parser.error(f"there is no file {args.redraw}")
    cases = [
        case
        for case in all_cases(args.seed)
        if args.server in (None, case.server.kind)
        and any(text in listed(case) for text in args.only or [""])
        and (args.port is None or case.server == Server(case.server.kind))
    ]
    if not cases:
        parser.error("no row matches; --list shows them")
    return args, cases


def listed(case: Case) -> str:
    """The full stop lets "callbacks 1." leave out "callbacks 1024."."""
    return f"{case.section.name.lower()}: {case.name}."


def by_server(cases: Sequence[Case]) -> dict[Server, list[Case]]:
    return {each.server: [case for case in cases if case.server == each.server] for each in cases}


def show_commands(group: Sequence[Case], port: int, clients: Sequence[Client]) -> None:
    for case in group:
        print(f"# {listed(case)}")
        for client in clients:
            if client.takes_part(case) and not isinstance(client, Resident):
                words = [f"port={port}", *timing(1), *client.arguments(case)]
                words += client.tunings[0].split()
                print(shlex.join(pinned(CLIENT_CORE, *client.command(), *words)), flush=True)


def show_progress(row: Row) -> None:
    figures = [
        f"{client.title} {cpu_cell(row, client)}"
        + (f" ({cell.tuning})" if client in PEERS and cell.runs else "")
        for client in CLIENTS
        if (cell := row.cells.get(client.name))
    ]
    print(f"{row.case.name}: {', '.join(figures)}", file=sys.stderr)


def measure_all(args: argparse.Namespace, cases: Sequence[Case]) -> Results:
    """After a failure or an interruption, returns what there is."""
    print(f"seed {args.seed}", file=sys.stderr)
    if SERVER_CORE == CLIENT_CORE:
        print("there is only one core, so client and server have to share it", file=sys.stderr)
    results = Results(args.seed)
    try:
        sharpen_timers()
        if any(case.shape == "vectors" for case in cases):
            results.vector_ns = measure_vector_decoding()
        with contextlib.closing(Launcher()) as launcher:
            bench = Bench(launcher, args.clients, args.seconds, args.runs)
            for server, group in by_server(cases).items():
                with serve(server, group, args.port) as port:
                    for case in group:
                        results.rows[case.name] = bench.measure(case, port)
                        show_progress(results.rows[case.name])
                        results.save(args.save)
    except (BenchError, KeyboardInterrupt) as error:
        print(str(error) or "interrupted", file=sys.stderr)
    return results


def main() -> int:
    args, cases = parse_arguments()
    # Either signal unwinds the stack, which stops the server.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if args.list:
        print(*map(listed, cases), sep="\n")
        return 0
    if args.serve:
        for server, group in by_server(cases).items():
            with serve(server, group, args.port) as port:
                show_commands(group, port, args.clients)
                sys.stdin.readline()
        return 0

    results = Results.load(args.redraw) if args.redraw else measure_all(args, cases)
    print(*paragraphs(results), verdicts(results), sep="\n\n")
    if args.chart:
        args.chart.write_text(chart(results))
    excuses = {cell.excuse for row in results.rows.values() for cell in row.cells.values()}
    return int(not args.redraw and (len(results.rows) < len(cases) or "failed" in excuses))


if __name__ == "__main__":
    sys.exit(main())
