//! The world's week: how many play, when it is down, and when the siege is held.

use std::ops::Range;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// A length of time, or a moment counted from the Unix epoch.
pub(crate) type Millis = u64;

pub(crate) const SECOND: Millis = 1000;
pub(crate) const MINUTE: Millis = 60 * SECOND;
pub(crate) const QUARTER_HOUR: Millis = 15 * MINUTE;
pub(crate) const HOUR: Millis = 60 * MINUTE;
pub(crate) const DAY: Millis = 24 * HOUR;
const WEEK: Millis = 7 * DAY;

// Counted from Monday's midnight.
const DOWNTIME: Range<Millis> = 2 * DAY + 4 * HOUR..2 * DAY + 6 * HOUR;
const MOB_RESET: Millis = 3 * DAY + 5 * HOUR;
const SIEGE: Range<Millis> = 5 * DAY + 20 * HOUR..5 * DAY + 22 * HOUR;

/// The percentage of the peak that is online at each hour.
const WEEKDAY: [u8; 24] = [
    55, 42, 32, 25, 21, 20, 21, 24, 27, 30, 33, 36, 40, 42, 44, 48, 55, 63, 72, 80, 85, 86, 80, 68,
];
const WEEKEND: [u8; 24] = [
    64, 52, 40, 31, 26, 23, 23, 26, 33, 43, 53, 61, 67, 71, 74, 77, 81, 86, 92, 97, 100, 100, 94,
    80,
];

fn time_of_week(time: Millis) -> Millis {
    // The epoch fell on a Thursday.
    (time + 3 * DAY) % WEEK
}

pub(crate) fn wall(time: Millis) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(time)
}

pub(crate) fn is_down(time: Millis) -> bool {
    DOWNTIME.contains(&time_of_week(time))
}

pub(crate) fn is_mob_reset(time: Millis) -> bool {
    time_of_week(time) == MOB_RESET
}

/// The siege that is on, or else the next one.
pub(crate) fn siege(time: Millis) -> Range<Millis> {
    let end = time + WEEK - (time_of_week(time) + WEEK - SIEGE.end) % WEEK;
    end - (SIEGE.end - SIEGE.start)..end
}

/// The restart nearest to the middle of a run, if it has one.
pub(crate) fn middle_restart(run: &Range<Millis>) -> Option<Millis> {
    let quarters = run.clone().step_by(QUARTER_HOUR as usize).skip(1);
    let restarts = quarters.filter(|&time| time_of_week(time) == DOWNTIME.end);
    restarts.min_by_key(|time| time.abs_diff(run.start.midpoint(run.end)))
}

/// The share of the peak that wants to be online.
pub(crate) fn demand(time: Millis) -> f64 {
    let on_the_hour = |time| {
        let curve = if time_of_week(time) < 5 * DAY { WEEKDAY } else { WEEKEND };
        f64::from(curve[(time % DAY / HOUR) as usize]) / 100.0
    };
    let part = (time % HOUR) as f64 / HOUR as f64;
    on_the_hour(time) * (1.0 - part) + on_the_hour(time + HOUR) * part
}
