#!/usr/bin/env bash
# clients.sh SERVER CLIENT...: runs a client that shares no code with ours against cqlpp-server.
#
# The server has three nodes and the keyspace of shop.cql. The client gets its URL as a last argument,
# and what it prints on standard output goes to the server as commands, such as "stop 2".
set -euo pipefail

coproc server { exec "$1" --nodes 3 --port 0 --commands --init "$(dirname "$0")/shop.cql"; }
read -r _ url <&"${server[0]}"
"${@:2}" "$url" >&"${server[1]}"
