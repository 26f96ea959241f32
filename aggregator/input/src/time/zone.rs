//! Reads what follows a time of day to say its zone.

use chrono::{NaiveDate, NaiveDateTime, Offset, TimeDelta, TimeZone};
use chrono_tz::{OffsetName, TZ_VARIANTS, Tz};
use foldhash::HashMap;

use super::spelling::{digits, strip_word};

/// What a written time says of its zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Unstated,
    /// Seconds ahead of UTC.
    Offset(i32),
    Named(ShortName),
}

/// Such as `CET`, padded with spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShortName([u8; 5]);

impl ShortName {
    fn new(text: &str) -> Option<Self> {
        let mut padded = [b' '; 5];
        padded.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        let is_name = text.len() >= 3 && text.bytes().all(|byte| byte.is_ascii_uppercase());
        is_name.then_some(Self(padded))
    }

    /// The offset of a zone at a local time, if the zone has this name then.
    fn offset_in(self, zone: Tz, local: NaiveDateTime) -> Option<i32> {
        let offsets = zone.offset_from_local_datetime(&local);
        let mut offsets = [offsets.earliest(), offsets.latest()].into_iter().flatten();
        let name = self.0.trim_ascii_end();
        let named =
            offsets.find(|offset| offset.abbreviation().map(str::as_bytes) == Some(name))?;
        Some(named.fix().local_minus_utc())
    }
}

impl Zone {
    pub const UTC: Self = Self::Offset(0);

    /// `Z`, `+01:00`, `GMT+1` or `CET`. After an offset, Go, Java and JavaScript add the zone's
    /// name, which says no more.
    pub fn read(text: &str) -> Option<Self> {
        if text.is_empty() {
            return Some(Self::Unstated);
        }
        let after_utc = ["z", "utc", "gmt"].iter().find_map(|utc| strip_word(text, utc));
        let rest = after_utc.unwrap_or(text);
        if after_utc.is_some() && (rest.is_empty() || rest.starts_with(['(', '['])) {
            return Some(Self::UTC);
        }
        let Some(amount) = rest.strip_prefix(['+', '-', '\u{2212}']) else {
            return ShortName::new(text).map(Self::Named);
        };
        let (amount, name) = amount.split_at(amount.find([' ', '[']).unwrap_or(amount.len()));
        let (hours, minutes) = match amount.split_once(':') {
            Some(parts) => parts,
            None if amount.len() == 4 => amount.split_at_checked(2)?,
            None => (amount, "00"),
        };
        let hours = digits(hours, 1..=2).filter(|hours| *hours <= 14)?;
        let minutes = digits(minutes, 2..=2).filter(|minutes| *minutes < 60)?;
        let sign = if rest.starts_with('+') { 1 } else { -1 };
        is_zone_name(name.trim_start())
            .then_some(Self::Offset(sign * (hours * 3600 + minutes * 60) as i32))
    }
}

fn is_zone_name(text: &str) -> bool {
    // Go ends with the reading of its monotonic clock.
    let text = text.split(" m=").next().unwrap_or_default();
    text.is_empty() || text.starts_with(['(', '[', '+', '-']) || ShortName::new(text).is_some()
}

/// Looks short names up in the time zone database.
#[derive(Default)]
pub struct ShortNames(HashMap<(ShortName, NaiveDate), Option<i32>>);

impl ShortNames {
    /// What a name stands for in the file's own zone, or else in every zone that uses it in any
    /// season. `CST` and `IST` stand for several offsets, and in summer only Manila has `PST`.
    pub fn offset(&mut self, name: ShortName, local: NaiveDateTime, own: Tz) -> Option<i32> {
        name.offset_in(own, local).or_else(|| {
            *self.0.entry((name, local.date())).or_insert_with(|| {
                let seasons = [local, local - TimeDelta::days(182)];
                let in_season =
                    |time| TZ_VARIANTS.iter().filter_map(move |zone| name.offset_in(*zone, time));
                let mut offsets = seasons.into_iter().flat_map(in_season);
                offsets.next().filter(|first| offsets.all(|other| other == *first))
            })
        })
    }
}
