#!/usr/bin/env bash
# Imports a real realm's polls, where the data is at hand, and checks their known figures.
set -euo pipefail
cd "$(dirname "$0")/../.."

data=../shared/data/wowah
if [ ! -d "$data" ]; then
    echo "skipped: there is no $data"
    exit 0
fi
python3 .ci/checks/shared_presence.py target/debug/maplens "$data"
