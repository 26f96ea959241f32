//! Instants, quarter hours and spans.

use std::ops::{Add, Sub};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// A minute, in milliseconds.
pub const MINUTE_MS: i64 = 60_000;
/// A quarter hour, in milliseconds.
pub const QUARTER_MS: i64 = 15 * MINUTE_MS;
/// An hour, in milliseconds.
pub const HOUR_MS: i64 = 60 * MINUTE_MS;
/// 24 hours, in milliseconds. A calendar day may be longer or shorter.
pub const DAY_MS: i64 = 24 * HOUR_MS;

/// A warp within a map is a leave and an enter at most this far apart, and no new visit.
pub const SAME_VISIT_MS: i64 = 2_000;

/// Milliseconds as minutes.
pub fn minutes(millis: i64) -> f64 {
    millis as f64 / MINUTE_MS as f64
}

/// Nanoseconds as milliseconds.
pub fn millis(nanos: u64) -> f64 {
    nanos as f64 / 1e6
}

/// An instant, in Unix milliseconds. Adding and subtracting work in milliseconds.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// The same instant for chrono, held within chrono's range.
    pub fn to_utc(self) -> DateTime<Utc> {
        // About the year 33,000: a host may state any respawn time at all.
        const LIMIT: i64 = 1_000_000_000_000_000;
        DateTime::from_timestamp_millis(self.0.clamp(-LIMIT, LIMIT)).unwrap_or_default()
    }

    /// The first multiple of `step_ms` that is not before it.
    pub fn round_up(self, step_ms: i64) -> Self {
        self + (step_ms - self.0.rem_euclid(step_ms)) % step_ms
    }

    /// The quarter hour that it falls in.
    pub fn quarter(self) -> Quarter {
        Quarter(self.0.div_euclid(QUARTER_MS) as i32)
    }
}

impl<Zone: chrono::TimeZone> From<DateTime<Zone>> for Timestamp {
    fn from(time: DateTime<Zone>) -> Self {
        Self(time.timestamp_millis())
    }
}

impl Add<i64> for Timestamp {
    type Output = Self;

    fn add(self, millis: i64) -> Self {
        Self(self.0.saturating_add(millis))
    }
}

impl Sub<i64> for Timestamp {
    type Output = Self;

    fn sub(self, millis: i64) -> Self {
        Self(self.0.saturating_sub(millis))
    }
}

impl Sub for Timestamp {
    type Output = i64;

    fn sub(self, earlier: Self) -> i64 {
        self.0.saturating_sub(earlier.0)
    }
}

/// A quarter hour, counted from the Unix epoch. Every time zone's midnight is the start of one.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Quarter(pub i32);

impl Quarter {
    /// Its first instant.
    pub fn start(self) -> Timestamp {
        Timestamp(i64::from(self.0) * QUARTER_MS)
    }

    /// All of it.
    #[inline]
    pub fn span(self) -> Span {
        Span::new(self.start(), self.start() + QUARTER_MS)
    }
}

/// From `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span<T = Timestamp> {
    /// The first point in it.
    pub start: T,
    /// The first point after it.
    pub end: T,
}

impl<T: Ord + Copy> Span<T> {
    /// `start..end`.
    pub fn new(start: T, end: T) -> Self {
        Self { start, end }
    }

    /// Whether it holds no point.
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// Whether it holds a point.
    pub fn contains(self, point: T) -> bool {
        self.start <= point && point < self.end
    }

    /// What both hold; perhaps empty.
    pub fn overlap(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
    }
}

impl Span {
    /// Every instant. Its length does not fit a number.
    pub const ALL_TIME: Self = Self { start: Timestamp(i64::MIN), end: Timestamp(i64::MAX) };

    /// Its length; 0 if empty.
    #[inline]
    pub fn len_ms(self) -> i64 {
        (self.end - self.start).max(0)
    }

    /// The quarter hours that it touches, each with its part of the span.
    pub fn by_quarter(self) -> impl Iterator<Item = (Quarter, Span)> {
        let first = self.start.quarter().0;
        let last = if self.is_empty() { first - 1 } else { (self.end - 1).quarter().0 };
        (first..last + 1).map(Quarter).map(move |quarter| (quarter, self.overlap(quarter.span())))
    }
}
