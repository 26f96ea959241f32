//! The most players that a server has at once.

use maplens_summary::{Span, Timestamp};

use super::{Knowledge, Tracker};
use crate::count::DaySummaryBuilder;

impl Tracker {
    /// Counts those online from now until a later time. Within an instant they may be more, as
    /// when one leaves and another enters.
    pub(super) fn count_online(&self, until: Timestamp, summaries: &mut DaySummaryBuilder) {
        if self.knowledge != Knowledge::Presence || self.online == 0 {
            return;
        }
        for (_, part) in summaries.kept(Span::new(self.now, until)).by_quarter() {
            if let Some(day) = summaries.server(part.start) {
                day.peak_players = day.peak_players.max(self.online);
            }
        }
    }
}
