//! What the advice aims at.

use std::str::FromStr;

use maplens_summary::DAY_MS;
use serde::Serialize;

use super::allocate::Limit;
use crate::questions::advice::world::score::Score;
use crate::questions::advice::world::{Period, PolicyWorld};

/// A cap on the mean resident memory of all maps, occupied ones included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MemoryBudget {
    Bytes(f64),
    /// This share of what always loaded takes.
    Share(f64),
    /// The memory of so many average maps.
    Maps(f64),
}

impl FromStr for MemoryBudget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let expected =
            || "expected a size, a share or maps, such as 2GiB, 40% or 300maps".to_owned();
        let text = text.trim().to_lowercase();
        let (number, unit) =
            text.split_at(text.rfind(|c: char| c.is_ascii_digit()).map_or(0, |at| at + 1));
        let number = number.parse().ok().filter(|n: &f64| n.is_finite() && *n >= 0.0);
        let number = number.ok_or_else(expected)?;
        let (prefix, base) = match unit.trim() {
            "%" => return Ok(Self::Share(number / 100.0)),
            "map" | "maps" => return Ok(Self::Maps(number)),
            unit => match unit.strip_suffix("ib") {
                Some(prefix) => (prefix, 1024_f64),
                None => (unit.strip_suffix('b').unwrap_or(unit), 1000.0),
            },
        };
        let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix);
        Ok(Self::Bytes(number * base.powi(power.ok_or_else(expected)? as i32)))
    }
}

/// With neither limit: the fewest cold loads for no more idle memory-time than the baseline uses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Goal {
    /// The fewest cold loads within this. It comes first where both limits are given.
    pub memory_budget: Option<MemoryBudget>,
    /// The least memory within this many cold loads a day.
    pub max_cold_loads: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Reached {
    pub cold_loads_per_day: f64,
    pub memory: MemoryBudget,
}

#[derive(Clone, Debug, Serialize)]
pub struct GoalOutcome {
    pub description: Goal,
    /// Whether any policy that keeps the rules and the floor reaches it.
    pub possible: bool,
    /// Where it is not possible, the nearest goal that is.
    pub nearest: Option<Reached>,
}

impl Goal {
    pub(crate) fn limit(self, world: &PolicyWorld, period: &Period) -> Limit {
        let maps = world.with(period);
        let full = world.full_memory_time(period);
        let resident = match (self.memory_budget, self.max_cold_loads) {
            (Some(MemoryBudget::Bytes(bytes)), _) => bytes * period.observed_ms,
            (Some(MemoryBudget::Share(share)), _) => share * full,
            (Some(MemoryBudget::Maps(count)), _) => {
                let map_ms: f64 = maps.clone().map(|(_, curve)| curve.observed_ms() as f64).sum();
                count * period.observed_ms * full / map_ms.max(1.0)
            }
            (None, Some(daily)) => {
                return Limit::ColdLoads(daily * period.observed_ms / DAY_MS as f64);
            }
            (None, None) => {
                let idle = maps.map(|(map, curve)| {
                    map.costs.weight * curve.at(map.baseline.unload_ms).idle_ms as f64
                });
                return Limit::Idle(idle.sum());
            }
        };
        let occupied = maps.map(|(map, curve)| map.costs.weight * curve.occupied_ms as f64);
        Limit::Idle(resident - occupied.sum::<f64>())
    }

    pub(crate) fn allows_always_loaded(self, world: &PolicyWorld, period: &Period) -> bool {
        let empty = world.with(period).map(|(map, curve)| map.costs.weight * curve.empty_ms as f64);
        match self.limit(world, period) {
            Limit::Idle(most) => empty.sum::<f64>() <= most * (1.0 + 1e-12),
            Limit::ColdLoads(_) => true,
        }
    }

    /// `reached` is the score of the plan that came nearest; `kept_limit`, whether it got there.
    pub(crate) fn outcome(self, kept_limit: bool, reached: &Score, all_maps: f64) -> GoalOutcome {
        let daily = reached.cold_loads_per_day;
        let possible = kept_limit && self.max_cold_loads.is_none_or(|most| daily <= most + 1e-9);
        let used = match self.memory_budget {
            Some(MemoryBudget::Maps(_)) => MemoryBudget::Maps(reached.memory_share * all_maps),
            Some(MemoryBudget::Share(_)) => MemoryBudget::Share(reached.memory_share),
            _ => (reached.mean_memory_bytes)
                .map_or(MemoryBudget::Share(reached.memory_share), MemoryBudget::Bytes),
        };
        let nearest = Reached { cold_loads_per_day: daily, memory: used };
        GoalOutcome { description: self, possible, nearest: (!possible).then_some(nearest) }
    }
}
