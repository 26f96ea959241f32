//! Recognises the ways in which people and programs write a time.

use chrono::{Month, NaiveDate, NaiveDateTime, NaiveTime, Weekday};

use super::numeric;
use super::zone::Zone;

/// Each with the hours that it adds.
const HALF_DAYS: [(&str, u32); 2] = [("AM", 0), ("PM", 12)];

/// The order of a date's three numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    DayMonthYear,
    MonthDayYear,
    YearMonthDay,
}

impl Order {
    pub const ALL: [Self; 3] = [Self::DayMonthYear, Self::MonthDayYear, Self::YearMonthDay];

    pub fn describe(self) -> &'static str {
        match self {
            Self::DayMonthYear => "day first",
            Self::MonthDayYear => "month first",
            Self::YearMonthDay => "year first",
        }
    }

    /// A date's parts as year, month and day.
    fn arrange(self, [first, middle, last]: [&str; 3]) -> [&str; 3] {
        match self {
            Self::DayMonthYear => [last, middle, first],
            Self::MonthDayYear => [last, first, middle],
            Self::YearMonthDay => [first, middle, last],
        }
    }
}

/// A time as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Written {
    pub local: NaiveDateTime,
    pub zone: Zone,
}

/// What a text could mean.
pub enum Spelling<'a> {
    Clear(Written),
    /// The date is three numbers and does not start with a full year.
    NeedsOrder(Unordered<'a>),
}

pub struct Unordered<'a> {
    pub date: &'a str,
    parts: [&'a str; 3],
    clock: &'a str,
    time: NaiveTime,
    zone: Zone,
}

impl Unordered<'_> {
    pub fn read(&self, order: Order) -> Option<Written> {
        let date = date_of(order.arrange(self.parts))?;
        Some(Written { local: date.and_time(self.time), zone: self.zone })
    }

    /// The strftime pattern that reads it in an order.
    pub fn pattern(&self, order: Order) -> String {
        let year = if self.parts[2].len() == 4 { "%Y" } else { "%y" };
        let parts = match order {
            Order::DayMonthYear => ["%d", "%m", year],
            Order::MonthDayYear => ["%m", "%d", year],
            Order::YearMonthDay => [year, "%m", "%d"],
        };
        let joint = self.date.chars().find(|char| "/.-".contains(*char)).unwrap_or(' ');
        let clock = self.clock.to_ascii_uppercase();
        let is_12_hour = clock.contains("AM") || clock.contains("PM");
        let digits = clock.split(['+', '-']).next().unwrap_or_default();
        [
            parts.join(&joint.to_string()).as_str(),
            if self.date.ends_with('T') {
                "T"
            } else if self.date.contains(',') {
                ", "
            } else {
                " "
            },
            if is_12_hour { "%I:%M" } else { "%H:%M" },
            if digits.matches(':').count() > 1 { ":%S" } else { "" },
            if digits.contains('.') { "%.f" } else { "" },
            if is_12_hour { " %p" } else { "" },
            if matches!(self.zone, Zone::Offset(_)) { "%#z" } else { "" },
        ]
        .concat()
    }
}

pub fn recognise(text: &str) -> Option<Spelling<'_>> {
    let Some((date, mut clock)) = split_at_clock(text) else {
        return numeric::read(text).or_else(|| compact(text)).map(Spelling::Clear);
    };
    // In East Asia, AM and PM come before the clock.
    let half_day = HALF_DAYS
        .into_iter()
        .find_map(|(mark, added)| Some((date.trim_end().strip_suffix(mark)?, Some(added))));
    let (date, added_hours) = half_day.unwrap_or((date, None));
    let mut words = date
        .strip_suffix(['T', 't'])
        .unwrap_or(date)
        .split([' ', '-', '/', '.', ',', ':', '_', '年', '月', '日', '년', '월', '일'])
        .filter(|word| !word.is_empty())
        .skip_while(|word| word.parse::<Weekday>().is_ok());
    let mut parts = [words.next()?, words.next()?, words.next().unwrap_or_default()];
    if words.next().is_some() {
        return None;
    }
    // The `date` command and C's `asctime` put the year last.
    if parts[2].is_empty() {
        let (before_year, year) = clock.rsplit_once(' ')?;
        clock = before_year.trim_end();
        parts[2] = digits(year, 4..=4).map(|_| year)?;
    }
    let (time, zone) = time_of(clock, added_hours)?;
    let order = match parts {
        [year, ..] if digits(year, 4..=4).is_some() => Order::YearMonthDay,
        [month, ..] if month.parse::<Month>().is_ok() => Order::MonthDayYear,
        [_, month, _] if month.parse::<Month>().is_ok() => Order::DayMonthYear,
        _ => return Some(Spelling::NeedsOrder(Unordered { date, parts, clock, time, zone })),
    };
    Some(Spelling::Clear(Written { local: date_of(order.arrange(parts))?.and_time(time), zone }))
}

