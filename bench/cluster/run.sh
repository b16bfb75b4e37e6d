#!/usr/bin/env bash
# Prints what metrics, large rings, tablets and overload cost the driver. ./dev bench builds what it runs.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

readonly bin=$root/build/release/bin count=100000

# instructions CALLGRIND_ARGUMENTS...: prints how many were run, for each of $count.
instructions() {
    valgrind --tool=callgrind --callgrind-out-file=/dev/null "$@" 2>&1 |
        awk -v count="$count" '/Collected/ { printf "%.0f", $NF / count }'
}

choosing_among() { instructions --toggle-collect='*choose_replicas*' "$bin/bench-routing" "$1" "$count"; }

# The difference of two runs leaves out starting and connecting.
whole_request() (
    coproc server { exec "$bin/cqlpp-server" --canned --port 0 --commands; }
    read -r _ url <&"${server[0]}"
    echo $(($(instructions "$bin/bench-metrics" $((2 * count)) "$url") - $(instructions "$bin/bench-metrics" "$count" "$url")))
)

# read_with SERVER_OPTIONS...: prints the cost of a read, once the client has met every tablet.
read_with() (
    coproc server { exec "$bin/cqlpp-server" --canned --port 0 --commands "$@"; }
    read -r _ url <&"${server[0]}"
    echo "$(instructions --instr-atstart=no "$bin/bench-shards" 1500000 $((count / 5)) "$url") instructions and" \
        "$("$bin/bench-shards" 1500000 500000 "$url") ns"
)

metrics=$(instructions --toggle-collect='*count_requests*' "$bin/bench-metrics" "$count")
echo "Metrics take $metrics of the $(whole_request) instructions of a point read."
echo "Choosing a replica takes $(choosing_among 3) instructions among 3 nodes of 256 tokens," \
    "and $(choosing_among 1000) among 1,000."
echo "A point read takes $(read_with) without shards, $(read_with --shards 4) with 4 shards," \
    "and $(read_with --shards 4 --tablets --tablets-per-table 100000) with 100,000 tablets on them."
(ulimit -n 8192 && "$bin/bench-ring_change")
"$bin/bench-overload"
