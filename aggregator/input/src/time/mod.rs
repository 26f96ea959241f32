//! Turns a file's times into instants.

mod date_order;
mod half_day;
mod numeric;
mod pattern;
mod repeated_hour;
mod spelling;
mod zone;

use std::fmt::Write;

use chrono::{Datelike, MappedLocalTime, NaiveDateTime, TimeDelta, TimeZone, Utc};
use chrono_tz::Tz;
use maplens_summary::Timestamp;

use crate::ReadOptions;
use crate::error::{Fault, quoted};
use crate::limits::{MAX_HOURS_AHEAD, YEARS};
use crate::report::Notes;
use crate::table::{Field, Record, Source};
use half_day::in_english;
use pattern::Pattern;
use repeated_hour::Turns;
use spelling::{Order, Spelling, Written};
use zone::{ShortNames, Zone};

/// The kind of note that says in which zone a time without one was read.
pub const ASSUMED_ZONE: &str = "zone";

/// Reads the times of one file.
pub struct Clock<'a> {
    source: Source<'a>,
    zone: Tz,
    /// Why times are in that zone, for the note that says so.
    zone_reason: &'static str,
    pattern: Option<Pattern>,
    order: Option<Order>,
    turns: Option<Turns>,
    short_names: ShortNames,
    /// No row can be later than this.
    horizon: Timestamp,
    /// Most rows repeat the time of the row before.
    last: Option<LastTime>,
    last_text: String,
    joined: String,
    /// Some row's time has needed its date column.
    pub has_joined_dates: bool,
}

#[derive(Clone, Copy)]
struct LastTime {
    time: Timestamp,
    is_utc: bool,
}

/// The instants that a written time can be. They differ in the hour after clocks go back.
#[derive(Clone, Copy)]
struct Instants {
    first: Timestamp,
    second: Timestamp,
}

impl<'a> Clock<'a> {
    pub fn new(source: Source<'a>, options: &ReadOptions) -> Result<Self, String> {
        Ok(Self {
            source,
            zone: options.input_zone.unwrap_or(options.calendar.0),
            zone_reason: match options.input_zone {
                Some(_) => "as --input-timezone says",
                None => "the store's zone; --input-timezone names another",
            },
            pattern: options.time_format.as_deref().map(Pattern::new).transpose()?,
            order: None,
            turns: None,
            short_names: ShortNames::default(),
            horizon: (Utc::now() + TimeDelta::hours(MAX_HOURS_AHEAD)).into(),
            last: None,
            last_text: String::new(),
            joined: String::new(),
            has_joined_dates: false,
        })
    }

    /// The time of a row.
    pub fn time_of(&mut self, record: &Record, notes: &mut Notes) -> Result<Timestamp, Fault> {
        let cell = record.required(Field::Time)?;
        let mut joined = std::mem::take(&mut self.joined);
        let text = time_text(record, &mut joined);
        self.has_joined_dates |= text.len() != cell.len();
        let time = match self.last {
            Some(last) if last.is_utc == record.is_utc && text == self.last_text => Ok(last.time),
            _ => self.read(text, record, notes),
        };
        self.joined = joined;
        time
    }

    /// When a stay that began at `entry` ended, if it has.
    pub fn exit_time(
        &mut self,
        record: &Record,
        entry: Timestamp,
        notes: &mut Notes,
    ) -> Result<Option<Timestamp>, Fault> {
        const NAME: &str = "exit time";
        let Some(cell) = record.stated(Field::Exit).filter(|text| !is_placeholder(text)) else {
            return Ok(None);
        };
        let date = if record.has(Field::ExitDate) { Field::ExitDate } else { Field::Date };
        let mut joined = String::new();
        let text = with_date(record.get(date), cell, &mut joined);
        let mut written = self.written_later(NAME, text, record, notes)?;
        let mut exits = self.instants(NAME, text, written, record, notes);
        // Under the entry's date, an earlier time of day is past midnight. That day may be 23 or
        // 25 hours long, so the date moves on and not the instant.
        let is_under_entry_date = text != cell && date == Field::Date;
        let is_before_entry = match &exits {
            Ok(exits) => exits.second < entry,
            Err(_) => written.local < entry.to_utc().with_timezone(&self.zone).naive_local(),
        };
        if is_under_entry_date && is_before_entry {
            written.local += TimeDelta::days(1);
            exits = self.instants(NAME, text, written, record, notes);
        }
        let Instants { first, second } = exits?;
        if first != second && first >= entry {
            return Err(bad(NAME, text, &self.comes_twice()));
        }
        self.check_horizon(NAME, text, second)?;
        Ok(Some(second))
    }

