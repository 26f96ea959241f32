//! Unloads and arrivals that do not agree with a map's state.

use maplens_summary::{Change, LifecycleEvent, Residency, Span, Timestamp};

use super::{Fault, HostingCheck, is_ready};

impl HostingCheck<'_> {
    /// `since` is the last unload, else the start of the run.
    pub(super) fn unload(&mut self, event: &LifecycleEvent, since: Timestamp) {
        if event.players > 0 {
            self.report(event.at, Fault::UnloadedWithPlayers(event.players));
        }
        let before = Span::new(since, event.at);
        // Ticks in the quarter hour of the last unload may be from before it.
        let ticks_from = if event.before.is_some() { since.quarter().span().end } else { since };
        let was_in_use = event.players > 0
            || self.map.occupied_on(self.host).ms_within(before) > 0
            || self.ticked.ms_within(Span::new(ticks_from, event.at + 1)) > 0;
        match event.before {
            Some(Residency::Unloaded) if self.reports_loads || !was_in_use => {
                self.report(event.at, Fault::UnloadedTwice)
            }
            None if !was_in_use => self.report(event.at, Fault::UnloadedUnused),
            _ => {}
        }
    }

    /// Stays that began while the map was unloaded, or before its run's first load ended.
    pub(super) fn admissions(&mut self) {
        let occupied = self.map.occupied_on(self.host);
        let lifecycle = &self.host.lifecycle;
        if !self.reports_loads || self.map.facts.is_template {
            return;
        }
        for stay in occupied.spans() {
            let later =
                &lifecycle.events[lifecycle.events.partition_point(|e| e.at <= stay.start)..];
            let next =
                later.iter().find(|event| is_ready(event) || event.change == Change::Unloaded);
            let ready = next.filter(|event| is_ready(event));
            let is_first_load = ready.is_some_and(|ready| {
                ready.before.is_none() && ready.players > 0 && ready.at <= stay.end
            });
            if is_first_load || lifecycle.unloaded.contains(stay.start) {
                let early_ms =
                    ready.filter(|ready| ready.at <= stay.end).map(|ready| ready.at - stay.start);
                self.report(stay.start, Fault::EnteredUnready { early_ms });
            }
        }
    }
}
