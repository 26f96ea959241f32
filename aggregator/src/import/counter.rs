//! One face for the two ways of counting imported rows.

use maplens_store::ImportSource;
use maplens_summary::{Origin, RunKey, Timestamp};

use super::archive::Part;
use crate::Row;
use crate::count::{LogCounter, PollCounter, Tally};

pub(super) enum Counter {
    Log(LogCounter),
    Polls(PollCounter),
}

impl Counter {
    pub(super) fn new(source: ImportSource<'_>, tally: &mut Tally) -> Self {
        let server = source.server.into();
        if source.origin == Origin::Events {
            return Self::Log(LogCounter::new(server));
        }
        // All of a server's polls are one run, so they observe all the maps that any of them lists.
        tally.switch_to(&RunKey { server, origin: source.origin, run: 0 }, "");
        Self::Polls(PollCounter::default())
    }

    pub(super) fn row(&mut self, row: &Row, interval_ms: i64, tally: &mut Tally) {
        match self {
            Self::Log(log) => log.row(row, tally),
            Self::Polls(polls) => polls.row(row, interval_ms, tally),
        }
    }

    pub(super) fn finish(&mut self, tally: &mut Tally) {
        match self {
            Self::Log(log) => log.finish(tally),
            Self::Polls(polls) => polls.finish(tally),
        }
    }

    pub(super) fn state(&mut self, tally: &mut Tally) -> Part {
        let (interval_ms, rows) = match self {
            Self::Log(log) => (0, log.state_as_rows(tally)),
            Self::Polls(polls) => polls.state_as_rows(),
        };
        Part { interval_ms, rows }
    }

    /// When the silence began that a row would end, if that silence counts as observed.
    pub(super) fn silent_since(&self, next: &Row) -> Option<Timestamp> {
        match self {
            Self::Log(log) => log.continued_from(next),
            Self::Polls(_) => None,
        }
    }

    /// Counts such a silence up to a time.
    pub(super) fn pass(&mut self, time: Timestamp, tally: &mut Tally) {
        if let Self::Log(log) = self {
            log.pass(time, tally);
        }
    }
}
