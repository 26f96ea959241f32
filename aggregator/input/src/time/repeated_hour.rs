//! Tells apart the two passes through an hour that repeats when clocks go back.

use chrono::{NaiveDate, NaiveDateTime, TimeDelta, TimeZone};
use chrono_tz::Tz;
use foldhash::HashMap;

/// Rows from several threads are written this far out of order without meaning anything.
const JITTER: TimeDelta = TimeDelta::minutes(1);

/// Watches a file's local times go by. If they only ever rise, but for one step back within a
/// repeated hour, that step is where the clocks changed.
pub struct Turns {
    zone: Tz,
    latest: Option<NaiveDateTime>,
    is_in_order: bool,
    /// For each day with such a step, the first line after it.
    lines: HashMap<NaiveDate, u64>,
}

impl Turns {
    pub fn new(zone: Tz) -> Self {
        Self { zone, latest: None, is_in_order: true, lines: HashMap::default() }
    }

    pub fn add(&mut self, time: NaiveDateTime, line: u64) {
        let latest = self.latest.unwrap_or(time);
        if latest - time <= JITTER {
            self.latest = Some(latest.max(time));
            return;
        }
        let repeats = |time| self.zone.from_local_datetime(&time).single().is_none();
        let is_turn = latest.date() == time.date() && repeats(latest) && repeats(time);
        self.is_in_order &= is_turn && self.lines.insert(time.date(), line).is_none();
        self.latest = Some(time);
    }

    /// Whether a repeated time on a line is from the second pass, if the file shows.
    pub fn is_second_pass(&self, time: NaiveDateTime, line: u64) -> Option<bool> {
        self.lines.get(&time.date()).filter(|_| self.is_in_order).map(|turn| line >= *turn)
    }
}
