#!/usr/bin/env bash
# The probe's benchmarks and fuzzer are workspaces of their own, which the main lint does not see.
set -euo pipefail
cd "$(dirname "$0")/../.."

for folder in benches/probe probe/fuzz; do
    manifest=(--manifest-path "$folder/Cargo.toml")
    cargo fmt "${manifest[@]}" --check
    cargo clippy --quiet --locked "${manifest[@]}" --target-dir target/probe-lint -- -D warnings
done
RUSTDOCFLAGS='-D warnings' cargo doc --quiet --locked --no-deps -p maplens-probe
