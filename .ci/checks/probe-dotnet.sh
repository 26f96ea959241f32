#!/usr/bin/env bash
# C# programs that use the packed packages give the right figures, and run without the library.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/dotnet.sh
. probe/expect-figures.sh

make --silent -f probe/probe.mk nupkg
for folder in probe/dotnet benches/probe/dotnet; do
    dotnet format whitespace "$folder" --folder --verify-no-changes
done
for project in probe/dotnet/{Example,Tests} benches/probe/dotnet; do
    dotnet build "$project" --configuration Release --output "$work/${project##*/}" --verbosity quiet
done

dotnet "$work/Tests/Tests.dll" "$work/tests"
expect_figures "$work/tests/exit" "$every_hook"

# The same packages, in programs for the later releases.
for release in 9 10; do (
    MAPLENS_DOTNET=$release . .ci/dotnet.sh
    dotnet build probe/dotnet/Tests --configuration Release --output "$work/net$release" --verbosity quiet
    grep -q "\"net$release.0\"" "$work/net$release/Tests.runtimeconfig.json"
    dotnet "$work/net$release/Tests.dll" "$work/tests-$release"
    expect_figures "$work/tests-$release/exit" "$every_hook"
) done

# SIGTERM must still end the process, and what was recorded before it must reach the spool.
mkfifo "$work/ready"
dotnet "$work/Tests/Tests.dll" "$work/sigterm" sigterm >"$work/ready" &
server=$!
read -r <"$work/ready"
kill -TERM "$server"
wait "$server" && status=0 || status=$?
test "$status" -eq 143
expect_figures "$work/sigterm" "$every_hook"

rm -r "$work/Tests/runtimes"
# Quick code and optimised code bind native functions at different moments.
for tiered in 1 0; do
    DOTNET_TieredCompilation=$tiered dotnet "$work/Tests/Tests.dll" "$work/nothing" no-library
done

# `split` gives the worst quarter hour, and the example its whole run, so the run must fit in one.
left=$((900 - $(date +%s) % 900))
if ((left < 30)); then sleep "$left"; fi
dotnet "$work/Example/Example.dll" gateway "$work/spool" &
gateway=$!
dotnet "$work/Example/Example.dll" world --MapLens:Spool="$work/spool" | tee "$work/world.log"
wait "$gateway"
expect_figures "$work/spool" '{
    "prontera": {"visits": 20, "peak_players": 20},
    "prt_fild08": {"visits": 20, "mob_kills": 20, "packets": 100, "bytes": 2400},
    "龍骨荒野": {"visits": 20, "mob_kills": 20, "mob_count": 130},
    "attic": {"visits": 0}}'

maplens=(target/debug/maplens --store "$work/spool.duckdb")
"${maplens[@]}" audit --check
"${maplens[@]}" split --format json --out "$work/split.json"
node - "$work/split.json" "$work/world.log" <<'JS'
const assert = require("node:assert");
const [split, log] = process.argv.slice(2).map((file) => require("node:fs").readFileSync(file, "utf8"));
const { servers, moves } = JSON.parse(split);
const { loops } = servers.find((row) => row.server === "world");
for (const partition of ["north", "south"]) {
    const timed = Number(log.match(`load of ${partition}: ([0-9.]+)`)[1]);
    const found = loops.find((row) => row.loop === partition).peak_load_before;
    assert(Math.abs(found - timed) < 0.02, `${partition}: split says ${found}, and its own stopwatch ${timed}`);
}
assert(servers.find((row) => row.server === "gateway").is_gateway);
assert(moves.every((move) => !`${move.from} ${move.to}`.includes("gateway")));
JS
