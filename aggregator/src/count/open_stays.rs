//! The stays of an imported history that no row has ended yet. A leave may have been lost.

use std::collections::VecDeque;

use foldhash::HashMap;
use maplens_summary::{DAY_MS, Merge, StayLengths, Timestamp};
use serde::{Deserialize, Serialize};

use super::{DaySummaryBuilder, Place};

/// A player who is next seen later than this had left meanwhile, at a time that is not known.
const LONGEST_ENDED_BY_ENTRY_MS: i64 = DAY_MS;

/// How long a history is believed where its rows say nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TrustLimits {
    /// A longer time without rows is unobserved, unless a `start` row vouches for it.
    pub(crate) longest_silence_ms: i64,
    /// No stay counts for longer. It is that of the longest that ended, so it cuts none of those.
    pub(crate) longest_stay_ms: Option<i64>,
}

impl Default for TrustLimits {
    fn default() -> Self {
        Self { longest_silence_ms: DAY_MS, longest_stay_ms: None }
    }
}

#[derive(Clone, Copy)]
pub(super) struct OpenStay {
    pub(super) place: Place,
    pub(super) entered: Timestamp,
}

/// Measures how long stays last, and says when one is overdue. An overdue one is still open, so
/// that its length is known if a row ends it after all.
#[derive(Default)]
pub(super) struct OpenStays {
    longest_ms: Option<i64>,
    stays: HashMap<u64, OpenStay>,
    /// Entries that may become overdue, oldest first.
    entries: VecDeque<(Timestamp, u64)>,
}

impl OpenStays {
    pub(super) fn limited_to(longest_ms: Option<i64>) -> Self {
        Self { longest_ms, ..Self::default() }
    }

    pub(super) fn get(&self, player: u64) -> Option<OpenStay> {
        self.stays.get(&player).copied()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (u64, OpenStay)> {
        self.stays.iter().map(|(player, stay)| (*player, *stay))
    }

    pub(super) fn begin(
        &mut self,
        player: u64,
        place: Place,
        now: Timestamp,
        summaries: &mut DaySummaryBuilder,
    ) {
        self.supersede(player, now, summaries);
        self.stays.insert(player, OpenStay { place, entered: now });
        if self.longest_ms.is_some() {
            self.entries.push_back((now, player));
        }
    }

    /// The player turns out to be somewhere else, with no word of having left.
    pub(super) fn supersede(
        &mut self,
        player: u64,
        now: Timestamp,
        summaries: &mut DaySummaryBuilder,
    ) {
        if let Some(stay) = self.stays.remove(&player) {
            note(stay.entered, now, now - stay.entered <= LONGEST_ENDED_BY_ENTRY_MS, summaries);
        }
    }

    /// A row says that the player was there until now.
    pub(super) fn end(&mut self, player: u64, now: Timestamp, summaries: &mut DaySummaryBuilder) {
        if let Some(stay) = self.stays.remove(&player) {
            note(stay.entered, now, true, summaries);
        }
    }

    /// Drops a stay whose length says nothing of how long players stay.
    pub(super) fn forget(&mut self, player: u64) {
        self.stays.remove(&player);
    }

    /// Closes every stay: as ended if the server stopped, and else as given up.
    pub(super) fn close_all(
        &mut self,
        now: Timestamp,
        is_ended: bool,
        summaries: &mut DaySummaryBuilder,
    ) {
        self.entries.clear();
        if let Some(first) = self.stays.drain().map(|(_, stay)| stay.entered).min() {
            note(first, now, is_ended, summaries);
        }
    }

    /// The next player whose stay reaches the limit before a time, and when it does.
    pub(super) fn next_overdue(&mut self, before: Timestamp) -> Option<(Timestamp, u64)> {
        let longest_ms = self.longest_ms?;
        loop {
            let (entered, player) =
                self.entries.pop_front_if(|(entered, _)| *entered + longest_ms < before)?;
            if self.get(player).is_some_and(|stay| stay.entered == entered) {
                return Some((entered + longest_ms, player));
            }
        }
    }
}

/// Files a stay's length under the day of its last instant.
fn note(entered: Timestamp, end: Timestamp, is_ended: bool, summaries: &mut DaySummaryBuilder) {
    let length_ms = end - entered;
    if length_ms > 0
        && let Some(day) = summaries.server(end - 1)
    {
        day.stay_lengths.merge(&match is_ended {
            true => StayLengths { ended_ms: length_ms, unended_ms: 0 },
            false => StayLengths { ended_ms: 0, unended_ms: length_ms },
        });
    }
}
