#!/usr/bin/env bash
# Imports a real Hercules tree, and checks which maps its mob database and scripts make boss maps.
# Uses the binary that `make test` leaves.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ -z "${MAPLENS_TEST_HERCULES:-}" ]; then
    echo "skipped: MAPLENS_TEST_HERCULES names no Hercules tree"
    exit 0
fi

. .ci/scratch-store.sh

has_boss() {
    maplens map "$1" --format json | sed -n 's/^  "has_boss": \([a-z]*\).*/\1/p'
}

maplens import catalog "$MAPLENS_TEST_HERCULES"
expect "lines skipped" "$(grep -c skipped "$scratch/log" || true)" 0
expect "a spawn line of an MVP" "$(has_boss prt_maze03)" true
expect "an MVP that a script summons" "$(has_boss niflheim)" true
expect "one that it draws from a range of ids" "$(has_boss lhz_dun03)" true
expect "one that has only MVP drops" "$(has_boss lhz_dun04)" true
expect "a town with slow, ordinary monsters" "$(has_boss jawaii)" false

echo "the Hercules tree gives the expected boss maps"
