#!/usr/bin/env bash
# The probe and the keeper, built for Windows, pass their C tests under Wine, and need no library
# that Windows lacks. With MAPLENS_TEST_WINDOWS_CLI set, the program runs its demo there too.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/debian.sh
. probe/expect-figures.sh

need wine wine wine64
built=target/windows/x86_64-pc-windows-gnu/debug
.ci/windows-cargo.sh x86_64 build --quiet -p maplens-ffi
cp "$built/maplens_ffi.dll" "$work/"

of_windows='api-ms-win-core-.*|bcryptprimitives|kernel32|msvcrt|ntdll|psapi|userenv|ws2_32'
x86_64-w64-mingw32-objdump -p "$work/maplens_ffi.dll" | sed -n 's/.*DLL Name: //p' >"$work/needed"
test -s "$work/needed"
if grep --extended-regexp --ignore-case --invert-match --line-regexp "($of_windows)\.dll" "$work/needed"; then
    echo "The library needs these, which a clean Windows may lack." >&2
    exit 1
fi

# Rust's standard library takes its random numbers from a library that Wine has only from version 8.13.
x86_64-w64-mingw32-gcc -Wall -Wextra -Werror -shared .ci/wine/random.c -o "$work/bcryptprimitives.dll"

export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
trap 'wineserver --kill || true; rm -rf "$work"' EXIT
for test in misuse keeper; do
    x86_64-w64-mingw32-gcc -std=c11 -Wall -Wextra -Wpedantic -Werror -I probe/ffi/include -static \
        "probe/ffi/tests/$test.c" "$work/maplens_ffi.dll" -lpthread -o "$work/$test.exe"
    mkdir "$work/$test-spool"
    env --chdir "$work" wine "$test.exe" "$test-spool"
done
expect_figures "$work/misuse-spool" "$every_hook"
expect_figures "$work/keeper-spool" '{"cave": {"visits": 1}}' asgard

x86_64-w64-mingw32-gcc -std=gnu11 -Wall -Wextra -Wshadow -Werror -o "$work/system.exe" \
    probe/eathena/tests/system.c probe/eathena/src/system_windows.c
env --chdir "$work" wine system.exe

if [ -z "${MAPLENS_TEST_WINDOWS_CLI:-}" ]; then
    echo "skipped: building the program for Windows takes ten minutes; set MAPLENS_TEST_WINDOWS_CLI"
    exit
fi
DUCKDB_LIB_DIR=$(scripts/duckdb-lib.sh Windows-x86_64)
export DUCKDB_LIB_DIR
.ci/windows-cargo.sh x86_64 build --quiet --no-default-features -p maplens
cp "$built/maplens.exe" "$DUCKDB_LIB_DIR/duckdb.dll" "$work/"
env --chdir "$work" wine maplens.exe demo --days 8 --maps 130 --players 200 --out windows
target/debug/maplens demo --days 8 --maps 130 --players 200 --out "$work/linux" >/dev/null
question=(maps --format json)
env --chdir "$work" wine maplens.exe --store windows/maplens.duckdb "${question[@]}" >"$work/windows.json"
target/debug/maplens --store "$work/linux/maplens.duckdb" "${question[@]}" | diff - "$work/windows.json"

# A program is found without its extension, and a backslash stays in its arguments.
echo '{"event": "server_tick", "value": 2000000}' | env --chdir "$work" wine maplens.exe record stalled --server s
env --chdir "$work" timeout 20 wine maplens.exe --store stalled.duckdb collect stalled --watch \
    --on-problem 'cmd /c mkdir windows\told' || true
test -d "$work/windows/told"
