//! Weekly preload windows.

use chrono::{Datelike, Days, NaiveTime, TimeDelta, TimeZone, Weekday};
use chrono_tz::Tz;
use maplens_spool::{DAY_MS, Span, Timestamp};
use serde::{Deserialize, Serialize};

const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// A time of the week, in the file's time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "WindowText", into = "WindowText")]
pub struct PreloadWindow {
    pub weekday: Weekday,
    /// Kept to the minute.
    pub time: NaiveTime,
    pub duration_s: u32,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a window with `weekday`, `time` and `duration_s`")]
struct WindowText {
    /// Such as `Saturday`.
    weekday: String,
    /// When it starts, such as `19:50`.
    time: String,
    /// How long it lasts: a week at most.
    duration_s: u32,
}

impl TryFrom<WindowText> for PreloadWindow {
    type Error = String;

    fn try_from(WindowText { weekday, time, duration_s }: WindowText) -> Result<Self, String> {
        if !(1..=7 * DAY_MS / 1000).contains(&duration_s.into()) {
            return Err(format!("`duration_s` is {duration_s}; expected a second to a week"));
        }
        let bad_weekday = |_| format!("`weekday` is {weekday:?}; expected a day such as Saturday");
        let bad_time = |_| format!("`time` is {time:?}; expected a time such as 19:50");
        Ok(Self {
            weekday: weekday.trim().parse().map_err(bad_weekday)?,
            time: NaiveTime::parse_from_str(time.trim(), "%H:%M").map_err(bad_time)?,
            duration_s,
        })
    }
}

impl From<PreloadWindow> for WindowText {
    fn from(PreloadWindow { weekday, time, duration_s }: PreloadWindow) -> Self {
        let weekday = WEEKDAYS[weekday.num_days_from_monday() as usize].to_owned();
        Self { weekday, time: time.format("%H:%M").to_string(), duration_s }
    }
}

impl PreloadWindow {
    /// The occurrence that holds `time`, else the next.
    pub fn at_or_after(self, time: Timestamp, zone: Tz) -> Option<Span> {
        let today = time.to_utc().with_timezone(&zone).date_naive();
        let back = Days::new(u64::from(today.weekday().days_since(self.weekday)) + 7);
        let occurrences = today.checked_sub_days(back)?.iter_weeks().take(4).filter_map(|day| {
            // Where clocks skip the start, it comes an hour later by the clock.
            let local = day.and_time(self.time);
            let instant = |local| zone.from_local_datetime(&local).earliest();
            let start = instant(local).or_else(|| instant(local + TimeDelta::hours(1)))?;
            let start = Timestamp::from(start);
            Some(Span::new(start, start + i64::from(self.duration_s) * 1000))
        });
        occurrences.into_iter().find(|span| span.end > time)
    }
}
