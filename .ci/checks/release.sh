#!/usr/bin/env bash
# Runs the README's `make demo` and the tutorial, and holds their samples against what is printed.
# Then unpacks the release archive elsewhere and uses it there.
set -euo pipefail
cd "$(dirname "$0")/../.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

blocks_of() {
    awk -v opening="\`\`\`$2" '/^```$/ { inside = 0 } inside && NF; $0 == opening { inside = 1 }' "$1"
}

expect_quotes_of() {
    blocks_of "$1" text >"$scratch/quoted"
    test -s "$scratch/quoted"
    if grep --invert-match --line-regexp --fixed-strings --file "$scratch/printed" "$scratch/quoted"; then
        echo "$1 quotes these lines, which maplens does not print." >&2
        exit 1
    fi
}

make demo | tee "$scratch/printed"
expect_quotes_of README.md

# The tutorial's first command has just run.
mkdir "$scratch/tutorial"
ln -s "$PWD/maplens-demo" "$scratch/tutorial/"
blocks_of docs/tutorial.md sh | grep --invert-match --line-regexp 'maplens demo' |
    env --chdir "$scratch/tutorial" PATH="$PWD/target/release:$PATH" bash -e >"$scratch/printed"
expect_quotes_of docs/tutorial.md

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
