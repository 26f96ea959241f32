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
repository=$PWD
cd "$scratch"
unpacked=$(echo maplens-*)
ln -s "$PWD/$unpacked/maplens" linked
env -i ./linked import events "$unpacked/sample-data/files/events.csv"
env -i ./linked maps | grep harbor_town
grep -q never-visited "$unpacked/completions/maplens.bash"
grep -q '^\.TH maplens' "$unpacked/man/maplens.1"
echo "the archive runs where it is unpacked"

for part in include/maplens.h lib/libmaplens_ffi.{a,so} nupkg/MapLens.{Probe,Hosting}.*.nupkg; do
    compgen -G "$unpacked/$part"
done
cc -std=c11 -I "$unpacked/include" "$repository/probe/ffi/examples/map_server.c" \
    "$unpacked/lib/libmaplens_ffi.a" -lpthread -ldl -lm -o host
./host spool
env -i ./linked --store host.duckdb collect spool
# It gets as far as the tree only if it has found its library.
{ env -i ./linked rathena install . 2>&1 || true; } | grep 'no rAthena source tree'
if [ -n "${MAPLENS_TEST_HERCULES:-}" ]; then
    make --silent -C "$unpacked/probe/hercules" HERCULES="$MAPLENS_TEST_HERCULES" OUT="$scratch"
fi
echo "the archive serves a host without Rust"
