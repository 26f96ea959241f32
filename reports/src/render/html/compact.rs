//! Numbers and times as the page's scripts read them: short, so that the page stays small.

use maplens_summary::{Calendar, Timestamp};
use serde_json::Value;

/// A figure to three significant digits, or to a whole number if it has more. `None` is `null`.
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
