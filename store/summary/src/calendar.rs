//! Calendar days in a store's time zone.

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta, TimeZone};
use chrono_tz::Tz;

use crate::{Span, Timestamp};

/// A calendar day in the store's time zone.
pub type Day = NaiveDate;

/// Cuts time into the days of one time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calendar(pub Tz);

impl Calendar {
    /// The calendar of a store made without a time zone.
    pub const UTC: Self = Self(Tz::UTC);

    /// An instant as local time.
    pub fn local(self, time: Timestamp) -> DateTime<Tz> {
        time.to_utc().with_timezone(&self.0)
    }

    /// The day whose [span](Self::span_of) holds an instant.
    pub fn day_of(self, time: Timestamp) -> Day {
        let day = self.local(time).date_naive();
        // Some zones have set their clocks back across midnight.
        if time >= self.start_of(next(day)) { next(day) } else { day }
    }

    /// A day from midnight to midnight, however many hours that is.
    pub fn span_of(self, day: Day) -> Span {
        Span::new(self.start_of(day), self.start_of(next(day)))
    }

    /// A window from its first midnight to its last.
    pub fn span_of_window(self, window: Window) -> Span {
        Span::new(self.start_of(window.from), self.start_of(next(window.to)))
    }

    fn start_of(self, day: Day) -> Timestamp {
        // Where clocks skip midnight, the day starts with the first local time that exists.
        let midnight = day.and_time(NaiveTime::MIN);
        let start = (0..=2 * 96)
            .filter_map(|quarters| midnight.checked_add_signed(TimeDelta::minutes(15 * quarters)))
            .find_map(|local| self.0.from_local_datetime(&local).earliest())
            .map_or_else(|| midnight.and_utc().into(), Timestamp::from);
        // Only offsets abolished by 1980 are no multiple of a quarter hour.
        start.quarter().start()
    }
}

fn next(day: Day) -> Day {
    day.succ_opt().unwrap_or(day)
}

/// A run of days, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub from: Day,
    pub to: Day,
}

impl Window {
    /// One day.
    pub fn day(day: Day) -> Self {
        Self { from: day, to: day }
    }

    /// Its days, in order.
    pub fn days(self) -> impl Iterator<Item = Day> {
        self.from.iter_days().take_while(move |day| *day <= self.to)
    }

    /// Whether a day is one of its days.
    pub fn contains(self, day: Day) -> bool {
        (self.from..=self.to).contains(&day)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MINUTE_MS;

    fn minutes_in(zone: Tz, day: &str) -> i64 {
        Calendar(zone).span_of(day.parse().unwrap()).len_ms() / MINUTE_MS
    }

    #[test]
    fn days_on_which_clocks_change_are_shorter_or_longer() {
        assert_eq!(minutes_in(Tz::America__New_York, "2025-11-02"), 1500);
        assert_eq!(minutes_in(Tz::America__New_York, "2025-03-09"), 1380);
        assert_eq!(minutes_in(Tz::Australia__Lord_Howe, "2025-04-06"), 1470);
        assert_eq!(minutes_in(Tz::America__Sao_Paulo, "2018-11-04"), 1380, "no midnight");
        assert_eq!(minutes_in(Tz::America__Havana, "2025-11-02"), 1500, "two midnights");
        assert_eq!(minutes_in(Tz::Pacific__Apia, "2011-12-30"), 0, "a skipped day");
    }

    #[test]
    fn an_instant_lies_in_its_day_even_where_clocks_go_back_across_midnight() {
        let calendar = Calendar(Tz::America__St_Johns);
        let start = calendar.span_of("2010-11-06".parse().unwrap()).start;
        for minute in 0..3 * 1440 {
            let time = start + minute * MINUTE_MS;
            assert!(calendar.span_of(calendar.day_of(time)).contains(time));
        }
    }
}
