//! Instances that were loaded and never closed.

use maplens_summary::{Change, DAY_MS, HOUR_MS, LifecycleEvent, Span};

use super::{Fault, HostingCheck, is_ready};

/// An instance may wait this long for its players to come back.
const LONGEST_EMPTY_MS: i64 = HOUR_MS;
/// While others are being played, it is not known which are empty, but none is in use this long.
const LONGEST_IN_USE_MS: i64 = DAY_MS;

pub(super) fn closes_instance(event: &LifecycleEvent) -> bool {
    event.on_instance && matches!(event.change, Change::Unloaded | Change::InstanceReleased)
}

impl HostingCheck<'_> {
    /// Instances are not told apart once stored, so their loads are held against their closings.
    pub(super) fn instances(&mut self, events: &[LifecycleEvent], run: Span) {
        let events = events.iter().filter(|event| event.on_instance);
        let count = |change| events.clone().filter(|event| event.change == change).count();
        // A host may report each instance unloaded, or release it, or do both.
        let closed = count(Change::Unloaded).max(count(Change::InstanceReleased));
        let lately = Span::new(run.end - LONGEST_EMPTY_MS, run.end);
        let is_in_use = self.map.occupied_on(self.host).ms_within(lately) > 0;
        let due_before = if is_in_use { run.end - LONGEST_IN_USE_MS } else { lately.start };
        let loads = Vec::from_iter(events.clone().filter(|event| is_ready(event)));
        let due = loads.partition_point(|load| load.at < due_before);
        // Those with players on them may be long-lived by design, as houses are.
        let occupied = if is_in_use { self.map.totals.peak_players as usize } else { 0 };
        let unclosed = due.saturating_sub(closed + occupied);
        if unclosed > 0 {
            self.report(loads[closed].at, Fault::InstancesLeft { unclosed, loaded: loads.len() });
        }
    }
}
