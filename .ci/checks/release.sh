#!/usr/bin/env bash
# Runs the README's `make demo`, then unpacks the release archive elsewhere and uses it there.
set -euo pipefail
cd "$(dirname "$0")/../.."

make demo
test -s maplens-demo/report.html
env -i target/release/maplens --store maplens-demo/maplens.duckdb audit --check

rm -rf target/dist
make dist
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tar -C "$scratch" -xzf target/dist/*.tar.gz
cd "$scratch"
unpacked=$(echo maplens-*)
ln -s "$PWD/$unpacked/maplens" linked
env -i ./linked import events "$unpacked/sample-data/files/events.csv"
env -i ./linked maps | grep harbor_town
grep -q never-visited "$unpacked/completions/maplens.bash"
grep -q '^\.TH maplens' "$unpacked/man/maplens.1"
echo "the archive runs where it is unpacked"
