//! When to remove the mobs of a map that is still loaded, on a host that can also unload.

use maplens_policy::{NEVER, Timeouts};
use maplens_summary::{Step, minutes};

use crate::advice::judging::saving::{Saving, SavingVerdict};
use crate::advice::world::costs::Costs;
use crate::advice::world::curve::Curve;
use crate::advice::world::tuned_step::TunedStep;
use crate::advice::world::{Candidate, Period, PolicyWorld};

/// An earlier time-out stays unless it costs this much more than the best.
const REAL_GAIN: f64 = 1.1;

/// How each map's eviction time-out follows from its unload time-out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EvictionRule {
    /// Mobs stay as long as their map.
    Never,
    /// The baseline's, held to the floor.
    Untuned,
    /// The one that costs least in empty ticks and respawning.
    Cheapest,
}

impl EvictionRule {
    /// The rule, and what eviction would save on a host that did nothing else.
    pub fn judge(world: &PolicyWorld, period: &Period) -> (Self, SavingVerdict) {
        if world.tuned == TunedStep::Evict || !world.host.can(Step::Evict) {
            return (Self::Never, SavingVerdict::IMPOSSIBLE);
        }
        let under = |rule: Self| {
            world.with(period).map(move |(map, curve)| match map.fixed {
                Some(timeouts) => timeouts,
                None if map.stays_loaded() && !map.only_evicts => Timeouts::NEVER,
                None => rule.beside_unloading(world, (map, curve), NEVER, false),
            })
        };
        let tick_share = tick_saving(world, period, under(Self::Cheapest));
        let saves_ticks = tick_share.map(|share| world.is_enough(share));
        let rule = if saves_ticks == Some(true) { Self::Cheapest } else { Self::Untuned };
        let knows_mobs = world.candidates.iter().any(|candidate| candidate.weight.mobs > 0.0);
        let memory = knows_mobs.then(|| {
            let maps = world.with(period).zip(under(rule));
            let freed = maps.map(|((map, curve), own)| (map.weight.mobs, curve, own.evict_ms));
            Saving::of(world, period, freed)
        });
        let worth = SavingVerdict::of_eviction(world, tick_share, memory);
        (if worth.worthwhile == Some(false) { Self::Never } else { rule }, worth)
    }

    /// Both of a map's time-outs, given the tuned one.
    pub fn timeouts(
        self,
        world: &PolicyWorld,
        (candidate, curve): (&Candidate, &Curve),
        tuned_ms: i64,
        keep_previous: bool,
    ) -> Timeouts {
        match world.tuned {
            _ if let Some(timeouts) = candidate.fixed => timeouts,
            TunedStep::Evict => Timeouts::new(tuned_ms, NEVER),
            TunedStep::Unload if tuned_ms == NEVER && !candidate.only_evicts => Timeouts::NEVER,
            TunedStep::Unload => {
                self.beside_unloading(world, (candidate, curve), tuned_ms, keep_previous)
            }
        }
    }

    pub fn beside_unloading(
        self,
        world: &PolicyWorld,
        (candidate, curve): (&Candidate, &Curve),
        unload_ms: i64,
        keep_previous: bool,
    ) -> Timeouts {
        let timeouts = match self {
            Self::Never => Some(Timeouts::new(NEVER, unload_ms)),
            Self::Untuned => None,
            Self::Cheapest => cheapest(world, (candidate, curve), unload_ms, keep_previous),
        };
        let timeouts = timeouts.unwrap_or(Timeouts::new(untuned_ms(world), unload_ms));
        world.host.for_keeper().allowed(timeouts, candidate.map.has_boss)
    }
}

/// The milliseconds that an empty map's mobs cost under a pair of time-outs, in ticks and in
/// respawning. `None` where either is not measured.
pub(super) fn mob_cost_ms(costs: &Costs, curve: &Curve, timeouts: Timeouts) -> Option<f64> {
    let per_minute = costs.empty_ms_per_minute?;
    let respawn_ms = costs.respawn_ms?;
    let evicted = curve.at(timeouts.evict_ms);
    let unloaded = curve.at(timeouts.unload_ms);
    let respawns = evicted.cold_loads - unloaded.cold_loads;
    let ticks_ms = (per_minute - costs.evicted_ms_per_minute) * minutes(evicted.idle_ms);
    Some(ticks_ms + respawn_ms * respawns as f64)
}

/// Of equals, the longest. `None` where the data cannot say.
fn cheapest(
    world: &PolicyWorld,
    (candidate, curve): (&Candidate, &Curve),
    unload_ms: i64,
    keep_previous: bool,
) -> Option<Timeouts> {
    // Polls miss the short gaps on which eviction turns.
    let is_polled = candidate.map.poll_interval_ms(world.history).is_some();
    if !candidate.has_evidence || is_polled || curve.returns == 0 {
        return None;
    }
    let cost = |timeouts| mob_cost_ms(&candidate.costs, curve, timeouts);
    let rungs = world.eviction_ladder.iter().copied().filter(|rung| *rung < unload_ms);
    let options = rungs.chain([unload_ms]).rev().map(|evict_ms| Timeouts::new(evict_ms, unload_ms));
    let priced = options.clone().filter_map(|timeouts| Some((timeouts, cost(timeouts)?)));
    let (best, least) = priced.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let previous = candidate.previous.filter(|previous| {
        (keep_previous && options.clone().any(|timeouts| timeouts == *previous))
            && cost(*previous).is_some_and(|cost| cost <= least * REAL_GAIN)
    });
    Some(previous.unwrap_or(best))
}

/// The baseline's eviction time-out, held to the floor.
pub(crate) fn untuned_ms(world: &PolicyWorld) -> i64 {
    world.baseline.evict_ms.max(world.eviction_ladder[0])
}

/// The share of an always loaded world's tick time that these eviction time-outs would save.
pub(super) fn tick_saving(
    world: &PolicyWorld,
    period: &Period,
    timeouts: impl Iterator<Item = Timeouts>,
) -> Option<f64> {
    let mut saved = 0.0;
    let mut total = 0.0;
    for ((Candidate { costs, map, .. }, curve), timeouts) in world.with(period).zip(timeouts) {
        saved += mob_cost_ms(costs, curve, Timeouts::NEVER)? - mob_cost_ms(costs, curve, timeouts)?;
        let share_of_window = curve.observed_ms() as f64 / map.observed.total_ms().max(1) as f64;
        total += costs.empty_ms_per_minute? * minutes(curve.empty_ms)
            + costs.occupied_tick_ms(map)? * share_of_window;
    }
    (total > 0.0).then(|| (saved / total).max(0.0))
}
