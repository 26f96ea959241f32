//! Turns a file's times into instants.

mod date_order;
mod half_day;
mod pattern;
mod repeated_hour;
mod spelling;

use chrono::{Datelike, MappedLocalTime, NaiveDateTime, TimeZone};
use chrono_tz::Tz;
use maplens_summary::{DAY_MS, Timestamp};

use crate::ReadOptions;
use crate::error::{Fault, quoted};
use crate::limits::YEARS;
use crate::report::Notes;
use crate::table::{Field, Record, Source};
use half_day::in_english;
use pattern::Pattern;
use repeated_hour::Turns;
use spelling::{Order, Spelling, Written};

/// Reads the times of one file.
pub struct Clock<'a> {
    source: Source<'a>,
    zone: Tz,
    /// Why times are in that zone, for the note that says so.
    zone_reason: &'static str,
    pattern: Option<Pattern>,
    order: Option<Order>,
    turns: Option<Turns>,
    /// Most rows repeat the time of the row before.
    last_text: String,
    last: Option<(bool, Timestamp)>,
    joined: String,
}

impl<'a> Clock<'a> {
    pub fn new(source: Source<'a>, options: &ReadOptions) -> Result<Self, String> {
        let (zone, zone_reason) = match options.input_zone {
            Some(zone) => (zone, "as --input-timezone says"),
            None => (options.calendar.0, "the store's zone; --input-timezone names another"),
        };
        Ok(Self {
            source,
            zone,
            zone_reason,
            pattern: options.time_format.as_deref().map(Pattern::new).transpose()?,
            order: None,
            turns: None,
            last_text: String::new(),
            last: None,
            joined: String::new(),
        })
    }

