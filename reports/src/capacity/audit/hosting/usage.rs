//! Unloads and arrivals that do not agree with a map's state.

use maplens_summary::{Change, LifecycleEvent, Residency, Span, Timestamp};

use super::{Check, Kind, is_ready, lasting};
use crate::units::counted;

impl Check<'_> {
    /// `since` is the last unload, else the start of the run.
    pub(super) fn unload(&mut self, event: &LifecycleEvent, since: Timestamp) {
        if event.players > 0 {
            let detail = format!("Unloaded with {} on it.", counted(event.players, "player"));
            self.report(Kind::UnloadWhileOccupied, event.at, detail);
        }
        let before = Span::new(since, event.at);
        // Ticks in the quarter hour of the last unload may be from before it.
        let ticks_from = if event.before.is_some() { since.quarter().span().end } else { since };
        let was_in_use = event.players > 0
            || self.map.occupied_on(self.host).ms_within(before) > 0
            || self.ticked.is_some_and(|at| at.ms_within(Span::new(ticks_from, event.at + 1)) > 0);
        let detail = match event.before {
            Some(Residency::Unloaded) if self.reports_loads || !was_in_use => {
                "Unloaded again, with no load since the last unload."
            }
            None if !was_in_use => {
                "Unloaded, but this run had not loaded it, ticked it or had a player on it."
            }
            _ => return,
        };
        self.report(Kind::UnloadNotLoaded, event.at, detail.to_owned());
    }

    /// Stays that began while the map was unloaded, or before its run's first load ended.
    pub(super) fn admissions(&mut self) {
        let (occupied, lifecycle) = (self.map.occupied_on(self.host), &self.host.lifecycle);
        if !self.reports_loads
            || !self.is_one
            || self.map.facts.is_template
            || lifecycle.events.is_empty() && lifecycle.unloaded.is_empty()
        {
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
                let detail = match ready.filter(|ready| ready.at <= stay.end) {
                    Some(ready) => {
                        format!(
                            "A player entered {} before the map was ready.",
                            lasting(ready.at - stay.start)
                        )
                    }
                    None => "A player entered while the map was unloaded.".to_owned(),
                };
                self.report(Kind::AdmittedBeforeReady, stay.start, detail);
            }
        }
    }
}
