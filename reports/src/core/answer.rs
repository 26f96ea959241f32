//! An answer, with the time that it covers.

use maplens_summary::{Calendar, Intervals, Span, Window};

use super::History;

/// An answer, with the time that it covers.
#[derive(Clone, Debug)]
pub struct Answer<T> {
    pub coverage: Coverage,
    pub body: T,
}

impl<T> Answer<T> {
    pub(crate) fn of(history: &History, body: T) -> Self {
        Self {
            coverage: Coverage::new(history.calendar, history.window, &history.reported()),
            body,
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        Answer { coverage: self.coverage, body: change(self.body) }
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
    pub(crate) fn new(calendar: Calendar, days: Window, observed: &Intervals) -> Self {
        Self::within(calendar, days, calendar.span_of_window(days), observed)
    }

    pub(crate) fn within(
        calendar: Calendar,
        days: Window,
        asked: Span,
        observed: &Intervals,
    ) -> Self {
        Self { calendar, days, asked_ms: asked.len_ms(), observed_ms: observed.ms_within(asked) }
    }
}
