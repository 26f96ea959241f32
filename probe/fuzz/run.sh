#!/usr/bin/env bash
# Fuzzes the frame reader with libFuzzer, on stable Rust. Arguments go to libFuzzer.
set -euo pipefail
cd "$(dirname "$0")/../.."

export RUSTFLAGS='-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table
    -Cllvm-args=-sanitizer-coverage-trace-compares -Cdebug-assertions'
RUSTFLAGS=${RUSTFLAGS//$'\n'/}
# Naming the target keeps those flags off build scripts.
cargo run --quiet --locked --release --target host-tuple --manifest-path probe/fuzz/Cargo.toml \
    --target-dir target/probe-fuzz -- -artifact_prefix=target/probe-fuzz/ -verbosity=0 \
    -print_funcs=0 -print_final_stats=1 -malloc_limit_mb=300 "$@"
