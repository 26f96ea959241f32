//! Numbers and times as the page's scripts read them: short, so that the page stays small.

use maplens_summary::{Calendar, QUARTER_MS, Timestamp};
use serde_json::Value;

const HOUR_MS: i64 = 4 * QUARTER_MS;

/// A figure that a script converts to another unit before it rounds it, so it is not rounded here.
/// The digits that are dropped only hide the noise of sums.
pub(super) fn exact(value: Option<f64>) -> Value {
    match value {
        Some(value) if value.fract() == 0.0 => (value as i64).into(),
        Some(value) => format!("{value:.8e}").parse::<f64>().ok().into(),
        None => Value::Null,
    }
}

/// A point of a chart, to three significant digits or to a whole number. `None` is `null`.
pub(super) fn figure(value: Option<f64>) -> Value {
    match value {
        Some(value) if value.abs() >= 100.0 || value.fract() == 0.0 => {
            (value.round() as i64).into()
        }
        Some(value) => format!("{value:.2e}").parse::<f64>().ok().into(),
        None => Value::Null,
    }
}

/// The milliseconds at which a UTC clock would show what the world's clock does. Readers then see
/// the world's time wherever they are.
pub(super) fn wall_time(calendar: Calendar, time: Timestamp) -> i64 {
    calendar.local(time).naive_local().and_utc().timestamp_millis()
}

/// Where an instant stands on a time axis: at its wall time, except that the two passes of an hour
/// that the clocks repeat share that hour's width, so that a line never runs backwards.
pub(super) fn axis_time(calendar: Calendar, time: Timestamp) -> i64 {
    let offset = |by_ms: i64| wall_time(calendar, time + by_ms) - (time + by_ms).0;
    if offset(-HOUR_MS) <= offset(HOUR_MS - 1) {
        return time.0 + offset(0);
    }
    // The mean offset over the two hours around it changes gradually.
    time.0 + (-60..60).map(|minute| offset(minute * 60_000)).sum::<i64>() / 120
}
