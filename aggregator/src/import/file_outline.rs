//! What is kept of an imported file, apart from its rows: enough to tell whether a later file can
//! be of the same server.

use std::collections::BTreeSet;

use maplens_summary::{Span, Timestamp};
use serde::{Deserialize, Serialize};

use super::hashes::player_of;
use crate::{Action, Row};

/// One file's rows of one server. It is stored, so the order of its fields is part of the format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct FileOutline {
    pub(super) first: Timestamp,
    pub(super) last: Timestamp,
    /// Names the key that its players were hashed under.
    pub(super) player_key: u64,
    starts: BTreeSet<Timestamp>,
    stops: BTreeSet<Timestamp>,
    pub(super) has_players: bool,
    has_maps: bool,
    pub(super) is_gateway: bool,
}

impl FileOutline {
    /// That of a file with a row at this time, which is still to be [added](Self::add).
    pub(super) fn at(time: Timestamp) -> Self {
        Self { first: time, last: time, ..Self::default() }
    }

    pub(super) fn add(&mut self, row: &Row) {
        self.first = self.first.min(row.time);
        self.last = self.last.max(row.time);
        self.has_maps |= row.map.is_some();
        self.has_players |= player_of(row).is_some();
        match row.action {
            Action::Start { owns_presence } => {
                self.starts.insert(row.time);
                self.is_gateway |= !owns_presence;
            }
            Action::Stop => {
                self.stops.insert(row.time);
            }
            _ => {}
        }
    }

    /// Its rows' instants, the last included.
    pub(super) fn span(&self) -> Span {
        Span::new(self.first, self.last + 1)
    }

    /// Whether more than an end of one lies within the other.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let is_same_instant = self.span() == other.span();
        is_same_instant || self.first < other.last && other.first < self.last
    }

    /// Takes in one that it overlaps or follows.
    pub(super) fn absorb(&mut self, other: Self) {
        self.first = self.first.min(other.first);
        self.last = self.last.max(other.last);
        self.starts.extend(other.starts);
        self.stops.extend(other.stops);
        self.has_players |= other.has_players;
        self.has_maps |= other.has_maps;
        self.is_gateway |= other.is_gateway;
    }

    /// What is left of it before and after some time whose rows are gone.
    pub(super) fn without(&self, gone: Span) -> impl Iterator<Item = Self> {
        let whole = self.span();
        let sides = [Span::new(whole.start, gone.start), Span::new(gone.end, whole.end)];
        let sides = sides.map(|side| side.overlap(whole)).into_iter();
        sides.filter(|side| !side.is_empty()).map(|side| Self {
            first: side.start,
            last: side.end - 1,
            starts: self.starts.range(side.start..side.end).copied().collect(),
            stops: self.stops.range(side.start..side.end).copied().collect(),
            ..*self
        })
    }

    /// When one of two logs starts or stops its server while the other goes on as if it had not.
    pub(super) fn contradiction_with(&self, other: &Self) -> Option<Timestamp> {
        let has_runs = |file: &Self| !file.starts.is_empty() || !file.stops.is_empty();
        // A server may well write its ticks to one log, and its starts and players to another. And
        // a file of only `stop` rows is how downtime is marked afterwards.
        let are_alike = self.has_players && other.has_players || has_runs(self) && has_runs(other);
        if !are_alike || !self.has_maps || !other.has_maps {
            return None;
        }
        self.interruption_of(other).or(other.interruption_of(self))
    }

    fn interruption_of(&self, other: &Self) -> Option<Timestamp> {
        let unknown = |ours: &BTreeSet<Timestamp>, theirs: &BTreeSet<Timestamp>| {
            let within = ours.iter().filter(|time| other.first < **time && **time < other.last);
            Vec::from_iter(within.filter(|time| !theirs.contains(time)).copied())
        };
        let starts = unknown(&self.starts, &other.starts);
        let stops = unknown(&self.stops, &other.stops);
        // A piece that the other file lacks may hold a restart: a stop, and then a start.
        let is_within = other.first < self.first && self.last < other.last;
        let stops_first = !stops.is_empty() && stops.first() <= starts.first();
        if is_within && stops_first && stops.last() <= starts.last() {
            return None;
        }
        starts.into_iter().chain(stops).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MapIndex;

    const START: Action = Action::Start { owns_presence: true };
    const ENTER: Action = Action::Enter(1);
    const TICK: Action = Action::Tick { nanos: 1, weight: 1 };

    fn file(rows: &[(i64, Action)]) -> FileOutline {
        let mut outline = FileOutline::at(Timestamp(rows[0].0));
        for (time, action) in rows.iter().cloned() {
            let map =
                matches!(action, Action::Enter(_) | Action::Tick { .. }).then_some(MapIndex(0));
            outline.add(&Row { time: Timestamp(time), map, instance: None, action });
        }
        outline
    }

    fn contradiction(rows: &[(i64, Action)]) -> Option<i64> {
        let whole_day = file(&[(0, START), (1, ENTER), (24, Action::Stop)]);
        assert_eq!(
            whole_day.contradiction_with(&file(rows)),
            file(rows).contradiction_with(&whole_day)
        );
        whole_day.contradiction_with(&file(rows)).map(|time| time.0)
    }

    #[test]
    fn a_run_within_another_is_a_contradiction() {
        assert_eq!(contradiction(&[(2, START), (3, ENTER), (4, Action::Stop)]), Some(2));
    }

    #[test]
    fn a_run_that_begins_with_another_may_not_end_before_it() {
        assert_eq!(contradiction(&[(0, START), (3, ENTER), (4, Action::Stop)]), Some(4));
    }

    #[test]
    fn players_may_not_go_on_past_a_stop_that_their_log_lacks() {
        assert_eq!(contradiction(&[(3, ENTER), (30, ENTER)]), Some(24));
    }

    #[test]
    fn a_missing_piece_may_hold_a_restart() {
        assert_eq!(contradiction(&[(2, ENTER), (3, Action::Stop), (4, START)]), None);
    }

    #[test]
    fn a_log_of_ticks_need_not_tell_of_runs() {
        assert_eq!(contradiction(&[(3, TICK), (30, TICK)]), None);
    }

    #[test]
    fn downtime_may_be_marked_by_a_stop_row_alone() {
        assert_eq!(contradiction(&[(5, Action::Stop)]), None);
    }
}
