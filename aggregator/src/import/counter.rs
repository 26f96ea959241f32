//! Common interface for counting each kind of history.

use std::mem::take;

use maplens_store::ImportSource;
use maplens_summary::{Origin, RunKey, Timestamp};

use super::archive::ArchivedRows;
use crate::Row;
use crate::count::{
    Conflicts, DaySummaryBuilder, LogCounter, PollCounter, Polling, StayCounter, TrustLimits,
};

pub(super) enum Counter {
    Log(LogCounter),
    Polls(PollCounter),
    Stays(StayCounter),
}

impl Counter {
    pub(super) fn new(
        source: ImportSource<'_>,
        limits: TrustLimits,
        summaries: &mut DaySummaryBuilder,
    ) -> Self {
        let server = source.server.into();
        if source.origin == Origin::Events {
            return Self::Log(LogCounter::new(server, limits));
        }
        // The other kinds mark no restarts. As one run, they observe every map that they ever name.
        summaries.switch_to(&RunKey { server, origin: source.origin, run: 0 }, "");
        match source.origin {
            Origin::Stays => Self::Stays(StayCounter::new(limits)),
            _ => Self::Polls(PollCounter::default()),
        }
    }

    /// Takes all the rows of one instant.
    pub(super) fn instant(
        &mut self,
        rows: &[Row],
        polling: Polling,
        summaries: &mut DaySummaryBuilder,
    ) {
        match self {
            Self::Log(log) => rows.iter().for_each(|row| log.row(row, summaries)),
            Self::Polls(polls) => rows.iter().for_each(|row| polls.row(row, polling, summaries)),
            Self::Stays(stays) => stays.instant(rows, summaries),
        }
    }

    /// Brings a new counter to a [state](Self::state).
    pub(super) fn restore(&mut self, state: &ArchivedRows, summaries: &mut DaySummaryBuilder) {
        for rows in state.instants() {
            match self {
                Self::Stays(stays) => stays.restore(rows, summaries),
                _ => self.instant(rows, state.polling, summaries),
            }
        }
    }

    pub(super) fn finish(&mut self, summaries: &mut DaySummaryBuilder) {
        match self {
            Self::Log(log) => log.finish(summaries),
            Self::Polls(polls) => polls.finish(summaries),
            Self::Stays(stays) => stays.finish(summaries),
        }
    }

    pub(super) fn state(&mut self, summaries: &mut DaySummaryBuilder) -> ArchivedRows {
        let (polling, rows) = match self {
            Self::Log(log) => (Polling::default(), log.state_as_rows(summaries)),
            Self::Polls(polls) => polls.state_as_rows(summaries),
            Self::Stays(stays) => (Polling::default(), stays.state_as_rows(summaries)),
        };
        ArchivedRows { polling, rows }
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
            Self::Log(log) => log.silent_since(next),
            Self::Polls(_) => None,
            Self::Stays(stays) => stays.silent_since(next.time),
        }
    }

    /// The same if it is too long for that. Polls have a rule of their own.
    pub(super) fn unobserved_since(&self, next: &Row) -> Option<Timestamp> {
        match self {
            Self::Log(log) => log.unobserved_since(next),
            Self::Polls(_) => None,
            Self::Stays(stays) => stays.unobserved_since(next.time),
        }
    }

    /// Whether a row would belong to the run of the last.
    pub(super) fn continues_run(&self, next: &Row) -> bool {
        match self {
            Self::Log(log) => log.continues_run(next),
            Self::Polls(_) | Self::Stays(_) => true,
        }
    }

    /// The last exit that the rows tell of, where that may be later than the last row.
    pub(super) fn last_exit(&self) -> Option<Timestamp> {
        match self {
            Self::Stays(stays) => stays.known_until(),
            Self::Log(_) | Self::Polls(_) => None,
        }
    }

    /// A player entered a map of another server, before the next row if there is one.
    pub(super) fn entered_elsewhere(
        &mut self,
        player: u64,
        time: Timestamp,
        next: Option<&Row>,
        summaries: &mut DaySummaryBuilder,
    ) {
        match (self, next) {
            (Self::Log(log), Some(next)) => log.entered_elsewhere(player, time, next, summaries),
            (Self::Stays(stays), _) => {
                stays.entered_elsewhere(player, time, next.map(|row| row.time));
            }
            _ => {}
        }
    }

    /// Time has been counted up to days whose rows were removed.
    pub(super) fn reach_removed_days(&mut self, summaries: &mut DaySummaryBuilder) {
        if let Self::Log(log) = self {
            log.forget_players(summaries);
        }
    }

    /// Counts an observed silence up to a time.
    pub(super) fn pass(&mut self, time: Timestamp, summaries: &mut DaySummaryBuilder) {
        match self {
            Self::Log(log) => log.pass(time, summaries),
            Self::Polls(_) => {}
            Self::Stays(stays) => stays.pass(time, summaries),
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
