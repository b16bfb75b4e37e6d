#!/usr/bin/env bash
# Prints the bulk writer's throughput and memory on Cassandra, and fails if any write does. ./dev bench builds what
# it runs. It starts a node of its own, unless CQLPP_TEST_CLUSTER names one. CQLPP_PYTHON is a Python with
# cassandra-driver.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

readonly python=${CQLPP_PYTHON:-$root/build/venv/bin/python} url=${CQLPP_TEST_CLUSTER:-cql://127.0.0.1:9042}
readonly messages=200000

load() { "$root/build/release/bin/bench-bulk" "$url" "$@"; }

"$python" -c 'import cassandra' || die "set CQLPP_PYTHON to a Python with cassandra-driver, or run ./dev bench"
if [[ -z ${CQLPP_TEST_CLUSTER:-} ]]; then
    # The optimising compiler, which the tests do without.
    export CQLPP_CASSANDRA_JVM_OPTIONS=${CQLPP_CASSANDRA_JVM_OPTIONS:--XX:TieredStopAtLevel=4 -Xms3g -Xmx3g}
    "$root/scripts/cassandra.sh" start
    trap '"$root/scripts/cassandra.sh" stop' EXIT
fi

load create
compared=$(load compare)
peer=$("$python" -B "$root/bench/bulk/python_peer.py" "$url")
few=$(load ingest "$messages")
many=$(load ingest $((10 * messages)))
load drop

awk -v peer="$peer" '
    BEGIN { print "| Rows of 64 bytes | A second | Client CPU for each, µs |\n|---|--:|--:|" }
    { printf "| %s | %d | %s |\n", $1 == 0 ? "`bulk_writer`, untuned" : "By hand, at its best (" $1 " in flight)", $2, $3 }
    $1 == 0 { writer = $2 }
    $1 != 0 { best = $2 }
    END {
        split(peer, python)
        printf "| Python, `execute_concurrent` at its best (%d in flight) | %d | |\n\n", python[2], python[1]
        printf "The writer reaches %.0f%% of the best fixed concurrency (wanted: 90%%), and %.1f times Python (wanted: 2).", \
            100 * writer / best, writer / python[1]
        print " No write failed.\n"
    }' <<<"$compared"
awk '
    BEGIN { print "| Messages of 1 KB | A second (wanted: 5000) | In the slowest whole second | Peak resident MiB |\n|--:|--:|--:|--:|" }
    { printf "| %d | %d | %d | %s |\n", $1, $2, $3, $4 }' <<<"$messages $few"$'\n'"$((10 * messages)) $many"
