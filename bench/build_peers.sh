#!/usr/bin/env bash
# Builds each peer in another language whose toolchain is installed. The runner reports the others as absent.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

if have cargo; then
    cargo build --quiet --release --locked --manifest-path bench/rust/Cargo.toml --target-dir build/rust ||
        say "the Rust peer did not build"
fi
if have go; then
    go build -C bench/go -buildvcs=false -o "$root/build/bench-go" || say "the Go peer did not build"
fi
if have javac && have mvn; then
    jars=$root/build/bench-java/jars
    {
        mvn --batch-mode --quiet --file bench/java/pom.xml dependency:copy-dependencies \
            -DoutputDirectory="$jars" -DmarkersDirectory="$jars" >&2 &&
            javac -proc:none -cp "$jars/*" -d build/bench-java/classes bench/java/bench/*.java
    } || say "the Java peer did not build"
fi
