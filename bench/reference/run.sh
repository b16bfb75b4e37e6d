#!/usr/bin/env bash
# Prints the reference server's own figures beside Cassandra's. ./dev bench builds what it runs.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

readonly bin=$root/build/release/bin seconds=2

# Prints the server's microseconds for a write and a read, with $1 rows.
on_reference() (
    coproc server { exec "$bin/cqlpp-server" --nodes 3 --port 0 --commands; }
    read -r _ url <&"${server[0]}"
    # shellcheck disable=SC2154  # coproc sets it
    "$bin/bench-reference" "$url" "$server_PID" "$1" 0.2 "$seconds"
    kill "$server_PID"
)

on_cassandra() (
    # The optimising compiler, which the tests do without.
    export CQLPP_CASSANDRA_JVM_OPTIONS=${CQLPP_CASSANDRA_JVM_OPTIONS:--XX:TieredStopAtLevel=4 -Xms3g -Xmx3g}
    "$root/scripts/cassandra.sh" start
    trap '"$root/scripts/cassandra.sh" stop' EXIT
    "$bin/bench-reference" cql://127.0.0.1:9042 "$(<"$root/build/cassandra/cluster/node1/pid")" "$1" 15 4
)

start=$("$bin/bench-reference")
small=$(on_reference 100000)
large=$(on_reference 1000000)
real=$(on_cassandra 100000)

awk '{
    printf "Three reference nodes and a session start in %s ms (the median of 21; the slowest took %s).\n\n", $1, $2
    print "| Server CPU time | Reference, 100,000 rows | Reference, 1,000,000 rows | Cassandra, 100,000 rows | Cassandra over reference |"
    print "|---|---|---|---|---|"
    printf "| Point write | %s µs | %s µs | %s µs | %.1fx |\n", $3, $5, $7, $7 / $3
    printf "| Point read | %s µs | %s µs | %s µs | %.1fx |\n", $4, $6, $8, $8 / $4
}' <<<"$start $small $large $real"
