//! A map's runtime: loads, unloads, gauges and bosses.

use foldhash::HashSet;
use maplens_spool::Measure;
use maplens_summary::{BossChange, Change, LifecycleEvent, LoadOutcome, Residency};

use super::{Place, Tracker};
use crate::count::map_state::GAUGES;
use crate::count::{DaySummaryBuilder, SeenFigure};
use crate::{Action, Row};

const READY: Change = Change::LoadFinished { took_us: 0, outcome: LoadOutcome::Ready };

impl Tracker {
    pub(in crate::count) fn change(
        &mut self,
        place: Place,
        change: Change,
        summaries: &mut DaySummaryBuilder,
    ) {
        let at = self.now;
        let order = self.next_order();
        let state = self.maps.get(&place.map).copied().unwrap_or_default();
        if !summaries.seen_better.has(SeenFigure::Lifecycle, Some(place.map), at)
            && let Some(day) = summaries.map(at, place.map)
        {
            day.lifecycle.events.push(LifecycleEvent {
                at,
                order,
                change,
                on_instance: place.instance.is_some(),
                before: state.residency,
                players: state.occupants(),
            });
        }
        let after = match change {
            Change::LoadFinished { outcome: LoadOutcome::Ready, .. }
            | Change::MobsRespawned { .. } => Residency::Loaded,
            Change::MobsEvicted => Residency::Evicted,
            Change::Unloaded => Residency::Unloaded,
            Change::LoadStarted
            | Change::LoadFinished { .. }
            | Change::GhostsRemoved { .. }
            | Change::InstanceReleased => return,
        };
        self.set_residency(place, after, summaries);
    }

    /// Instances come and go together, so a template has no residency.
    pub(in crate::count) fn set_residency(
        &mut self,
        place: Place,
        to: Residency,
        summaries: &mut DaySummaryBuilder,
    ) {
        if place.instance.is_none() {
            self.settled(place.map, summaries).residency = Some(to);
        }
    }

    pub(in crate::count) fn measure(
        &mut self,
        place: Place,
        measure: Measure,
        value: u64,
        summaries: &mut DaySummaryBuilder,
    ) {
        summaries.measure(self.now, place.map, measure, value);
        let gauge = GAUGES.iter().position(|gauge| *gauge == measure);
        if let (Some(gauge), None) = (gauge, place.instance) {
            self.settled(place.map, summaries).gauges[gauge] = Some(value);
        }
    }

    pub(in crate::count) fn boss(
        &mut self,
        place: Place,
        spawn: &str,
        change: BossChange,
        summaries: &mut DaySummaryBuilder,
    ) {
        summaries.boss(self.now, self.next_order(), place, spawn, change);
    }

    /// The host no longer holds the map. Gives the players who had to leave.
    pub(in crate::count) fn release(
        &mut self,
        place: Place,
        summaries: &mut DaySummaryBuilder,
    ) -> Vec<u64> {
        let players = self.clear_place(place, &HashSet::default(), summaries);
        if place.instance.is_some() {
            self.change(place, Change::InstanceReleased, summaries);
        } else {
            let state = self.settled(place.map, summaries);
            state.residency = None;
            state.gauges = [None; 3];
        }
        players
    }

    /// After a time that was not observed, it is not known what is loaded.
    pub(in crate::count) fn forget_residency(&mut self) {
        self.maps.values_mut().for_each(|state| state.residency = None);
    }

    fn next_order(&mut self) -> u32 {
        self.lifecycle_events_now += 1;
        self.lifecycle_events_now - 1
    }

    pub(super) fn runtimes_as_rows(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        for (&map, state) in &self.maps {
            let change = state.residency.map(|residency| match residency {
                Residency::Loaded => READY,
                Residency::Evicted => Change::MobsEvicted,
                Residency::Unloaded => Change::Unloaded,
            });
            let gauges = GAUGES.into_iter().zip(state.gauges);
            let gauges = gauges.filter_map(|(gauge, value)| Some(Action::Measure(gauge, value?)));
            let actions = change.map(Action::Change).into_iter().chain(gauges);
            rows.extend(actions.map(|action| Place { map, instance: None }.row(self.now, action)));
        }
        rows
    }
}
