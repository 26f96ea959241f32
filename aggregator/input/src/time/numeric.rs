//! Reads times that are written as one number. Within the years that are accepted, a number's size
//! tells what it counts.

use std::ops::Range;

use chrono::{DateTime, NaiveDateTime};

use super::spelling::{Written, millis_of};
use super::zone::Zone;

const UNIX_SECONDS: Range<i64> = 500_000_000..5_000_000_000;
const TICKS_PER_MILLISECOND: i64 = 10_000;
/// From the start of the year 1, where .NET's ticks begin, to Unix time's.
const DOTNET_EPOCH_MS: i64 = 62_135_596_800_000;
/// The same from 1601, where Windows' file times begin.
const WINDOWS_EPOCH_MS: i64 = 11_644_473_600_000;
/// A spreadsheet's numbers for the days of 1990 to 2099.
const DAY_NUMBERS: Range<f64> = 32_874.0..73_051.0;
/// Its number for 1970-01-01.
const UNIX_EPOCH_DAY: f64 = 25_569.0;
const SECONDS_PER_DAY: f64 = 86_400.0;

pub fn read(text: &str) -> Option<Written> {
    // As older .NET libraries write a time in JSON.
    let unwrapped = text.strip_prefix("/Date(").and_then(|rest| rest.split([')', '+', '-']).next());
    let text = unwrapped.unwrap_or(text);
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let whole: i64 = whole.parse().ok()?;
    let fraction_ms = millis_of(fraction)?.into();
    ticks(whole).or_else(|| unix(whole, fraction_ms)).or_else(|| day_number(text))
}

/// Read as Unix nanoseconds, .NET's ticks would all fall in 1990 or before.
fn ticks(whole: i64) -> Option<Written> {
    let since = |epoch_ms| {
        let millis = whole / TICKS_PER_MILLISECOND - epoch_ms;
        at(millis).filter(|_| UNIX_SECONDS.contains(&(millis / 1000)))
    };
    // The ticks of `DateTime.Now` and of `DateTime.UtcNow` look alike.
    let dotnet = since(DOTNET_EPOCH_MS).map(|local| Written { local, zone: Zone::Unstated });
    dotnet.or_else(|| Some(Written { local: since(WINDOWS_EPOCH_MS)?, zone: Zone::UTC }))
}

fn unix(whole: i64, fraction_ms: i64) -> Option<Written> {
    let units_per_second = [1, 1000, 1_000_000, 1_000_000_000]
        .into_iter()
        .find(|per_second| UNIX_SECONDS.contains(&(whole / per_second)))?;
    let millis = match units_per_second {
        1 => whole * 1000 + fraction_ms,
        _ => whole / (units_per_second / 1000),
    };
    Some(Written { local: at(millis)?, zone: Zone::UTC })
}

/// A spreadsheet's day number, to the second: it saves too few digits for more.
pub fn day_number(text: &str) -> Option<Written> {
    let days = decimal(text).filter(|days| DAY_NUMBERS.contains(days))?;
    let seconds = ((days - UNIX_EPOCH_DAY) * SECONDS_PER_DAY).round() as i64;
    Some(Written { local: at(seconds * 1000)?, zone: Zone::Unstated })
}

/// The time of day that a spreadsheet writes as a fraction of a day.
pub fn day_fraction(text: &str) -> Option<chrono::NaiveTime> {
    let fraction = decimal(text).filter(|fraction| (0.0..1.0).contains(fraction))?;
    let seconds = (fraction * SECONDS_PER_DAY).round().min(SECONDS_PER_DAY - 1.0);
    chrono::NaiveTime::from_num_seconds_from_midnight_opt(seconds as u32, 0)
}

fn decimal(text: &str) -> Option<f64> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    is_plain.then(|| text.replace(',', ".").parse().ok())?
}

fn at(millis: i64) -> Option<NaiveDateTime> {
    Some(DateTime::from_timestamp_millis(millis)?.naive_utc())
}
