//! What an import has assumed, to tell the operator.

use std::time::Duration;

use maplens_summary::{Calendar, Origin, Span, Timestamp};

use super::source::SourceState;
use crate::count::Conflicts;
use crate::{Error, MapTable};

#[derive(Clone, Debug, Default)]
pub struct Remarks {
    /// What was settled by a rule.
    pub notes: Vec<String>,
    /// What only the operator can check.
    pub warnings: Vec<String>,
}

impl Remarks {
    pub(super) fn silence_between_files(
        &mut self,
        source: &SourceState,
        silence: Span,
        calendar: Calendar,
    ) {
        let server = &source.server;
        let from = local(silence.start, calendar);
        let to = local(silence.end, calendar);
        self.warnings.push(match source.origin {
            Origin::Events => format!(
                "server {server:?} has no rows from {from} to {to}, and no `stop` or `start`, so it \
                 is taken to have kept running; if it was down, import a `stop` row for it"
            ),
            _ => format!(
                "server {server:?} has no stays from {from} to {to}, between two files; its maps \
                 count as empty for that time"
            ),
        });
    }

    pub(super) fn unobserved(
        &mut self,
        source: &SourceState,
        silences: &[Span],
        calendar: Calendar,
    ) {
        let Some(first) = silences.first() else { return };
        self.notes.push(format!(
            "Server {:?} is silent for over {} (the setting longest_silence) {}, first from {} to \
             {}. That time is unobserved.",
            source.server,
            lasting(source.record.limits.longest_silence_ms),
            times(silences.len() as u64),
            local(first.start, calendar),
            local(first.end, calendar),
        ));
    }

    pub(super) fn limited_stays(&mut self, source: &SourceState) {
        if let Some(longest_ms) = source.record.limits.longest_stay_ms {
            self.notes.push(format!(
                "Server {:?} has stays that never end. They count for {} at most, as long as the \
                 longest that did.",
                source.server,
                lasting(longest_ms),
            ));
        }
    }

    pub(super) fn seen_better(&mut self, source: &SourceState, overlap: Span, calendar: Calendar) {
        self.notes.push(format!(
            "Between {} and {}, a better source saw the same maps as server {:?}. What both saw \
             counts once, from that one.",
            local(overlap.start, calendar),
            local(overlap.end, calendar),
            source.server,
        ));
    }

    /// Counts that two files disagree on are refused: the later would erase the earlier.
    pub(super) fn conflicts(
        &mut self,
        source: &SourceState,
        conflicts: Conflicts,
        calendar: Calendar,
        maps: &MapTable,
    ) -> Result<(), Error> {
        let Some((time, map)) = conflicts.first else { return Ok(()) };
        let map = maps.name(map).spelling();
        let at = local(time, calendar);
        let (what, advice) = match source.origin {
            Origin::Counts if source.shared_time.contains(time) => {
                let server = source.server.to_string();
                return Err(Error::TwoCounts { server, map: map.to_owned(), at });
            }
            Origin::Counts => (
                "one map has several counts in one poll",
                "Only the last counts. Check that --interval is the time between polls, and that an \
                 instance or server column tells channels apart",
            ),
            Origin::Stays => (
                "a player's stay begins before their last one has ended",
                "A player is on one map at a time, so the later stay takes over. Check that the \
                 player column tells characters apart",
            ),
            _ => (
                "one player id stands on several maps in one poll",
                "Only its last row counts. Check that the player column tells players apart, and \
                 that --interval is the time between polls",
            ),
        };
        let times = times(conflicts.count);
        self.warnings.push(format!("{what}: {times}, first at {at} on {map:?}. {advice}"));
        Ok(())
    }
}

fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}

fn lasting(millis: i64) -> String {
    humantime::format_duration(Duration::from_secs(millis.unsigned_abs().div_ceil(1000)))
        .to_string()
}

pub(super) fn local(time: Timestamp, calendar: Calendar) -> String {
    calendar.local(time).format("%Y-%m-%d %H:%M").to_string()
}
