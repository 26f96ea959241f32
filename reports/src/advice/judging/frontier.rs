//! The whole world's memory against its cold loads.

use maplens_policy::NEVER;
use serde::Serialize;

use crate::advice::fitting::{Fit, steps};
use crate::advice::world::score::Score;
use crate::advice::world::{Period, PolicyWorld};

/// A point is kept when memory or cold loads have moved this share of their range: enough to draw.
const RESOLUTION: f64 = 0.025;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CurvePoint {
    /// Mean memory as a share of always loaded.
    pub memory_share: f64,
    /// Mean memory, unless weights are equal.
    pub mean_memory_bytes: Option<f64>,
    /// On a host that only evicts, respawns.
    pub cold_loads_per_day: f64,
}

impl CurvePoint {
    pub(crate) fn of(score: &Score, world: &PolicyWorld, period: &Period) -> Self {
        Self {
            memory_share: score.memory_share,
            mean_memory_bytes: score.mean_memory_bytes,
            cold_loads_per_day: period.per_day(score.waits(world.tuned) as f64),
        }
    }
}

/// What more memory buys, over the whole window.
#[derive(Clone, Debug, Serialize)]
pub struct WorldCurve {
    /// With time-outs tuned for each map, by rising memory.
    pub tuned: Vec<CurvePoint>,
    /// With one time-out for all maps, by rising memory.
    pub fixed: Vec<CurvePoint>,
    pub baseline: CurvePoint,
    pub advice: CurvePoint,
}

impl WorldCurve {
    /// `advice` is left at the baseline, for the caller to fill in.
    pub(crate) fn of(fit: &Fit) -> Self {
        let Fit { world, period, choices, .. } = fit;
        let full = world.full_memory_time(period).max(1.0);
        let occupied = world.fixed_memory_time(period);
        let point = |idle: f64, cold_loads: u64| CurvePoint {
            memory_share: (occupied + idle) / full,
            mean_memory_bytes: world.bytes((occupied + idle) / period.observed_ms),
            cold_loads_per_day: period.per_day(cold_loads as f64),
        };
        let under = |timeout_ms: Option<i64>| {
            let mut idle = 0.0;
            let mut cold_loads = 0;
            for (map, curve) in world.with(period) {
                let timeouts = timeout_ms.map_or(map.baseline, |timeout_ms| {
                    world.like_baseline(map, map.nearest_allowed(timeout_ms))
                });
                idle += world.idle_memory_time(map, curve, timeouts);
                cold_loads += curve.at(world.tuned.timeout_ms(timeouts)).cold_loads;
            }
            point(idle, cold_loads)
        };
        let rungs = world.common_ladder.iter().chain(&[NEVER]);
        let mut fixed: Vec<_> = rungs.map(|rung| under(Some(*rung))).collect();
        fixed.dedup();

        let mut idle: f64 = choices.iter().map(|choices| choices[0].idle).sum();
        let mut cold_loads: u64 = choices.iter().map(|choices| choices[0].cold_loads).sum();
        let first = point(idle, cold_loads);
        let mut tuned = vec![first];
        let mut last = first;
        for step in steps(choices) {
            let from = choices[step.map][step.from];
            let to = choices[step.map][step.to];
            idle += to.idle - from.idle;
            cold_loads -= from.cold_loads - to.cold_loads;
            let next = point(idle, cold_loads);
            let saved = last.cold_loads_per_day - next.cold_loads_per_day;
            if next.memory_share - last.memory_share > RESOLUTION * (1.0 - first.memory_share)
                || saved > RESOLUTION * first.cold_loads_per_day
            {
                tuned.push(next);
                last = next;
            }
        }
        tuned.push(point(idle, cold_loads));
        tuned.dedup();
        let baseline = under(None);
        Self { tuned, fixed, baseline, advice: baseline }
    }
}
