#!/usr/bin/env bash
# Prints what the builder and the mapper cost beside a hand-written prepared statement. ./dev bench builds what it
# runs. It starts a Cassandra unless CQLPP_TEST_CLUSTER names a cluster, where it writes to the table bench.kv.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

readonly bin=$root/build/release/bin count=20000 timed_count=4000 rounds=75
readonly operations=(get insert update)

# instructions URL OPERATION COUNT WAY
instructions() {
    valgrind --tool=callgrind --callgrind-out-file=/dev/null "$bin/bench-mapper" "$@" 2>&1 |
        awk '/Collected/ { print $NF }'
}

# row OPERATION UNIT, with a request's cost by hand and the other two ways' ratios to it as input.
row() {
    awk -v name="$1" -v unit="$2" \
        '{ printf "| %s | %.0f %s | %+.1f%% | %+.1f%% |\n", name, $1, unit, 100 * ($2 - 1), 100 * ($3 - 1) }'
}

# The difference of two runs leaves out starting, connecting and preparing.
count_instructions() (
    coproc server { exec "$bin/cqlpp-server" --canned --port 0 --commands; }
    read -r _ url <&"${server[0]}"
    for operation in "${operations[@]}"; do
        costs=()
        for way in by_hand builder mapper; do
            long=$(instructions "$url" "$operation" $((2 * count)) "$way")
            short=$(instructions "$url" "$operation" "$count" "$way")
            costs+=($((long - short)))
        done
        awk -v count="$count" '{ print $1 / count, $2 / $1, $3 / $1 }' <<<"${costs[*]}" | row "$operation" instructions
    done
)

time_on_cassandra() (
    if [[ -z ${CQLPP_TEST_CLUSTER:-} ]]; then
        "$root/scripts/cassandra.sh" start >&2
        trap '"$root/scripts/cassandra.sh" stop >&2' EXIT
    fi
    for operation in "${operations[@]}"; do
        "$bin/bench-mapper" "${CQLPP_TEST_CLUSTER:-cql://127.0.0.1:9042}" "$operation" "$timed_count" "$rounds" |
            row "$operation" "ns of client CPU on Cassandra"
    done
)

echo "| Request | Hand-written and prepared | Builder, prepared | Mapper |"
echo "|---|---|---|---|"
count_instructions
time_on_cassandra