    /// The time of a row.
    pub fn time_of(&mut self, record: &Record, notes: &mut Notes) -> Result<Timestamp, Fault> {
        record.required(Field::Time)?;
        let mut joined = std::mem::take(&mut self.joined);
        let text = time_text(record, &mut joined);
        let time = match self.last {
            Some((is_utc, time)) if is_utc == record.is_utc && text == self.last_text => Ok(time),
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
        // Databases without a null write zeros for a player who is still there.
        let is_zero = |text: &&str| text.bytes().all(|byte| b"0-:. ".contains(&byte));
        let Some(text) = record.stated(Field::Exit).filter(|text| !is_zero(text)) else {
            return Ok(None);
        };
        let date = if record.has(Field::ExitDate) { Field::ExitDate } else { Field::Date };
        let mut joined = String::new();
        let dated = with_date(record.get(date), text, &mut joined);
        let exit = self.later_time("exit time", dated, record, entry, notes)?;
        // Under the entry's date, an earlier time of day is past midnight.
        let is_next_day = exit < entry && dated != text && date == Field::Date;
        Ok(Some(if is_next_day { exit + DAY_MS } else { exit }))
    }

    /// A second time in a row, which should not be before the row's own.
    pub fn later_time(
        &mut self,
        name: &'static str,
        text: &str,
        record: &Record,
        own: Timestamp,
        notes: &mut Notes,
    ) -> Result<Timestamp, Fault> {
        // The pattern is the time column's; this one may be written otherwise.
        let written = match self.pattern.as_ref().map(|pattern| pattern.read(text)) {
            Some(Ok(written)) => written,
            Some(Err(why)) => match spelling::recognise(text) {
                Some(Spelling::Clear(written)) => written,
                _ => return Err(bad(name, text, &why)),
            },
            None => self.recognise(name, text, notes)?,
        };
        let (first, second) = self.instants(name, text, written, record, notes)?;
        if first != second {
            notes.once(name, || {
                format!("the {name} {} comes twice; the earliest possible was taken", quoted(text))
            });
        }
        Ok(if first >= own { first } else { second })
    }

    fn read(&mut self, text: &str, record: &Record, notes: &mut Notes) -> Result<Timestamp, Fault> {
        let written = self.written(text, notes)?;
        let (first, second) = self.instants("time", text, written, record, notes)?;
        if first == second {
            text.clone_into(&mut self.last_text);
            self.last = Some((record.is_utc, first));
            return Ok(first);
        }
        let zone = self.zone;
        let Some(is_second) = self.is_second_pass(written.local, record.line)? else {
            let why = format!(
                "is ambiguous: it comes twice in {zone}, where clocks went back, and the order of \
                 the rows does not show which is meant; write the times with their offsets"
            );
            return Err(bad("time", text, &why));
        };
        notes.once("repeated hour", || {
            let day = written.local.date();
            format!("clocks went back on {day}; the repeated times were told apart by their order")
        });
        Ok(if is_second { second } else { first })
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
                if Order::ALL.iter().any(|o| date.read(*o).is_some()) =>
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
            let why = if text.replace(',', ".").parse::<f64>().is_ok() {
                "is a number but not a plausible Unix time; if it is a spreadsheet's day number \
                 or a duration, write it as a time, like 2025-03-01T18:30:00Z"
            } else {
                "is not a valid date and time of day; write it like 2025-03-01T18:30:00Z or as \
                 Unix time, or describe it with --time-format"
            };
            bad(name, text, why)
        })
    }

    /// The earliest and the latest instant that a written time can be.
    fn instants(
        &self,
        name: &str,
        text: &str,
        Written { local, offset }: Written,
        record: &Record,
        notes: &mut Notes,
    ) -> Result<(Timestamp, Timestamp), Fault> {
        if !YEARS.contains(&local.year()) {
            let (year, from, to) = (local.year(), YEARS.start(), YEARS.end());
            let why = format!("is in the year {year}, outside the limit of {from} to {to}");
            return Err(bad(name, text, &why));
        }
        if let Some(offset) = offset {
            let time = Timestamp::from(local.and_utc()) - i64::from(offset) * 1000;
            return Ok((time, time));
        }
        let (zone, whose) = if record.is_utc {
            (Tz::UTC, "as the column's name says")
        } else {
            (self.zone, self.zone_reason)
        };
        notes.once("zone", || format!("times without a zone were read as {zone}, {whose}"));
        match zone.from_local_datetime(&local) {
            MappedLocalTime::Single(time) => Ok((time.into(), time.into())),
            MappedLocalTime::Ambiguous(first, second) => Ok((first.into(), second.into())),
            MappedLocalTime::None => {
                let why = format!(
                    "does not exist in {zone}, where clocks went forward; if the file is in \
                     another zone, name that with --input-timezone"
                );
                Err(bad(name, text, &why))
            }
        }
    }

    fn is_second_pass(&mut self, local: NaiveDateTime, line: u64) -> Result<Option<bool>, Fault> {
        if self.turns.is_none() {
            let (mut turns, mut joined) = (Turns::new(self.zone), String::new());
            let (source, mut unheard) = (self.source, Notes::default());
            let mut doubt = None;
            source.survey(|record| {
                if doubt.is_some() {
                    return;
                }
                match self.written(time_text(record, &mut joined), &mut unheard) {
                    Ok(Written { local, offset: None }) => turns.add(local, record.line),
                    Err(fault @ Fault::File(_)) => doubt = Some(fault),
                    _ => {}
                }
            })?;
            doubt.map_or(Ok(()), Err)?;
            self.turns = Some(turns);
        }
        Ok(self.turns.as_ref().and_then(|turns| turns.is_second_pass(local, line)))
    }
}

fn time_text<'a>(record: &'a Record, joined: &'a mut String) -> &'a str {
    with_date(record.get(Field::Date), record.get(Field::Time), joined)
}

/// A time cell, after the date cell if it holds only a time of day.
fn with_date<'a>(date: &str, time: &'a str, joined: &'a mut String) -> &'a str {
    let is_undated = |(before, _): (&str, &str)| !before.contains(char::is_numeric);
    if date.is_empty() || !spelling::split_at_clock(time).is_some_and(is_undated) {
        return time;
    }
    joined.clear();
    joined.extend([date, " ", time]);
    joined
}

fn bad(name: &str, text: &str, why: &str) -> Fault {
    Fault::Row(format!("the {name} {} {why}", quoted(text)))
}
