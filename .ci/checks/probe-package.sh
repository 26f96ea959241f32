#!/usr/bin/env bash
# A project outside the checkout builds the Rust example against the packaged crate.
set -euo pipefail
cd "$(dirname "$0")/../.."
. probe/expect-figures.sh

cargo package --quiet --locked --allow-dirty --no-verify -p maplens-probe --target-dir "$work/target"
mkdir -p "$work/crate" "$work/host/src"
tar -xzf "$work"/target/package/maplens-probe-*.crate -C "$work/crate" --strip-components 1
cp "$work/crate/examples/map_server.rs" "$work/host/src/main.rs"
cat > "$work/host/Cargo.toml" <<'TOML'
[package]
name = "host"
edition = "2024"

[dependencies]
maplens-probe = { path = "../crate" }
TOML
cargo run --quiet --manifest-path "$work/host/Cargo.toml" -- "$work/spool" 1
expect_figures "$work/spool" '{
    "meadow": {"visits": 6, "peak_players": 6, "tick_count": 10, "mob_count": 120},
    "crypt": {"visits": 4, "tick_count": 4},
    "attic": {"visits": 0}}'
