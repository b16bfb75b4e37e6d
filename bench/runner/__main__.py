"""Compares cqlpp's client CPU time per request with that of other drivers, in one table.

The table goes to standard output; progress, with the tuning each peer got, to standard error.
"""

import argparse
import itertools
import signal
import sys

from cases import Case, Server, all_cases
from clients import ATTACHED, CLIENTS, CQLPP_V4, PEERS, Client
from machine import CLIENT_CORE, SERVER_CORE, BenchError
from measure import Row, measure, measure_vector_decoding
from servers import serve
from table import cpu_cell, loop_table, markdown, vector_note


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
    add("--server", choices=["canned", "cassandra"], help="only the rows of this server")
    add(
        "--only", action="append", metavar="TEXT", help="only rows with TEXT in their name; repeats"
    )
    add("--list", action="store_true", help="print the names of the rows, and measure nothing")
    add("--clients", type=client_list, default=names, help="some of %(default)s")
    add("--seconds", type=float, default=0.5, help="the length of one run (%(default)s)")
    add("--runs", type=int, default=3, help="how many runs to take the median of (%(default)s)")
    add("--port", type=int, help="a server already running on 127.0.0.1, not pinned or warmed up")
    args = parser.parse_args()

    if args.seconds <= 0 or args.runs <= 0:
        parser.error("--seconds and --runs must be positive")
    if args.port is not None and args.server is None:
        parser.error("--port needs --server, to say what is running there")
    cases = [
        case
        for case in all_cases()
        if args.server in (None, case.server.kind)
        # The space lets "callback 1 " leave out "callback 1024".
        and any(text in f"{case} " for text in args.only or [""])
        and (args.port is None or case.server == Server(case.server.kind))
    ]
    if not cases:
        parser.error("no row matches; --list shows their names")
    return args, cases


def show_progress(row: Row) -> None:
    results = [
        f"{client.title} {cpu_cell(row, client)}" + (f" ({tuning})" if client in PEERS else "")
        for client, tuning in row.tunings.items()
    ]
    print(f"{row.case}: {', '.join(results)}", file=sys.stderr)


def main() -> int:
    args, cases = parse_arguments()
    if args.list:
        print(*cases, sep="\n")
        return 0
    if SERVER_CORE == CLIENT_CORE:
        print("there is only one core, so client and server have to share it", file=sys.stderr)
    clients = [client for client in args.clients if client.program.exists()]

    # Either signal unwinds the stack, which stops the server.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    rows: list[Row] = []
    notes: list[str] = []
    try:
        if any(case.workload == "vectors" for case in cases):
            notes.append(vector_note(*measure_vector_decoding()))
        for server, grouped in itertools.groupby(cases, lambda case: case.server):
            group = list(grouped)
            with serve(server, {case.workload for case in group}, args.port) as port:
                for case in group:
                    compared = [CQLPP_V4, *ATTACHED] if case.compares_loops else clients
                    rows.append(measure(case, port, compared, args.seconds, args.runs))
                    show_progress(rows[-1])
    except (BenchError, KeyboardInterrupt) as error:
        print(str(error) or "interrupted", file=sys.stderr)
    if loops := [row for row in rows if row.case.compares_loops]:
        notes.append(loop_table(loops))
    if drivers := [row for row in rows if not row.case.compares_loops]:
        notes.insert(0, markdown(drivers))
    print(*notes, sep="\n\n")
    return int(len(rows) < len(cases) or any(row.failed for row in rows))


if __name__ == "__main__":
    sys.exit(main())
