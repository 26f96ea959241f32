#!/usr/bin/env bash
# Runs the README's `make demo` and holds the README's sample against it. Then unpacks the release
# archive elsewhere and uses it there.
set -euo pipefail
cd "$(dirname "$0")/../.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

make demo | tee "$scratch/printed"
awk '/^```$/ { quoting = 0 } quoting && NF; /^```text$/ { quoting = 1 }' README.md >"$scratch/quoted"
test -s "$scratch/quoted"
if grep --invert-match --line-regexp --fixed-strings --file "$scratch/printed" "$scratch/quoted"; then
    echo "The README quotes these lines, which the demo does not print." >&2
    exit 1
fi
test -s maplens-demo/report.html
env -i target/release/maplens --store maplens-demo/maplens.duckdb audit --check

rm -rf target/dist
make dist
tar -C "$scratch" -xzf target/dist/*.tar.gz
cd "$scratch"
unpacked=$(echo maplens-*)
ln -s "$PWD/$unpacked/maplens" linked
env -i ./linked import events "$unpacked/sample-data/files/events.csv"
env -i ./linked maps | grep harbor_town
grep -q never-visited "$unpacked/completions/maplens.bash"
grep -q '^\.TH maplens' "$unpacked/man/maplens.1"
echo "the archive runs where it is unpacked"
