//! Times as people say them, and the span that they ask about.

use std::str::FromStr;

use chrono::{DateTime, Datelike, Days, NaiveTime, TimeZone, Weekday};
use maplens_summary::{Calendar, DAY_MS, Day, HOUR_MS, MINUTE_MS, Span, Timestamp};

use crate::core::{QuestionError, Result};

/// People are seldom further out than this when they say when the lag was.
const AROUND_MS: i64 = 30 * MINUTE_MS;
/// A night runs from 18:00 to 06:00.
const HALF_A_NIGHT_MS: i64 = 6 * HOUR_MS;
/// Keeps all arithmetic on times far from overflow.
const YEARS: std::ops::RangeInclusive<i32> = 1900..=9000;
const LONGEST_AGO_MS: i64 = 100 * 366 * DAY_MS;

/// A day as the operator named it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamedDay {
    Date(Day),
    DaysAgo(u64),
    /// The latest one that is at least so many days ago.
    Weekday(Weekday, u64),
}

/// A time as the operator gave it. Days and clock times are in the store's time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Exact(Timestamp),
    MillisAgo(i64),
    Day(NamedDay),
    OnDay(NamedDay, NaiveTime),
    /// The last time that the clock showed this.
    Clock(NaiveTime),
    LastNight,
}

/// With one end, the span is a day long. With none, it ends at the last report.
#[derive(Clone, Copy, Debug, Default)]
pub struct LagOptions {
    pub from: Option<Moment>,
    pub to: Option<Moment>,
    /// In place of the ends: a day, a night, or the hour around a time.
    pub when: Option<Moment>,
}

/// What words such as `yesterday` and `21:10` are counted from.
#[derive(Clone, Copy)]
pub(super) struct Clocks {
    pub calendar: Calendar,
    pub now: Timestamp,
    pub last_report: Timestamp,
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut spelled = text.trim().to_lowercase();
        if spelled.get(10..11) == Some("t") && spelled.starts_with(char::is_numeric) {
            spelled.replace_range(10..11, " ");
        }
        let moment = with_offset(&spelled).or_else(|| ago(&spelled)).or_else(|| in_words(&spelled));
        moment.ok_or_else(|| {
            format!(
                "{text:?} is not a time; expected one such as 21:10, yesterday, 'friday 9pm', \
                 '2h ago', '2026-03-31 20:00' or 2026-03-31T20:00:00Z"
            )
        })
    }
}

fn with_offset(text: &str) -> Option<Moment> {
    let forms = ["%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%d %H:%M%#z"];
    let time = forms.into_iter().find_map(|form| DateTime::parse_from_str(text, form).ok())?;
    YEARS.contains(&time.year()).then(|| Moment::Exact(time.into()))
}

fn ago(text: &str) -> Option<Moment> {
    let duration = humantime::parse_duration(text.strip_suffix("ago")?.trim()).ok()?;
    let millis = i64::try_from(duration.as_millis()).ok()?;
    (millis <= LONGEST_AGO_MS).then_some(Moment::MillisAgo(millis))
}

/// A day, a clock time, or both in either order.
fn in_words(text: &str) -> Option<Moment> {
    let words = text.split([' ', ',']).filter(|word| !matches!(*word, "" | "at" | "on"));
    let mut words = Vec::from_iter(words);
    match words[..] {
        ["now"] => return Some(Moment::MillisAgo(0)),
        ["last", "night"] => return Some(Moment::LastNight),
        _ => {}
    }
    let mut days = words.iter().enumerate().filter_map(|(at, word)| Some((at, named_day(word)?)));
    let Some((at, mut day)) = days.next() else {
        return clock_time(&words.concat()).map(Moment::Clock);
    };
    words.remove(at);
    if let NamedDay::Weekday(weekday, _) = day
        && at > 0
        && words[at - 1] == "last"
    {
        words.remove(at - 1);
        day = NamedDay::Weekday(weekday, 1);
    }
    if words.is_empty() {
        return Some(Moment::Day(day));
    }
    Some(Moment::OnDay(day, clock_time(&words.concat())?))
}

