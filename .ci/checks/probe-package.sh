#!/usr/bin/env bash
# A project outside the checkout builds the Rust example against the packaged crates.
set -euo pipefail
cd "$(dirname "$0")/../.."
. probe/expect-figures.sh

cargo package --quiet --locked --allow-dirty --no-verify -p maplens-spool -p maplens-probe \
    --target-dir "$work/target"
for crate in spool probe; do
    mkdir "$work/$crate-crate"
    tar -xzf "$work/target/package/maplens-$crate"-*.crate -C "$work/$crate-crate" --strip-components 1
done
mkdir -p "$work/host/src"
cp "$work/probe-crate/examples/map_server.rs" "$work/host/src/main.rs"
cat > "$work/host/Cargo.toml" <<'TOML'
[package]
name = "host"
edition = "2024"

[dependencies]
maplens-probe = { path = "../probe-crate" }

[patch.crates-io]
maplens-spool = { path = "../spool-crate" }
TOML
cargo run --quiet --manifest-path "$work/host/Cargo.toml" -- "$work/spool" 1
expect_figures "$work/spool" '{
    "meadow": {"visits": 6, "peak_players": 6, "tick_count": 10, "mob_count": 120},
    "crypt": {"visits": 4, "tick_count": 4},
    "attic": {"visits": 0}}'

# The manual's two pages for Rust, pasted together, are a program.
pages=(docs/probe-rust.md docs/keeper.md)
blocks_of() {
    awk -v opening="\`\`\`$1" '/^```$/ { inside = 0 } inside; $0 == opening { inside = 1 }' "${pages[@]}"
}
blocks_of rust >"$work/host/src/main.rs"
{
    printf '[package]\nname = "host"\nedition = "2024"\n'
    blocks_of toml
} >"$work/host/Cargo.toml"
ln -s "$PWD" "$work/maplens"
grep -q 'Keeper::start' "$work/host/src/main.rs"
(cd "$work/host" && cargo rustc --quiet -- -A dead_code -D warnings && target/debug/host)
expect_figures "$work/host/spool" '{"prontera": {"visits": 1, "tick_count": 10}}'