    /// The earliest time at which a boss that was killed at `own` may be back.
    pub fn respawn_time(
        &mut self,
        text: &str,
        record: &Record,
        own: Timestamp,
        notes: &mut Notes,
    ) -> Result<Timestamp, Fault> {
        const NAME: &str = "respawn time";
        let written = self.written_later(NAME, text, record, notes)?;
        let Instants { first, second } = self.instants(NAME, text, written, record, notes)?;
        Ok(if first >= own { first } else { second })
    }

    /// The instant in a cell that is not read, if it plainly holds one.
    pub fn time_in(&mut self, text: &str, record: &Record, is_utc: bool) -> Option<Timestamp> {
        let mut unheard = Notes::default();
        let mut written = self.written_later("time", text, record, &mut unheard).ok()?;
        if written.zone == Zone::Unstated && (is_utc || record.is_utc) {
            // Of a local time beside one in UTC, the latter is the surer.
            written.zone = is_utc.then_some(Zone::UTC)?;
        }
        let instants = self.instants("time", text, written, record, &mut unheard).ok()?;
        (instants.first == instants.second).then_some(instants.first)
    }

    /// A second time in a row. The pattern is the time column's; this one may be written otherwise.
    fn written_later(
        &mut self,
        name: &str,
        text: &str,
        record: &Record,
        notes: &mut Notes,
    ) -> Result<Written, Fault> {
        let is_day_number = |text: &str| text.len() < 24 && numeric::day_number(text).is_some();
        if is_day_number(text) && !is_day_number(record.get(Field::Time)) {
            return Err(bad(name, text, NO_PLAUSIBLE_NUMBER));
        }
        match self.pattern.as_ref().map(|pattern| pattern.read(text)) {
            Some(Ok(written)) => Ok(written),
            Some(Err(why)) => match spelling::recognise(text) {
                Some(Spelling::Clear(written)) => Ok(written),
                _ => Err(bad(name, text, &why)),
            },
            None => self.recognise(name, text, notes),
        }
    }

    fn read(&mut self, text: &str, record: &Record, notes: &mut Notes) -> Result<Timestamp, Fault> {
        let written = self.written(text, notes)?;
        let Instants { first, second } = self.instants("time", text, written, record, notes)?;
        self.check_horizon("time", text, first)?;
        if first == second {
            text.clone_into(&mut self.last_text);
            self.last = Some(LastTime { time: first, is_utc: record.is_utc });
            return Ok(first);
        }
        let Some(is_second) = self.is_second_pass(written.local, record.line)? else {
            return Err(bad("time", text, &self.comes_twice()));
        };
        notes.once("repeated hour", || {
            let day = written.local.date();
            format!("clocks went back on {day}; the repeated times were told apart by their order")
        });
        Ok(if is_second { second } else { first })
    }

    fn comes_twice(&self) -> String {
        format!(
            "is ambiguous: it comes twice in {}, where clocks went back, and the other rows do not \
             show which is meant; write the times with their offsets",
            self.zone
        )
    }

    fn check_horizon(&self, name: &str, text: &str, time: Timestamp) -> Result<(), Fault> {
        if time <= self.horizon {
            return Ok(());
        }
        let why = format!("is in the future, on {}", time.to_utc().date_naive());
        Err(bad(name, text, &why))
    }

    fn written(&mut self, text: &str, notes: &mut Notes) -> Result<Written, Fault> {
        match &self.pattern {
            Some(pattern) => pattern.read(text).map_err(|why| bad("time", text, &why)),
            None => self.recognise("time", text, notes),
        }
    }

    fn recognise(&mut self, name: &str, text: &str, notes: &mut Notes) -> Result<Written, Fault> {
        let written = match spelling::recognise(&in_english(text)) {
            Some(Spelling::Clear(written)) => Some(written),
            Some(Spelling::NeedsOrder(date))
                if Order::ALL.iter().any(|order| date.read(*order).is_some()) =>
            {
                let order = match self.order {
                    Some(order) => order,
                    None => *self.order.insert(date_order::settle(self.source, &date)?),
                };
                notes.once("date order", || format!("dates were read {}", order.describe()));
                date.read(order)
            }
            _ => None,
        };
        written.ok_or_else(|| {
            let is_number = text.replace(',', ".").parse::<f64>().is_ok();
            bad(name, text, if is_number { NO_PLAUSIBLE_NUMBER } else { NO_VALID_TIME })
        })
    }

