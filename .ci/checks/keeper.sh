#!/usr/bin/env bash
# The keeper's races under loom, and its C interface.
set -euo pipefail
cd "$(dirname "$0")/../.."
. probe/expect-figures.sh

RUSTFLAGS='--cfg maplens_loom' cargo test --quiet --locked -p maplens-keeper --lib \
    --target-dir target/probe-loom models:: | tee /dev/stderr | grep 'ok\. [1-9]' >/dev/null
RUSTDOCFLAGS='-D warnings' cargo doc --quiet --locked --no-deps -p maplens-keeper

make --silent -f probe/probe.mk probe-lib
cc -std=c11 -Wall -Wextra -Wpedantic -Werror -fsanitize=undefined -fno-sanitize-recover \
    -I probe/ffi/include probe/ffi/tests/keeper.c -o "$work/keeper" \
    target/release/libmaplens_ffi.a -lpthread -ldl -lm
mkdir "$work/spool"
"$work/keeper" "$work/spool"
expect_figures "$work/spool" '{"cave": {"visits": 1}}'