fn named_day(word: &str) -> Option<NamedDay> {
    match word {
        "today" => Some(NamedDay::DaysAgo(0)),
        "yesterday" => Some(NamedDay::DaysAgo(1)),
        _ => match word.parse::<Day>() {
            Ok(date) => YEARS.contains(&date.year()).then_some(NamedDay::Date(date)),
            Err(_) => Some(NamedDay::Weekday(word.parse().ok()?, 0)),
        },
    }
}

fn clock_time(text: &str) -> Option<NaiveTime> {
    // chrono takes no time without its minutes.
    let spelled = match text.strip_suffix("am").or(text.strip_suffix("pm")) {
        Some(hour) if !hour.contains(':') => format!("{hour}:00{}", &text[hour.len()..]),
        _ => text.to_owned(),
    };
    let forms = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%p", "%I:%M%p"];
    forms.into_iter().find_map(|form| NaiveTime::parse_from_str(&spelled, form).ok())
}

impl Clocks {
    fn day(self, named: NamedDay) -> Day {
        let today = self.calendar.day_of(self.now);
        match named {
            NamedDay::Date(date) => date,
            NamedDay::DaysAgo(days) => today - Days::new(days),
            NamedDay::Weekday(weekday, least_ago) => {
                let latest = today - Days::new(least_ago);
                latest - Days::new(latest.weekday().days_since(weekday).into())
            }
        }
    }

    /// From the first instant that a local time can mean to the last: clocks that go back repeat
    /// an hour.
    fn local(self, day: Day, time: NaiveTime) -> Result<Span> {
        let zone = self.calendar.0;
        let zoned = zone.from_local_datetime(&day.and_time(time));
        let Some((first, last)) = zoned.earliest().zip(zoned.latest()) else {
            let cause = format!("there is no {day} {time} in {zone}: the clocks skip it");
            return Err(QuestionError::Usage(cause));
        };
        Ok(Span::new(first.into(), last.into()))
    }

    /// The last time, up to a limit, that the clock showed a time.
    fn clock_before(self, time: NaiveTime, limit: Timestamp) -> Result<Span> {
        let limit = self.calendar.local(limit);
        self.local(limit.date_naive() - Days::new((time > limit.time()).into()), time)
    }

    /// The first time, after a limit, that it did.
    fn clock_after(self, time: NaiveTime, limit: Timestamp) -> Result<Span> {
        let limit = self.calendar.local(limit);
        self.local(limit.date_naive() + Days::new((time <= limit.time()).into()), time)
    }

    fn span_of(self, moment: Moment) -> Result<Span> {
        match moment {
            Moment::Exact(time) => Ok(Span::new(time, time)),
            Moment::MillisAgo(millis) => Ok(Span::new(self.now - millis, self.now - millis)),
            Moment::Day(day) => Ok(self.calendar.span_of(self.day(day))),
            Moment::OnDay(day, time) => self.local(self.day(day), time),
            // Of an old log, 21:10 is the log's last. The hour allows for a store that is behind.
            Moment::Clock(time) => {
                self.clock_before(time, self.now.min(self.last_report + HOUR_MS))
            }
            Moment::LastNight => {
                let midnight = self.calendar.span_of(self.calendar.day_of(self.now)).start;
                Ok(Span::new(midnight - HALF_A_NIGHT_MS, midnight + HALF_A_NIGHT_MS))
            }
        }
    }
}

impl LagOptions {
    pub(super) fn names_a_time(self) -> bool {
        self.from.or(self.to).or(self.when).is_some()
    }

