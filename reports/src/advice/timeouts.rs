//! The round values that time-outs may take.

use std::time::Duration;

pub(crate) use maplens_policy::{NEVER, Timeouts};
use maplens_summary::{HOUR_MS, MINUTE_MS};

/// About half as much again at each step: finer steps would only fit noise.
const ROUND_SECONDS: [i64; 7] = [1, 2, 5, 10, 20, 30, 45];
const ROUND_MINUTES: [i64; 11] = [1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 90];
const ROUND_HOURS: [i64; 7] = [2, 3, 4, 6, 8, 12, 24];

pub(crate) fn millis(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(NEVER)
}

/// Whole seconds, rounded up; `None` for never.
pub(crate) fn seconds(timeout_ms: i64) -> Option<u64> {
    (timeout_ms != NEVER).then(|| timeout_ms.unsigned_abs().div_ceil(1000))
}

/// A policy file is written in whole seconds.
pub(crate) fn in_whole_seconds(timeouts: Timeouts) -> Timeouts {
    let whole = |timeout_ms| seconds(timeout_ms).map_or(NEVER, |seconds| seconds as i64 * 1000);
    Timeouts::new(whole(timeouts.evict_ms), whole(timeouts.unload_ms))
}

/// The time-outs that may be advised, rising. Polls measure a gap in whole intervals, so under
/// them only whole intervals are offered.
pub(crate) fn ladder(floor_ms: i64, poll_interval_ms: Option<i64>, baseline_ms: i64) -> Vec<i64> {
    let step = poll_interval_ms.unwrap_or(0).max(1).unsigned_abs().next_multiple_of(1000) as i64;
    let floor = floor_ms.max(1).unsigned_abs().next_multiple_of(step.unsigned_abs()) as i64;
    let round = (ROUND_SECONDS.map(|seconds| seconds * 1000).into_iter())
        .chain(ROUND_MINUTES.map(|minutes| minutes * MINUTE_MS))
        .chain(ROUND_HOURS.map(|hours| hours * HOUR_MS));
    let mut rungs: Vec<i64> =
        round.chain([baseline_ms]).map(|rung| (rung / step * step).max(floor)).collect();
    rungs.sort_unstable();
    rungs.dedup();
    rungs
}
