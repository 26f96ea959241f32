//! What became of one server's maps while its keeper had a policy.

use maplens_summary::{Action, Change, DAY_MS, Intervals, LoadOutcome, Residency, Span, Timestamp};

use super::Figures;
use crate::advice::TunedStep;
use crate::advice::backtest::is_preload;
use crate::advice::world::weights::has_no_mobs;
use crate::core::{Hosting, MapHistory};

#[derive(Clone, Copy, Default)]
pub(super) struct MeasuredCounts {
    pub waits: u64,
    pub respawns: u64,
    /// The time for which the tuned step had not reached a map, summed over maps.
    pub held_ms: i64,
}

impl MeasuredCounts {
    pub fn figures(self, time: &Intervals) -> Figures {
        let time_ms = time.total_ms() as f64;
        let per_day = |count: u64| Some(count as f64 * DAY_MS as f64 / time_ms);
        Figures {
            waits_per_day: per_day(self.waits),
            respawns_per_day: per_day(self.respawns),
            mean_loaded_maps: Some(self.held_ms as f64 / time_ms),
            ..Figures::default()
        }
    }
}

/// Something that was done to a map or, in shadow mode, would have been.
#[derive(Clone, Copy)]
struct MapStep {
    at: Timestamp,
    /// A respawn stays one even if it was made ahead.
    action: Action,
    is_for_a_player: bool,
}

pub(super) struct KeeperUnderTest<'a> {
    pub server: usize,
    /// For which it had the policy.
    pub time: &'a Intervals,
    pub is_shadow: bool,
    pub loads_on_demand: bool,
}

impl KeeperUnderTest<'_> {
    pub fn count(&self, maps: &[&MapHistory], tuned: TunedStep) -> MeasuredCounts {
        let mut counted = MeasuredCounts::default();
        for map in maps {
            let Some(host) = map.hosts.iter().find(|host| host.server == self.server) else {
                continue;
            };
            let steps = if self.is_shadow { decided(host, tuned) } else { carried_out(host) };
            for step in steps.iter().filter(|step| self.time.contains(step.at)) {
                counted.waits += u64::from(step.is_for_a_player);
                counted.respawns += u64::from(step.action == Action::Respawn);
            }
            let is_held = |state| match tuned {
                TunedStep::Unload => state != Residency::Unloaded,
                TunedStep::Evict => state == Residency::Loaded && !has_no_mobs(map),
            };
            for span in self.time.intersection(&host.running).spans() {
                let first = steps.partition_point(|step| step.at < span.start);
                let last = steps.partition_point(|step| step.at < span.end);
                let mut state = self.state_at_start(map, host, *span, &steps[first..last]);
                let mut since = span.start;
                for step in &steps[first..last] {
                    counted.held_ms += if is_held(state) { step.at - since } else { 0 };
                    state = step.action.leaves();
                    since = step.at;
                }
                counted.held_ms += if is_held(state) { span.end - since } else { 0 };
            }
        }
        counted
    }

    /// A map's first step shows how it was before. Without one, its host may have said.
    fn state_at_start(
        &self,
        map: &MapHistory,
        host: &Hosting,
        span: Span,
        steps: &[MapStep],
    ) -> Residency {
        let lifecycle = &host.lifecycle;
        let was_used = map.occupied_on(host).ms_within(span) > 0;
        match steps.first().map(|step| step.action) {
            Some(Action::Load | Action::Preload) => Residency::Unloaded,
            Some(Action::Respawn) => Residency::Evicted,
            Some(Action::Evict | Action::Unload) => Residency::Loaded,
            None if was_used => Residency::Loaded,
            None if lifecycle.evicted.ms_within(span) > 0 => Residency::Evicted,
            None if lifecycle.loaded.ms_within(span) > 0 => Residency::Loaded,
            None if lifecycle.unloaded.ms_within(span) > 0 || self.loads_on_demand => {
                Residency::Unloaded
            }
            None => Residency::Loaded,
        }
    }
}

fn carried_out(host: &Hosting) -> Vec<MapStep> {
    let events = host.lifecycle.events.iter().filter(|event| !event.on_instance);
    let steps = events.filter_map(|event| {
        let action = match event.change {
            Change::LoadFinished { outcome: LoadOutcome::Ready, .. } => Action::Load,
            Change::MobsRespawned { .. } => Action::Respawn,
            Change::MobsEvicted => Action::Evict,
            Change::Unloaded => Action::Unload,
            _ => return None,
        };
        let is_for_a_player = action.leaves() == Residency::Loaded && !is_preload(host, event.at);
        Some(MapStep { at: event.at, action, is_for_a_player })
    });
    steps.collect()
}

fn decided(host: &Hosting, tuned: TunedStep) -> Vec<MapStep> {
    let in_shadow = host.decisions.all().iter().filter(|decision| decision.is_shadow);
    let steps = in_shadow.map(|decision| MapStep {
        at: decision.at,
        action: match (decision.action, tuned) {
            (Action::Preload, TunedStep::Evict) => Action::Respawn,
            (action, _) => action,
        },
        is_for_a_player: matches!(decision.action, Action::Load | Action::Respawn),
    });
    steps.collect()
}
