//! The whole world's memory against its cold loads.

use serde::Serialize;

use crate::questions::advice::fitting::{self, steps};
use crate::questions::advice::timeouts::NEVER;
use crate::questions::advice::world::score::Score;
use crate::questions::advice::world::{Period, PolicyWorld};

/// A point is kept when memory or cold loads have moved this share of their range: enough to draw.
const RESOLUTION: f64 = 0.025;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CurvePoint {
    /// Mean memory as a share of always loaded.
    pub memory_share: f64,
    /// Mean memory, unless weights are equal.
    pub mean_memory_bytes: Option<f64>,
    pub cold_loads_per_day: f64,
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
    pub(crate) fn of(world: &PolicyWorld, period: &Period, advice: &Score) -> Self {
        let full = world.full_memory_time(period).max(1.0);
        let occupied: f64 = world
            .with(period)
            .map(|(map, curve)| map.costs.weight * curve.occupied_ms as f64)
            .sum();
        let point = |idle: f64, cold_loads: u64| CurvePoint {
            memory_share: (occupied + idle) / full,
            mean_memory_bytes: world.bytes((occupied + idle) / period.observed_ms),
            cold_loads_per_day: period.per_day(cold_loads as f64),
        };
        let under = |timeout_ms: Option<i64>| {
            let (mut idle, mut cold_loads) = (0.0, 0);
            for (map, curve) in world.with(period) {
                let timeout_ms = timeout_ms.map(|timeout| map.nearest_allowed(timeout));
                let outcome = curve.at(timeout_ms.unwrap_or(map.baseline.unload_ms));
                idle += map.costs.weight * outcome.idle_ms as f64;
                cold_loads += outcome.cold_loads;
            }
            point(idle, cold_loads)
        };
        let rungs = world.common_ladder.iter().chain(&[NEVER]);
        let mut fixed: Vec<_> = rungs.map(|rung| under(Some(*rung))).collect();
        fixed.dedup();

        let choices = fitting::choices(world, period);
        let mut idle: f64 = choices.iter().map(|choices| choices[0].idle).sum();
        let mut cold_loads: u64 = choices.iter().map(|choices| choices[0].cold_loads).sum();
        let first = point(idle, cold_loads);
        let (mut tuned, mut last) = (vec![first], first);
        for step in steps(&choices) {
            let (from, to) = (choices[step.map][step.from], choices[step.map][step.to]);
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
        let advice = point(advice.idle_memory_time, advice.cold_loads);
        Self { tuned, fixed, baseline: under(None), advice }
    }
}
