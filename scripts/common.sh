# shellcheck shell=bash
# What every script here shares. Source it; it sets `root` to the top of the repository.

# shellcheck disable=SC2034  # read by the scripts that source this one
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

say() { printf 'dev: %s\n' "$*" >&2; }

die() {
    say "$@"
    exit 1
}

have() { command -v "$1" >/dev/null; }
