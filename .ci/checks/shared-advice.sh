#!/usr/bin/env bash
# Replays and advises on a real realm's polls, where the data is at hand.
# Uses the binary that `make test` leaves.
set -euo pipefail
cd "$(dirname "$0")/../.."

polls=../shared/data/wowah/presence-2008-06-19_07-28.csv.gz
if [ ! -f "$polls" ]; then
    echo "skipped: there is no $polls"
    exit 0
fi

. .ci/scratch-store.sh

# A backtest's cold loads and idle resident minutes. The totals come first in its answer.
replay() {
    maplens backtest "$@" --format json |
        awk -F'[:,]' '/"cold_loads"|"idle_resident_minutes"/ && ++seen <= 2 { print $2 + 0 }' |
        paste -sd ' ' -
}

maplens import presence "$polls" --interval 10m
all=(--from 2008-06-19 --to 2008-07-28)
expect 15m "$(replay "${all[@]}" --unload-after 15m)" "11465 239775"
expect 30m "$(replay "${all[@]}" --unload-after 30m)" "7320 400890"
expect 60m "$(replay "${all[@]}" --unload-after 60m)" "4649 616090"

policies=$(maplens recommend "${all[@]}" --format csv)
expect "zones with a policy" "$(grep -cE ',(AlwaysLoaded|KeepWarm|Lazy),' <<<"$policies")" 114

# Fitted up to 15 July and scored after it, against the fixed time-out with the same idle time.
later=(--from 2008-07-16 --to 2008-07-28)
for minutes in 20 30 40 50 60 70 80; do
    replay "${later[@]}" --unload-after "${minutes}m"
done >"$scratch/fixed"
for baseline in 30m 60m; do
    maplens recommend --to 2008-07-15 --baseline-unload-after "$baseline" --out "$scratch/policy.json"
    replay "${later[@]}" --policy "$scratch/policy.json"
done >"$scratch/advised"
awk 'NR == FNR { cold[NR] = $1; idle[NR] = $2; points = NR; next }
    {
        for (i = 2; i < points && idle[i] < $2; i++);
        share = ($2 - idle[i - 1]) / (idle[i] - idle[i - 1])
        mean += $1 / (cold[i - 1] + share * (cold[i] - cold[i - 1])) / 2
    }
    END {
        printf "on unseen days the advice has %.3fx the cold loads of a fixed time-out\n", mean
        exit !(FNR == 2 && mean <= 0.82)
    }' "$scratch/fixed" "$scratch/advised"