    pub(super) fn span(self, clocks: Clocks) -> Result<Span> {
        if let Some(when) = self.when {
            let span = clocks.span_of(when)?;
            let is_a_stretch = matches!(when, Moment::Day(_) | Moment::LastNight);
            let margin_ms = if is_a_stretch { 0 } else { AROUND_MS };
            return Ok(Span::new(span.start - margin_ms, span.end + margin_ms));
        }
        // A clock time at one end takes its day from the other.
        let span = match (self.from, self.to) {
            (Some(from), Some(Moment::Clock(time))) => {
                let start = clocks.span_of(from)?.start;
                Span::new(start, clocks.clock_after(time, start)?.end)
            }
            (Some(Moment::Clock(time)), Some(to)) => {
                let end = clocks.span_of(to)?.end;
                Span::new(clocks.clock_before(time, end - 1)?.start, end)
            }
            (Some(from), Some(to)) => {
                Span::new(clocks.span_of(from)?.start, clocks.span_of(to)?.end)
            }
            (Some(from), None) => {
                let start = clocks.span_of(from)?.start;
                Span::new(start, start + DAY_MS)
            }
            (None, Some(to)) => {
                let end = clocks.span_of(to)?.end;
                Span::new(end - DAY_MS, end)
            }
            // An event log's last row is at the very end of its run.
            (None, None) => Span::new(clocks.last_report - DAY_MS, clocks.last_report + 1),
        };
        if span.is_empty() {
            return Err(QuestionError::Usage("--from must be before --to".to_owned()));
        }
        Ok(span)
    }
}

#[cfg(test)]
mod tests {
    use chrono::Utc;
    use chrono_tz::Tz;

    use super::*;

    /// A Wednesday morning in Berlin, which is an hour ahead of UTC.
    const NOW: &str = "2026-01-07T08:00:00Z";

    fn asked(options: [&str; 3], last_report: &str) -> String {
        let instant = |text: &str| Timestamp::from(text.parse::<DateTime<Utc>>().unwrap());
        let calendar = Calendar(Tz::Europe__Berlin);
        let clocks = Clocks { calendar, now: instant(NOW), last_report: instant(last_report) };
        let [from, to, when] =
            options.map(|text| (!text.is_empty()).then(|| text.parse().unwrap()));
        let span = LagOptions { from, to, when }.span(clocks).unwrap();
        let ends =
            [span.start, span.end].map(|end| calendar.local(end).format("%d %H:%M").to_string());
        ends.join(" to ")
    }

    #[test]
    fn one_time_stands_for_its_day_or_for_the_hour_around_it() {
        let cases = [
            ("21:10", "06 20:40 to 06 21:40"),
            ("8:15", "07 07:45 to 07 08:45"),
            ("9pm", "06 20:30 to 06 21:30"),
            ("9:10 PM", "06 20:40 to 06 21:40"),
            ("yesterday", "06 00:00 to 07 00:00"),
            ("Yesterday at 8:15", "06 07:45 to 06 08:45"),
            ("21:10 monday", "05 20:40 to 05 21:40"),
            ("wed", "07 00:00 to 08 00:00"),
            ("last wednesday", "31 00:00 to 01 00:00"),
            ("last night", "06 18:00 to 07 06:00"),
            ("2 hours ago", "07 06:30 to 07 07:30"),
            ("2026-01-03T20:00Z", "03 20:30 to 03 21:30"),
            ("2026-01-03 20:00", "03 19:30 to 03 20:30"),
        ];
        for (when, span) in cases {
            assert_eq!(asked(["", "", when], NOW), span, "{when}");
        }
    }

    #[test]
    fn a_clock_time_takes_its_day_from_the_other_end() {
        assert_eq!(asked(["23:00", "01:00", ""], NOW), "06 23:00 to 07 01:00");
        assert_eq!(asked(["monday 20:00", "22:00", ""], NOW), "05 20:00 to 05 22:00");
        assert_eq!(asked(["20:00", "2026-01-03 22:00", ""], NOW), "03 20:00 to 03 22:00");
    }

    #[test]
    fn in_an_old_log_a_clock_time_is_the_logs_last() {
        assert_eq!(asked(["", "", "21:10"], "2025-03-15T01:00:00Z"), "14 20:40 to 14 21:40");
    }

    #[test]
    fn a_store_that_is_minutes_behind_does_not_send_a_clock_time_back_a_day() {
        assert_eq!(asked(["", "", "8:58"], "2026-01-07T07:55:00Z"), "07 08:28 to 07 09:28");
    }

    #[test]
    fn what_is_no_time_is_refused() {
        for text in
            ["", "soon", "25:00", "13pm", "9", "last", "today monday", "500y ago", "日本語の時刻"]
        {
            assert!(text.parse::<Moment>().is_err(), "{text}");
        }
    }
}
