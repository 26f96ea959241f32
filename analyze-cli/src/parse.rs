//! Values as people type them. Each error says what form is expected.

use std::time::Duration;

use chrono::Datelike;
use chrono_tz::{TZ_VARIANTS, Tz};
use maplens_reports::did_you_mean;
use maplens_summary::{Day, checked_name};

/// Keeps all arithmetic on durations far from overflow.
const LONGEST: Duration = Duration::from_hours(24 * 366 * 100);

pub fn duration(text: &str) -> Result<Duration, String> {
    let expected = "expected a number and a unit, such as 100ms, 30s, 15m, 1h30m or 6d";
    // humantime takes a capital M for months, which nobody means here.
    match humantime::parse_duration(&text.trim().to_lowercase()) {
        Ok(duration) if duration <= LONGEST => Ok(duration),
        Ok(_) => Err(format!("{text:?} is over a hundred years")),
        Err(_) => Err(format!("{text:?} is not a duration; {expected}")),
    }
}

pub fn day(text: &str) -> Result<Day, String> {
    let day = text.trim().parse::<Day>().ok().filter(|day| (1900..=9000).contains(&day.year()));
    day.ok_or_else(|| {
        format!("{text:?} is not a date; expected year-month-day, such as 2026-03-31")
    })
}

pub fn timezone(text: &str) -> Result<Tz, String> {
    let known = TZ_VARIANTS.iter().find(|zone| zone.name().eq_ignore_ascii_case(text.trim()));
    known.copied().ok_or_else(|| {
        let hint = did_you_mean(text, TZ_VARIANTS.iter().map(|zone| zone.name()));
        format!("expected an IANA time zone, such as UTC or America/New_York{hint}")
    })
}

pub fn name(text: &str) -> Result<String, String> {
    checked_name(text).map(str::to_owned).map_err(|error| error.to_string())
}

pub fn share(text: &str) -> Result<f64, String> {
    let share = text.trim().parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| "expected a number from 0 to 1, such as 0.8".to_owned())
}

pub fn non_negative(text: &str) -> Result<f64, String> {
    let number =
        text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or_else(|| "expected a number, 0 or more".to_owned())
}

pub fn factor(text: &str) -> Result<f64, String> {
    let number = text.trim().trim_end_matches(['x', 'X']).parse().ok();
    let factor = number.filter(|factor| (0.01..=100.0).contains(factor));
    factor.ok_or_else(|| "expected a factor from 0.01 to 100, such as 1.5".to_owned())
}
