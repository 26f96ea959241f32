#!/usr/bin/env bash
# The keeper's races under loom, and its C and C# interfaces.
set -euo pipefail
cd "$(dirname "$0")/../.."
. probe/expect-figures.sh

RUSTFLAGS='--cfg maplens_loom' cargo test --quiet --locked -p maplens-keeper --lib \
    --target-dir target/probe-loom models:: | tee >(cat >&2) | grep 'ok\. [1-9]' >/dev/null
RUSTDOCFLAGS='-D warnings' cargo doc --quiet --locked --no-deps -p maplens-keeper

make --silent -f probe/probe.mk probe-lib
cc -std=c11 -Wall -Wextra -Wpedantic -Werror -fsanitize=undefined -fno-sanitize-recover \
    -I probe/ffi/include probe/ffi/tests/keeper.c -o "$work/keeper" \
    target/release/libmaplens_ffi.a -lpthread -ldl -lm
mkdir "$work/spool"
"$work/keeper" "$work/spool"
expect_figures "$work/spool" '{"cave": {"visits": 1}}' asgard

. .ci/dotnet.sh
make --silent -f probe/probe.mk nupkg
for program in KeeperTests KeeperExample; do
    dotnet build "probe/dotnet/$program" --configuration Release --output "$work/$program" --verbosity quiet
done
dotnet "$work/KeeperTests/KeeperTests.dll" "$work/tests"
dotnet "$work/KeeperExample/KeeperExample.dll" "$work/example" >"$work/example.log"
test "$(grep -cx 'Unload salt_marsh' "$work/example.log")" -ge 2
expect_figures "$work/example/spool" '{"harbor_town": {"visits": 20}, "salt_marsh": {"visits": 20}}'
