#!/usr/bin/env bash
# C# programs that use the packed package give the right figures, and run without its library.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/dotnet.sh
. probe/expect-figures.sh

make --silent -f probe/probe.mk nupkg
dotnet format whitespace probe/dotnet --folder --verify-no-changes
for program in Example Tests Bench; do
    dotnet build "probe/dotnet/$program" --configuration Release --output "$work/$program" --verbosity quiet
done

dotnet "$work/Tests/Tests.dll" "$work/tests"
expect_figures "$work/tests/exit" "$every_hook"
rm -r "$work/Tests/runtimes"
# Quick code and optimised code bind native functions at different moments.
for tiered in 1 0; do
    DOTNET_TieredCompilation=$tiered dotnet "$work/Tests/Tests.dll" "$work/nothing" no-library
done

dotnet "$work/Example/Example.dll" "$work/spool"
expect_figures "$work/spool" '{
    "prontera": {"visits": 50, "peak_players": 50, "npc_interactions": 50, "tick_count": 25},
    "龍骨荒野": {"visits": 45, "mob_kills": 180, "packets": 180, "bytes": 4320, "mob_count": 130},
    "1@tower": {"visits": 5, "unique_players": 5},
    "attic": {"visits": 0, "tick_count": 25}}'
