# shellcheck shell=bash
# Sourced by the checks of the probe's hosts, from the repository's root.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# expect_figures SPOOL JSON [WORLD]: `maplens maps` must give the named maps these figures.
expect_figures() {
    target/debug/maplens --store "$1.duckdb" collect "$1"
    target/debug/maplens --store "$1.duckdb" maps --world "${3:-default}" --format json --out "$1.json"
    node - "$1.json" "$2" <<'JS'
const [file, expected] = process.argv.slice(2);
const { maps } = JSON.parse(require("node:fs").readFileSync(file, "utf8"));
for (const [name, figures] of Object.entries(JSON.parse(expected))) {
    const found = maps.find((row) => row.map === name);
    for (const [key, figure] of Object.entries(figures)) {
        require("node:assert").strictEqual(found?.[key], figure, `${name}: ${key} is ${found?.[key]}, not ${figure}`);
    }
}
JS
}

# What the C and the C# tests each record on their maps "good" and "looped", by calling every hook.
# shellcheck disable=SC2034
every_hook='{"good": {
    "unique_players": 3, "peak_players": 2, "tick_count": 9002, "work_ms": 3, "cpu_ms": 4,
    "npc_interactions": 5, "mob_kills": 6, "packets": 15, "bytes": 300,
    "mob_count": 9, "npc_count": 10, "memory_bytes": 11},
    "looped": {"tick_count": 5, "work_ms": 8}}'
