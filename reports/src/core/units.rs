//! Figures as people read them.

use chrono::{DateTime, Utc};
use maplens_summary::Calendar;

/// Stands in a table for a figure that was not measured.
pub const NOT_MEASURED: &str = "-";

pub fn or_dash<T>(figure: Option<T>, show: impl FnOnce(T) -> String) -> String {
    figure.map_or_else(|| NOT_MEASURED.to_owned(), show)
}

/// `1,234,567`.
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 map`, `1,300 maps`.
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// Three figures or so: `0.012`, `4.5`, `1,235`.
pub fn number(value: f64) -> String {
    let size = value.abs();
    if size >= 99.95 {
        let sign = if value < 0.0 { "-" } else { "" };
        return format!("{sign}{}", count(size.round() as u64));
    }
    let decimals =
        [10.0, 1.0, 0.1].iter().position(|least| size >= *least).map_or(3, |at| (at + 1).min(2));
    format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A mean number of players. A part of one only distracts where there are many.
pub fn players(mean: f64) -> String {
    number(if mean < 10.0 { mean } else { mean.round() })
}

/// A share of 1 as `12.5%`.
pub fn percent(share: f64) -> String {
    format!("{}%", number(share * 100.0))
}

/// `2.5x`. A huge factor says only that what it is held against was next to nothing.
pub fn times(factor: f64) -> String {
    if factor > 1000.0 { "over 1,000x".to_owned() } else { number(factor) + "x" }
}

/// Milliseconds in the unit that suits them, from `40 µs` to `12 d`.
pub fn millis(millis: f64) -> String {
    let units = [(2.0, 86_400_000.0, "d"), (2.0, 3_600_000.0, "h"), (1.0, 60_000.0, "min")];
    let mut units =
        units.into_iter().chain([(1.0, 1000.0, "s"), (1.0, 1.0, "ms"), (0.0, 0.001, "µs")]);
    match units.find(|(least, size, _)| millis.abs() >= least * size) {
        Some((_, size, unit)) if millis != 0.0 => format!("{} {unit}", number(millis / size)),
        _ => "0".to_owned(),
    }
}

pub fn seconds(seconds: f64) -> String {
    millis(seconds * 1000.0)
}

/// `15 min`, or `never`.
pub fn timeout(after_s: Option<u64>) -> String {
    after_s.map_or("never".to_owned(), |after_s| seconds(after_s as f64))
}

pub fn minutes(minutes: f64) -> String {
    millis(minutes * 60_000.0)
}

/// Player-minutes. They are summed over players, so they stay in hours however many there are.
pub fn player_time(player_minutes: f64) -> String {
    if player_minutes < 120.0 {
        minutes(player_minutes)
    } else {
        format!("{} h", number(player_minutes / 60.0))
    }
}

/// `512 B`, `3.5 MiB`.
pub fn bytes(bytes: f64) -> String {
    let units = ["B", "KiB", "MiB", "GiB", "TiB"];
    let power = (1..units.len()).take_while(|at| bytes.abs() >= 1024_f64.powi(*at as i32)).count();
    format!("{} {}", number(bytes / 1024_f64.powi(power as i32)), units[power])
}

/// An instant to the minute, in the store's time zone.
pub fn time(calendar: Calendar, time: DateTime<Utc>) -> String {
    calendar.local(time.into()).format("%Y-%m-%d %H:%M").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_take_the_unit_that_suits_them() {
        assert_eq!([0, 999, 1000, 1_234_567].map(count), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!(
            [0.0, 0.0123, 4.5, 10.0, 99.96, -1234.6].map(number),
            ["0", "0.012", "4.5", "10", "100", "-1,235"]
        );
        assert_eq!(
            [0.0, 0.04, 1.5, 2500.0, 5_400_000.0, 9_000_000.0, 259_200_000.0].map(millis),
            ["0", "40 µs", "1.5 ms", "2.5 s", "90 min", "2.5 h", "3 d"]
        );
        assert_eq!([90.0, 600_000.0].map(player_time), ["90 min", "10,000 h"]);
        assert_eq!([512.0, 3_670_016.0].map(bytes), ["512 B", "3.5 MiB"]);
    }
}
