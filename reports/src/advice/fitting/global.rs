//! The best single setting, for hosts that have only one for all maps.

use maplens_policy::{NEVER, Timeouts};
use serde::Serialize;

use super::allocate::Limit;
use super::eviction::{mob_cost_ms, untuned_ms};
use super::{Aim, EvaluatedPlan, Fit};
use crate::advice::timeouts::seconds;
use crate::advice::world::curve::Curve;
use crate::advice::world::tuned_step::TunedStep;
use crate::advice::world::{Candidate, Constraint, Period, PolicyWorld};
use crate::core::Names;

/// One pair of time-outs for every map. A setting is `null` where the advice is not to use it.
#[derive(Clone, Debug, Serialize)]
pub struct GlobalSetting {
    /// The one time-out that serves the goal best.
    pub unload_after_s: Option<u64>,
    /// For a host that evicts mobs but never unloads.
    pub evict_mobs_after_s: Option<u64>,
    pub cold_loads_per_day: f64,
    /// On such a host.
    pub mob_respawns_per_day: f64,
    pub hercules: MobRemoveDelay,
    pub rathena: MobRemoveDelay,
    pub athena_net: TouchedWindow,
    /// The maps that these settings must not reach.
    pub caution: Option<Exempt>,
}

#[derive(Clone, Debug)]
pub struct Exempt(pub Names);

/// What must be known of a host's setting before it is changed.
#[derive(Clone, Copy, Debug)]
pub enum HostNote {
    MobRemoveDelay,
    TouchedWindow,
}

#[derive(Clone, Debug, Serialize)]
pub struct MobRemoveDelay {
    /// In milliseconds.
    pub mob_remove_delay: Option<u64>,
    pub condition: HostNote,
}

#[derive(Clone, Debug, Serialize)]
pub struct TouchedWindow {
    pub touched_window_s: Option<u64>,
    pub condition: HostNote,
}

impl GlobalSetting {
    pub(crate) fn of(
        fit: &Fit,
        aim: Aim,
        EvaluatedPlan { unloading, eviction, .. }: &EvaluatedPlan,
    ) -> Self {
        let Fit { world, period, .. } = *fit;
        let unload_ms = if unloading.pays() { best_for_goal(fit, aim) } else { NEVER };
        let evict_ms = match (eviction.worthwhile.unwrap_or(unloading.pays()), world.tuned) {
            (false, _) => NEVER,
            (true, TunedStep::Evict) => best_for_goal(fit, aim),
            (true, TunedStep::Unload) => cheapest_eviction_ms(world, period),
        };
        let waits_per_day = |timeout_ms| {
            let waits = reached(world, period).map(|(_, curve)| curve.at(timeout_ms).cold_loads);
            period.per_day(waits.sum::<u64>() as f64)
        };
        let mob_remove_delay = MobRemoveDelay {
            mob_remove_delay: seconds(evict_ms).map(|seconds| seconds * 1000),
            condition: HostNote::MobRemoveDelay,
        };
        Self {
            unload_after_s: seconds(unload_ms),
            evict_mobs_after_s: seconds(evict_ms),
            cold_loads_per_day: waits_per_day(unload_ms),
            mob_respawns_per_day: waits_per_day(evict_ms),
            hercules: mob_remove_delay.clone(),
            rathena: mob_remove_delay,
            athena_net: TouchedWindow {
                touched_window_s: seconds(evict_ms),
                condition: HostNote::TouchedWindow,
            },
            caution: caution(world),
        }
    }
}

/// The maps that one setting may reach.
fn reached<'a>(
    world: &'a PolicyWorld,
    period: &'a Period,
) -> impl Iterator<Item = (&'a Candidate<'a>, &'a Curve)> {
    world.with(period).filter(|(map, _)| !map.stays_loaded())
}

fn caution(world: &PolicyWorld) -> Option<Exempt> {
    let exempt = world.candidates.iter().filter(|map| {
        let could_be_harmed =
            !matches!(map.constraint, Constraint::NoMobs | Constraint::HostCannot);
        map.stays_loaded() && could_be_harmed && !map.map.observed.is_empty()
    });
    Names::of(exempt.map(|map| &map.map.name)).map(Exempt)
}

/// The one value of the tuned time-out that serves the goal best.
fn best_for_goal(fit: &Fit, aim: Aim) -> i64 {
    let Fit { world, period, .. } = *fit;
    let mut outcomes = world.common_ladder.iter().chain(&[NEVER]).map(|&rung| {
        world.with(period).fold((rung, 0, 0.0), |(_, waits, idle), (map, curve)| {
            let own_ms = map.settled_ms().unwrap_or(rung);
            let own_idle = world.idle_memory_time(map, curve, world.like_baseline(map, own_ms));
            (rung, waits + curve.at(own_ms).cold_loads, idle + own_idle)
        })
    });
    // One setting preloads nothing, so no memory is set aside for that.
    let limit = match aim.goal.peak_memory {
        Some(_) => aim.limit,
        None => aim.goal.limit(world, period, &fit.choices, 0.0),
    };
    let is_allowed = |(_, waits, idle): &(i64, u64, f64)| limit.allows(*idle, *waits);
    let best = match limit {
        // Of equals, the nearest to the baseline: with few gaps, nothing speaks for a change.
        Limit::Idle(_) => outcomes
            .filter(is_allowed)
            .min_by_key(|(rung, waits, _)| (*waits, rung.abs_diff(world.baseline_ms()))),
        Limit::ColdLoads(_) => outcomes.find(is_allowed),
    };
    best.map_or(world.common_ladder[0], |(rung, ..)| rung)
}

fn cheapest_eviction_ms(world: &PolicyWorld, period: &Period) -> i64 {
    let costs = world.eviction_ladder.iter().filter_map(|&rung| {
        let costs = reached(world, period)
            .map(|(map, curve)| mob_cost_ms(&map.costs, curve, Timeouts::new(rung, NEVER)));
        Some((rung, costs.sum::<Option<f64>>()?))
    });
    costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(untuned_ms(world), |(rung, _)| rung)
}
