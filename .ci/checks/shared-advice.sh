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

policies=$(maplens recommend "${all[@]}" --boss-maps --format csv)
expect "zones with a policy" "$(grep -cE ',(AlwaysLoaded|KeepWarm|Lazy),' <<<"$policies")" 114

# Fitted up to 15 July and scored after it, against the fixed time-out with the same idle time.
later=(--from 2008-07-16 --to 2008-07-28)
for minutes in 20 30 40 50 60 70 80; do
    replay "${later[@]}" --unload-after "${minutes}m"
done >"$scratch/fixed"

# expect_gain MOST FLAG...: the mean ratio of cold loads over two baselines. Loads of all kinds must
# be no more than the fixed time-out's.
expect_gain() {
    for baseline in 30m 60m; do
        rm -f "$scratch/policy.json"
        maplens recommend --to 2008-07-15 --boss-maps --baseline-unload-after "$baseline" "${@:2}" --out "$scratch/policy.json"
        echo "$(replay "${later[@]}" --policy "$scratch/policy.json")" \
            "$(maplens backtest "${later[@]}" --policy "$scratch/policy.json" --decisions - | grep -c ',preload$')"
    done >"$scratch/advised"
    awk -v most="$1" 'NR == FNR { cold[NR] = $1; idle[NR] = $2; points = NR; next }
        {
            for (i = 2; i < points && idle[i] < $2; i++);
            share = ($2 - idle[i - 1]) / (idle[i] - idle[i - 1])
            fixed = cold[i - 1] + share * (cold[i] - cold[i - 1])
            mean += $1 / fixed / 2
            all += ($1 + $3) / fixed / 2
        }
        END {
            printf "on unseen days: %.3fx the cold loads of a fixed time-out, and %.3fx its loads\n", mean, all
            exit !(FNR == 2 && mean <= most && all <= 1)
        }' "$scratch/fixed" "$scratch/advised"
}
expect_gain 0.82
expect_gain 0.68 --forecast
