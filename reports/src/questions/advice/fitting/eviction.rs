//! When to remove an empty map's mobs: their ticks against the cost of putting them back.

use maplens_summary::minutes;

use crate::questions::advice::replaying::curve::Curve;
use crate::questions::advice::timeouts::{NEVER, Timeouts, millis};
use crate::questions::advice::world::costs::Costs;
use crate::questions::advice::world::{Period, PolicyWorld, Subject};

/// An earlier time-out stays unless it costs this much more than the best.
const REAL_GAIN: f64 = 1.1;

/// The milliseconds that an empty map's mobs cost under a pair of time-outs, in ticks and in
/// respawning. `None` where either is not measured.
pub(crate) fn mob_cost_ms(costs: &Costs, curve: &Curve, timeouts: Timeouts) -> Option<f64> {
    let (evicted, unloaded) = (curve.at(timeouts.evict_ms), curve.at(timeouts.unload_ms));
    let per_minute = costs.empty_ms_per_minute? - costs.evicted_ms_per_minute;
    let respawns = evicted.cold_loads - unloaded.cold_loads;
    Some(per_minute * minutes(evicted.idle_ms) + costs.respawn_ms? * respawns as f64)
}

/// The cheapest eviction time-out and its cost; of equals, the longest.
fn cheapest(
    world: &PolicyWorld,
    costs: &Costs,
    curve: &Curve,
    unload_ms: i64,
) -> Option<(Timeouts, f64)> {
    let rungs = world.eviction_ladder.iter().copied().filter(|rung| *rung < unload_ms);
    let options = rungs.chain([unload_ms]).rev().filter_map(|evict_ms| {
        let timeouts = Timeouts::new(evict_ms, unload_ms);
        Some((timeouts, mob_cost_ms(costs, curve, timeouts)?))
    });
    options.min_by(|a, b| a.1.total_cmp(&b.1))
}

/// The baseline's eviction time-out, held to the floor.
pub(crate) fn untuned_ms(world: &PolicyWorld) -> i64 {
    millis(world.settings.baseline.evict_mobs_after.max(world.settings.min_timeout))
}

/// Both time-outs for a map, given the one for unloading.
pub(crate) fn tune(
    world: &PolicyWorld,
    subject: &Subject,
    curve: &Curve,
    unload_ms: i64,
    keep_previous: bool,
) -> Timeouts {
    let untuned = Timeouts::new(untuned_ms(world), unload_ms);
    // Polls miss the short gaps on which eviction turns.
    let can_tune = subject.has_evidence && subject.map.poll_interval_ms(world.history).is_none();
    let best = cheapest(world, &subject.costs, curve, unload_ms).filter(|_| can_tune);
    let Some((best, least)) = best else { return untuned };
    let previous = subject.previous.filter(|previous| {
        let is_offered =
            previous.evict_ms == unload_ms || world.eviction_ladder.contains(&previous.evict_ms);
        let cost = || mob_cost_ms(&subject.costs, curve, *previous);
        (keep_previous && previous.unload_ms == unload_ms && is_offered)
            && cost().is_some_and(|cost| cost <= least * REAL_GAIN)
    });
    // With no gap to go by, every time-out costs nothing.
    previous.unwrap_or(if curve.returns == 0 { untuned } else { best })
}

/// The share of an always loaded world's tick time that eviction alone would save.
pub(crate) fn saving(world: &PolicyWorld, period: &Period) -> Option<f64> {
    let (mut saved, mut total) = (0.0, 0.0);
    for (subject, curve) in world.with(period) {
        let (costs, map) = (&subject.costs, subject.map);
        let kept = mob_cost_ms(costs, curve, Timeouts::ALWAYS_LOADED)?;
        if !subject.stays_loaded() {
            saved += kept - cheapest(world, costs, curve, NEVER)?.1;
        }
        // Worked out, not measured, so that it is the same whether or not the host unloads.
        let observed_ms = curve.observed_ms() as f64;
        let each = map.recent_cost.split().ms_per_player_minute.unwrap_or(0.0);
        let players = each * minutes(map.totals.player_ms);
        total += costs.empty_ms_per_minute? * minutes(curve.observed_ms())
            + players * observed_ms / map.observed.total_ms().max(1) as f64;
    }
    (total > 0.0).then(|| saved / total)
}
