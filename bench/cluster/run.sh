#!/usr/bin/env bash
# Prints what large rings and overload cost the driver. ./dev bench builds what it runs.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

readonly bin=$root/build/release/bin choices=100000

instructions_among() {
    valgrind --tool=callgrind --callgrind-out-file=/dev/null --toggle-collect='*choose_replicas*' \
        "$bin/bench-routing" "$1" "$choices" 2>&1 | awk -v n="$choices" '/Collected/ { printf "%.0f", $NF / n }'
}

echo "Choosing a replica takes $(instructions_among 3) instructions among 3 nodes of 256 tokens," \
    "and $(instructions_among 1000) among 1,000."
(ulimit -n 8192 && "$bin/bench-ring_change")
"$bin/bench-overload"
