//! One function for each question: from a [`Reader`](crate::model::Reader) and the question's
//! options to an [`Answer`] that is plain data. Each declares what it reads as a `NEEDS` constant,
//! so that [`overview`] can read once for all of them.
//!
//! The fields of an answer are its JSON keys, which the manual defines.

pub mod advice;
pub mod audit;
pub mod check;
pub mod compare;
pub mod expensive;
pub mod export;
pub mod lag;
pub mod lists;
pub mod map;
pub mod map_usage;
pub mod never_visited;
pub mod overview;
pub mod split;
pub mod status;

use maplens_summary::{Calendar, Intervals, Span, Window};

use crate::model::History;

/// An answer, with the time that it covers.
#[derive(Clone, Debug)]
pub struct Answer<T> {
    pub coverage: Coverage,
    pub body: T,
}

impl<T> Answer<T> {
    fn of(history: &History, body: T) -> Self {
        Self { coverage: Coverage::new(history.calendar, history.window, &history.observed), body }
    }
}

/// The days that an answer covers, and how much of the time asked about was observed.
#[derive(Clone, Copy, Debug)]
pub struct Coverage {
    pub calendar: Calendar,
    pub days: Window,
    pub asked_ms: i64,
    pub observed_ms: i64,
}

impl Coverage {
    fn new(calendar: Calendar, days: Window, observed: &Intervals) -> Self {
        Self::within(calendar, days, calendar.span_of_window(days), observed)
    }

    fn within(calendar: Calendar, days: Window, asked: Span, observed: &Intervals) -> Self {
        Self { calendar, days, asked_ms: asked.len_ms(), observed_ms: observed.ms_within(asked) }
    }
}
