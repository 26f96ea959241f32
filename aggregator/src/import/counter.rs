//! Common interface for counting each kind of history.

use std::mem::take;

use maplens_store::ImportSource;
use maplens_summary::{Origin, RunKey, Timestamp};

use super::archive::Part;
use crate::Row;
use crate::count::{Conflicts, LogCounter, PollCounter, Polling, StayCounter, Tally};

pub(super) enum Counter {
    Log(LogCounter),
    Polls(PollCounter),
    Stays(StayCounter),
}

impl Counter {
    pub(super) fn new(source: ImportSource<'_>, tally: &mut Tally) -> Self {
        let server = source.server.into();
        if source.origin == Origin::Events {
            return Self::Log(LogCounter::new(server));
        }
        // The other kinds mark no restarts. As one run, they observe every map that they ever name.
        tally.switch_to(&RunKey { server, origin: source.origin, run: 0 }, "");
        match source.origin {
            Origin::Stays => Self::Stays(StayCounter::default()),
            _ => Self::Polls(PollCounter::default()),
        }
    }

    /// Takes all the rows of one instant.
    pub(super) fn instant(&mut self, rows: &[Row], polling: Polling, tally: &mut Tally) {
        match self {
            Self::Log(log) => rows.iter().for_each(|row| log.row(row, tally)),
            Self::Polls(polls) => rows.iter().for_each(|row| polls.row(row, polling, tally)),
            Self::Stays(stays) => stays.instant(rows, tally),
        }
    }

    pub(super) fn finish(&mut self, tally: &mut Tally) {
        match self {
            Self::Log(log) => log.finish(tally),
            Self::Polls(polls) => polls.finish(tally),
            Self::Stays(stays) => stays.finish(tally),
        }
    }

    pub(super) fn state(&mut self, tally: &mut Tally) -> Part {
        let (polling, rows) = match self {
            Self::Log(log) => (Polling::default(), log.state_as_rows(tally)),
            Self::Polls(polls) => polls.state_as_rows(tally),
            Self::Stays(stays) => (Polling::default(), stays.state_as_rows(tally)),
        };
        Part { polling, rows }
    }

    /// Whether a row at this time decides all that the earlier rows add up to.
    pub(super) fn is_settled_at(&self, time: Timestamp) -> bool {
        match self {
            Self::Polls(polls) => polls.is_over_at(time),
            Self::Log(_) | Self::Stays(_) => true,
        }
    }

    /// When the silence began that a row would end, if that silence counts as observed.
    pub(super) fn silent_since(&self, next: &Row) -> Option<Timestamp> {
        match self {
            Self::Log(log) => log.continued_from(next),
            Self::Polls(_) => None,
            Self::Stays(stays) => stays.silent_since(next.time),
        }
    }

    /// Counts such a silence up to a time.
    pub(super) fn pass(&mut self, time: Timestamp, tally: &mut Tally) {
        match self {
            Self::Log(log) => log.pass(time, tally),
            Self::Polls(_) => {}
            Self::Stays(stays) => stays.pass(time, tally),
        }
    }

    /// Those met since the last call.
    pub(super) fn take_conflicts(&mut self) -> Conflicts {
        match self {
            Self::Log(_) => Conflicts::default(),
            Self::Polls(polls) => take(&mut polls.conflicts),
            Self::Stays(stays) => take(&mut stays.conflicts),
        }
    }
}