    fn instants(
        &mut self,
        name: &str,
        text: &str,
        Written { local, zone }: Written,
        record: &Record,
        notes: &mut Notes,
    ) -> Result<Instants, Fault> {
        if !YEARS.contains(&local.year()) {
            let why = format!(
                "is in the year {}, outside the limit of {} to {}",
                local.year(),
                YEARS.start(),
                YEARS.end()
            );
            return Err(bad(name, text, &why));
        }
        let offset = match zone {
            Zone::Offset(offset) => offset,
            Zone::Named(short_name) => self
                .short_names
                .offset(short_name, local, self.zone)
                .ok_or_else(|| bad(name, text, NO_SURE_ZONE))?,
            Zone::Unstated if record.is_utc => 0,
            Zone::Unstated => {
                return self.in_own_zone(local, notes).map_err(|why| bad(name, text, &why));
            }
        };
        let time = Timestamp::from(local.and_utc()) - i64::from(offset) * 1000;
        Ok(Instants { first: time, second: time })
    }

    fn in_own_zone(&self, local: NaiveDateTime, notes: &mut Notes) -> Result<Instants, String> {
        let Self { zone, zone_reason, .. } = self;
        notes.once(ASSUMED_ZONE, || {
            format!("times without a zone were read as {zone}, {zone_reason}")
        });
        match zone.from_local_datetime(&local) {
            MappedLocalTime::Single(time) => {
                Ok(Instants { first: time.into(), second: time.into() })
            }
            MappedLocalTime::Ambiguous(first, second) => {
                Ok(Instants { first: first.into(), second: second.into() })
            }
            MappedLocalTime::None => Err(format!(
                "does not exist in {zone}, where clocks went forward; if the file is in another \
                 zone, name that with --input-timezone"
            )),
        }
    }

    fn is_second_pass(&mut self, local: NaiveDateTime, line: u64) -> Result<Option<bool>, Fault> {
        if self.turns.is_none() {
            self.turns = Some(self.find_turns()?);
        }
        Ok(self.turns.as_ref().and_then(|turns| turns.is_second_pass(local, line)))
    }

    fn find_turns(&mut self) -> Result<Turns, Fault> {
        let mut turns = Turns::new(self.zone);
        let mut joined = String::new();
        let mut unheard = Notes::default();
        let mut doubt = None;
        let source = self.source;
        source.survey(|record| {
            if doubt.is_some() {
                return;
            }
            match self.written(time_text(record, &mut joined), &mut unheard) {
                Ok(Written { local, zone: Zone::Unstated }) => turns.add(local, record.line),
                Err(fault @ Fault::File(_)) => doubt = Some(fault),
                _ => {}
            }
        })?;
        doubt.map_or(Ok(turns), Err)
    }
}

const NO_PLAUSIBLE_NUMBER: &str = "is a number but no plausible time; if it is a duration or counts \
    from another start, work the time out with --query";
const NO_VALID_TIME: &str = "is not a valid date and time of day; write it like \
    2025-03-01T18:30:00Z or as Unix time, or describe it with --time-format";
const NO_SURE_ZONE: &str = "has a zone's short name that stands for several zones, or none; name \
    the zone with --input-timezone";

/// What databases without a null write as the exit of a player who is still there.
fn is_placeholder(text: &str) -> bool {
    const YEARS: [&str; 4] = ["0001-01-01", "1900-01-01", "1970-01-01", "9999-12-31"];
    // A bare 00:00 is midnight, under the row's date.
    let is_zeros = text.bytes().all(|byte| b"0-:. ".contains(&byte)) && !text.starts_with("00:");
    is_zeros || text == "-1" || YEARS.iter().any(|year| text.starts_with(year))
}

fn time_text<'a>(record: &'a Record, joined: &'a mut String) -> &'a str {
    with_date(record.get(Field::Date), record.get(Field::Time), joined)
}

/// A time cell, after the date cell if it holds only a time of day.
fn with_date<'a>(date: &str, time: &'a str, joined: &'a mut String) -> &'a str {
    if date.is_empty() {
        return time;
    }
    let is_undated = |(before, _): (&str, &str)| !before.contains(char::is_numeric);
    let fraction = time.starts_with('0').then(|| numeric::day_fraction(time)).flatten();
    if fraction.is_none() && !spelling::split_at_clock(time).is_some_and(is_undated) {
        return time;
    }
    joined.clear();
    // Writing to a string cannot fail.
    let _ = match (date.len() == 5).then(|| numeric::day_number(date)).flatten() {
        Some(day) => write!(joined, "{} ", day.local.date()),
        // A spreadsheet may write a date as its midnight.
        None => write!(joined, "{} ", date.strip_suffix(" 00:00:00").unwrap_or(date)),
    };
    let _ = match fraction {
        Some(time_of_day) => write!(joined, "{time_of_day}"),
        None => joined.write_str(time),
    };
    joined
}

fn bad(name: &str, text: &str, why: &str) -> Fault {
    Fault::Row(format!("the {name} {} {why}", quoted(text)))
}
