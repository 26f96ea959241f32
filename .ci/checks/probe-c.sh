#!/usr/bin/env bash
# The header and the C# bindings are current, and C programs linked either way give the right figures.
set -euo pipefail
cd "$(dirname "$0")/../.."
. probe/expect-figures.sh

make --silent -f probe/probe.mk probe-lib probe-header PROBE_HEADER="$work/maplens.h" \
    PROBE_BINDINGS="$work/Bindings.g.cs"
diff -u probe/dotnet/MapLens.Probe/Bindings.g.cs "$work/Bindings.g.cs"
diff -u probe/ffi/include/maplens.h "$work/maplens.h"

flags=(-Wall -Wextra -Wpedantic -Werror -I probe/ffi/include)
c++ "${flags[@]}" -fsyntax-only -x c++ probe/ffi/include/maplens.h
cc "${flags[@]}" -std=c11 probe/ffi/examples/map_server.c -o "$work/shared" \
    -L target/release -lmaplens_ffi -Wl,-rpath,"$PWD/target/release"
cc "${flags[@]}" -std=c11 probe/ffi/examples/map_server.c -o "$work/static" \
    target/release/libmaplens_ffi.a -lpthread -ldl -lm
cc "${flags[@]}" -std=c11 -fsanitize=undefined -fno-sanitize-recover probe/ffi/tests/misuse.c \
    -o "$work/misuse" target/release/libmaplens_ffi.a -lpthread -ldl -lm

"$work/misuse" "$work/misuse-spool"
expect_figures "$work/misuse-spool" "$every_hook"

for linking in shared static; do
    "$work/$linking" "$work/$linking-spool"
    expect_figures "$work/$linking-spool" '{
        "prontera": {"visits": 3, "peak_players": 3, "npc_interactions": 1, "tick_count": 20},
        "prt_fild08": {"visits": 1, "mob_kills": 20, "packets": 40, "bytes": 1920, "mob_count": 130},
        "attic": {"visits": 0, "tick_count": 20}}'
done
