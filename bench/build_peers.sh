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
    rm -rf "$root/build/bench-java" # or the jars of earlier versions would stay on the class path
    {
        mvn --batch-mode --quiet --file bench/java/pom.xml validate dependency:copy-dependencies \
            -DoutputDirectory="$jars" -DmarkersDirectory="$jars" >&2 &&
            javac --release 25 -cp "$jars/*" -d build/bench-java/classes bench/java/bench/*.java
    } || say "the Java peer did not build"
fi
