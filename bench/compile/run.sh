#!/usr/bin/env bash
# Prints how long a file that uses cqlpp takes to compile, beside one that only includes Boost.Asio.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

readonly rounds=7 TIMEFORMAT='%U %S'
readonly headers=('<boost/asio.hpp>' '<cql/cql.hpp>' '"bench/compile/query.cpp"')
readonly titles=('Includes Boost.Asio' 'Includes cqlpp' 'Includes cqlpp and runs a typed query')

echo "| A file that | Compiles in | Over Asio's |"
echo "|---|--:|--:|"
for ((round = 0; round < rounds; ++round)); do
    for n in "${!headers[@]}"; do
        printf '%s|' "${titles[n]}"
        { time "${CXX:-c++}" -std=c++23 -I"$root" -I"$root/include" -c -xc++ - -o /dev/null \
            <<<"#include ${headers[n]}" 2>&3; } 3>&2 2>&1
    done
done | awk -F'|' -v count=${#headers[@]} '
    { split($2, used, " "); seconds = used[1] + used[2]; n = (NR - 1) % count; title[n] = $1 }
    !(n in least) || seconds < least[n] { least[n] = seconds }
    END { for (n = 0; n < count; ++n) printf "| %s | %.2f s | %.2f |\n", title[n], least[n], least[n] / least[0] }'
