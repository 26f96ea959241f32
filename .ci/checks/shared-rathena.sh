#!/usr/bin/env bash
# Imports part of a real rAthena tree, and checks the figures that ../shared/data/README.md gives.
# Uses the binary that `make test` leaves.
set -euo pipefail
cd "$(dirname "$0")/../.."

tree=../shared/data/rathena
if [ ! -d "$tree" ]; then
    echo "skipped: there is no $tree"
    exit 0
fi

. .ci/scratch-store.sh

# The values of some top-level keys of a map's answer, on one line.
figures() {
    local answer key
    answer=$(maplens map "$1" --format json)
    for key in "${@:2}"; do
        sed -n "s/^  \"$key\": \([^,]*\),\{0,1\}$/\1/p" <<<"$answer"
    done | paste -sd ' ' -
}

maplens import catalog "$tree"
expect "lines skipped" "$(grep -c skipped "$scratch/log" || true)" 0
expect "enabled maps" "$(maplens never-visited --format json | grep -c '"map":')" 1265
expect prt_maze03 "$(figures prt_maze03 width height mob_count has_boss)" "200 200 225 true"
expect prontera "$(figures prontera width height)" "312 392"

declared=$(find "$tree/npc" -name '*.txt' -exec cat {} + |
    LC_ALL=C awk -F'\t' '$1 !~ /^\/\// && $2 == "boss_monster" { sub(/,.*/, "", $1); print $1 }' |
    sort -u)
expect "maps with a boss_monster line" "$(grep -c . <<<"$declared")" 65
for map in $declared; do
    expect "$map has a boss" "$(figures "$map" has_boss)" true
done

# Neither has a boss_monster line. One has a slow monster; the other, only slow plants.
expect "yuno_fild04 has a boss" "$(figures yuno_fild04 has_boss)" true
expect "yggdrasil01 has a boss" "$(figures yggdrasil01 has_boss)" false

echo "the rAthena tree gives the expected figures"
