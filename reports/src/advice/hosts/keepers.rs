//! When a server's keeper had which policy.

use maplens_summary::{Intervals, PolicyInForce, QUARTER_MS, Span};

use crate::core::ServerHistory;

/// The time for which one server's keeper had one policy, without a change.
pub(crate) struct KeeperPeriod {
    pub version: u64,
    /// It only recorded its decisions.
    pub is_shadow: bool,
    pub time: Intervals,
    /// From its first note to its last.
    pub noted: Span,
}

pub(crate) fn has_keeper(server: &ServerHistory) -> bool {
    !server.summary.policies.is_empty() || !server.summary.policy_problems.is_empty()
}

/// In time order. A keeper notes its policy at each switch and in each quarter hour, so a note holds
/// until the next, for as long as its run lasts.
pub(crate) fn keeper_periods(server: &ServerHistory) -> Vec<KeeperPeriod> {
    let mut periods = Vec::<KeeperPeriod>::new();
    let mut notes = server.summary.policies.iter().peekable();
    while let Some(note) = notes.next() {
        let next_at = notes.peek().map(|next| next.at);
        let extents = server.runs.iter().filter_map(|run| run.running.extent());
        let run_end = extents.filter(|run| run.contains(note.at)).map(|run| run.end).max();
        let run_end = run_end.unwrap_or(note.at + QUARTER_MS);
        let held = Span::new(note.at, next_at.map_or(run_end, |next_at| next_at.min(run_end)));
        let PolicyInForce { version, is_shadow, .. } = *note;
        if periods.last().is_none_or(|last| (last.version, last.is_shadow) != (version, is_shadow))
        {
            let noted = Span::new(note.at, note.at);
            periods.push(KeeperPeriod { version, is_shadow, time: Intervals::default(), noted });
        }
        if let Some(period) = periods.last_mut() {
            period.noted.end = note.at;
            server.summary.running.within(held).for_each(|span| period.time.insert(span));
        }
    }
    periods
}
