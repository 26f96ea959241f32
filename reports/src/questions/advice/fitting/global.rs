//! The best single setting, for hosts that have only one for all maps.

use serde::Serialize;

use super::allocate::Limit;
use super::eviction::{mob_cost_ms, untuned_ms};
use super::goal::Goal;
use crate::model::Names;
use crate::questions::advice::timeouts::{NEVER, Timeouts, seconds};
use crate::questions::advice::world::score::Score;
use crate::questions::advice::world::{Period, PolicyWorld};

/// A host refuses a zone past its cap, so the cap stands this far above the worst moment seen.
const ZONE_HEADROOM: f64 = 1.25;

/// One pair of time-outs for every map. A setting is `null` where the advice is not to use it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct GlobalSetting {
    /// The one time-out that serves the goal best.
    pub unload_after_s: Option<u64>,
    /// The cheapest one for a host that evicts mobs but never unloads.
    pub evict_mobs_after_s: Option<u64>,
    pub cold_loads_per_day: f64,
    /// For rAthena and Hercules.
    pub rathena: Rathena,
    pub asobi: Asobi,
    /// The maps that these settings must not reach.
    pub caution: Option<Exempt>,
}

#[derive(Clone, Debug)]
pub struct Exempt(pub Names);

#[derive(Clone, Debug, Default, Serialize)]
pub struct Rathena {
    /// In milliseconds.
    pub mob_remove_delay: Option<u64>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Asobi {
    /// In milliseconds.
    pub zone_idle_timeout: Option<u64>,
    /// The peak of resident maps under that time-out, and a quarter more.
    pub max_active_zones: u64,
}

impl GlobalSetting {
    pub(crate) fn of(
        world: &PolicyWorld,
        period: &Period,
        goal: Goal,
        unloads: bool,
        evicts: bool,
    ) -> Self {
        let unload_ms = if unloads { best_unload_ms(world, period, goal) } else { NEVER };
        let evict_ms = if evicts { best_evict_ms(world, period) } else { NEVER };
        let timeouts = world.subjects.iter().map(|subject| match subject.stays_loaded() {
            true => Timeouts::ALWAYS_LOADED,
            false => Timeouts::new(unload_ms, unload_ms),
        });
        let score = Score::of(world, period, timeouts);
        let whole_ms = |timeout_ms| seconds(timeout_ms).map(|seconds| seconds * 1000);
        Self {
            unload_after_s: seconds(unload_ms),
            evict_mobs_after_s: seconds(evict_ms),
            cold_loads_per_day: score.cold_loads_per_day,
            rathena: Rathena { mob_remove_delay: whole_ms(evict_ms) },
            asobi: Asobi {
                zone_idle_timeout: whole_ms(unload_ms),
                max_active_zones: (score.peak_resident_maps as f64 * ZONE_HEADROOM).ceil() as u64,
            },
            caution: caution(world),
        }
    }
}

fn caution(world: &PolicyWorld) -> Option<Exempt> {
    let exempt =
        world.subjects.iter().filter(|map| map.stays_loaded() && !map.map.observed.is_empty());
    Names::of(exempt.map(|map| &map.map.name)).map(Exempt)
}

fn best_unload_ms(world: &PolicyWorld, period: &Period, goal: Goal) -> i64 {
    let outcomes = world.common_ladder.iter().chain(&[NEVER]).map(|&rung| {
        world.with(period).fold((rung, 0, 0.0), |(_, cold_loads, idle), (map, curve)| {
            let point = curve.at(if map.stays_loaded() { NEVER } else { rung });
            (rung, cold_loads + point.cold_loads, idle + map.costs.weight * point.idle_ms as f64)
        })
    });
    let mut outcomes = outcomes.collect::<Vec<(i64, u64, f64)>>().into_iter();
    let best = match goal.limit(world, period) {
        Limit::Idle(most) => outcomes
            .filter(|(.., idle)| *idle <= most * (1.0 + 1e-12))
            .min_by_key(|(_, cold_loads, _)| *cold_loads),
        Limit::ColdLoads(most) => outcomes.find(|(_, cold_loads, _)| *cold_loads as f64 <= most),
    };
    best.map_or(world.common_ladder[0], |(rung, ..)| rung)
}

fn best_evict_ms(world: &PolicyWorld, period: &Period) -> i64 {
    let costs = world.eviction_ladder.iter().filter_map(|&rung| {
        let maps = world.with(period).filter(|(map, _)| !map.stays_loaded());
        let costs =
            maps.map(|(map, curve)| mob_cost_ms(&map.costs, curve, Timeouts::new(rung, NEVER)));
        Some((rung, costs.sum::<Option<f64>>()?))
    });
    costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(untuned_ms(world), |(rung, _)| rung)
}