/// Cuts before the hour: the first one or two digits that a colon follows.
pub fn split_at_clock(text: &str) -> Option<(&str, &str)> {
    text.match_indices(':').find_map(|(colon, _)| {
        let hour = text[..colon].bytes().rev().take_while(u8::is_ascii_digit).count();
        (1..=2).contains(&hour).then(|| text.split_at(colon - hour))
    })
}

pub fn digits(text: &str, lengths: std::ops::RangeInclusive<usize>) -> Option<u32> {
    let fits = lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| fits)
}

fn date_of([year, month, day]: [&str; 3]) -> Option<NaiveDate> {
    // The same pivot as strftime's %y.
    let short_year = || digits(year, 2..=2).map(|year| year + if year < 70 { 2000 } else { 1900 });
    let year = digits(year, 4..=4).or_else(short_year)?;
    let named = || month.parse::<Month>().ok().map(|month| month.number_from_month());
    NaiveDate::from_ymd_opt(year as i32, digits(month, 1..=2).or_else(named)?, digits(day, 1..=2)?)
}

/// `9:05`, `09:05:30.250 PM` or `21:05:30+02:00`.
fn time_of(text: &str, mut added_hours: Option<u32>) -> Option<(NaiveTime, Zone)> {
    let end = text.find(|char: char| !char.is_ascii_digit() && !":.,".contains(char));
    let (clock, suffix) = text.split_at(end.unwrap_or(text.len()));
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, ""));
    let mut parts = clock.splitn(3, ':');
    let mut hour = digits(parts.next()?, 1..=2)?;
    let minute = digits(parts.next()?, 2..=2)?;
    let second = match parts.next() {
        Some(second) => digits(second, 2..=2)?,
        None => fraction.is_empty().then_some(0)?,
    };
    let mut suffix = suffix.trim_start();
    for (mark, added) in HALF_DAYS {
        if let Some(rest) = strip_word(suffix, mark).filter(|_| added_hours.is_none()) {
            added_hours = Some(added);
            suffix = rest;
        }
    }
    if let Some(added) = added_hours {
        hour = (hour <= 12).then_some(hour % 12 + added)?;
    }
    // Unix time gives a leap second no room of its own.
    let (second, millis) = if second == 60 { (59, 999) } else { (second, millis_of(fraction)?) };
    Some((NaiveTime::from_hms_milli_opt(hour, minute, second, millis)?, Zone::read(suffix)?))
}

pub fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(word.len())?;
    head.eq_ignore_ascii_case(word).then(|| rest.trim_start())
}

pub fn millis_of(fraction: &str) -> Option<u32> {
    let padded = fraction.bytes().chain([b'0'; 3]).take(3);
    let is_digits = fraction.bytes().all(|byte| byte.is_ascii_digit());
    is_digits.then(|| padded.fold(0, |millis, digit| millis * 10 + u32::from(digit - b'0')))
}

/// `20250301T120000Z` or `20250301120000`.
fn compact(text: &str) -> Option<Written> {
    text.get(..8).and_then(|date| digits(date, 8..=8))?;
    let (local, zone) = ["%Y%m%dT%H%M%S%.f", "%Y%m%d_%H%M%S%.f", "%Y%m%d%H%M%S%.f"]
        .iter()
        .filter(|_| text.len() >= 14)
        .find_map(|pattern| NaiveDateTime::parse_and_remainder(text, pattern).ok())?;
    Some(Written { local, zone: Zone::read(zone.trim_start())? })
}
