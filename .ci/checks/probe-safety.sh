#!/usr/bin/env bash
# The probe's proofs that are too slow for `make test`, or need a build of their own.
set -euo pipefail
cd "$(dirname "$0")/../.."

RUSTFLAGS='--cfg maplens_loom' cargo test --quiet --locked -p maplens-probe --lib \
    --target-dir target/probe-loom models:: | tee >(cat >&2) | grep 'ok\. [1-9]' >/dev/null

# Optimised code meets other races than a debug build does, so the usual tests run again too.
tests=(cargo test --quiet --locked --release -p maplens-probe --test probe --)
"${tests[@]}" --include-ignored --skip a_full_disk
if unshare --map-root-user --mount true 2>/dev/null; then
    unshare --map-root-user --mount "${tests[@]}" --ignored a_full_disk
else
    echo "SKIPPED: the full and read-only disk, since this machine allows no mount namespace"
fi

probe/fuzz/run.sh -seed=1 -runs=300000
