//! What the advice aims at.

use std::num::NonZeroU32;
use std::str::FromStr;

use maplens_summary::DAY_MS;
use serde::Serialize;

use super::allocate::{Choice, Limit};
use crate::advice::Terms;
use crate::advice::world::score::Score;
use crate::advice::world::{Period, PolicyWorld};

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

/// With neither of the first two: the fewest cold loads for no more idle memory-time than the baseline uses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Goal {
    /// The fewest cold loads within this. It comes first where both limits are given.
    pub memory_budget: Option<MemoryBudget>,
    /// The least memory within this many cold loads a day.
    pub max_cold_loads: Option<f64>,
    /// A cap on the maps that are loaded at once. The keeper holds it, whatever the time-outs.
    pub max_loaded: Option<NonZeroU32>,
}

/// A goal, with the terms in which to tell it.
#[derive(Clone, Copy, Debug)]
pub struct StatedGoal(pub Goal, pub Terms);

#[derive(Clone, Copy, Debug)]
pub struct Reached {
    pub cold_loads_per_day: f64,
    pub memory: MemoryBudget,
    /// Where the goal caps it.
    pub peak_maps: Option<u64>,
    pub terms: Terms,
}

#[derive(Clone, Debug, Serialize)]
pub struct GoalOutcome {
    pub description: StatedGoal,
    /// Whether any policy that keeps the rules and the floor reaches it.
    pub possible: bool,
    /// Where it is not possible, the nearest goal that is.
    pub nearest: Option<Reached>,
}

impl Goal {
    pub(super) fn is_the_baselines(self) -> bool {
        self.memory_budget.is_none() && self.max_cold_loads.is_none()
    }

    /// `reserved` is the idle memory-time that preloading takes, whatever the time-outs.
    pub(super) fn limit(
        self,
        world: &PolicyWorld,
        period: &Period,
        choices: &[Vec<Choice>],
        reserved: f64,
    ) -> Limit {
        let full = world.full_memory_time(period);
        let resident = match (self.memory_budget, self.max_cold_loads) {
            (Some(MemoryBudget::Bytes(bytes)), _) => bytes * period.observed_ms,
            (Some(MemoryBudget::Share(share)), _) => share * full,
            (Some(MemoryBudget::Maps(count)), _) => count * full / mean_maps(period).max(1e-9),
            (None, Some(daily)) => {
                return Limit::ColdLoads(daily * period.observed_ms / DAY_MS as f64);
            }
            (None, None) => {
                // The rule for busy maps, and preloading, are no reason to call the goal impossible.
                let (mut baseline, mut least) = (0.0, 0.0);
                for ((map, curve), choices) in world.with(period).zip(choices) {
                    let own = world.idle_memory_time(map, curve, map.baseline);
                    let is_raised = map.is_kept_for_being_busy(curve) || map.only_evicts;
                    baseline += own;
                    least += if is_raised { choices[0].idle } else { choices[0].idle.min(own) };
                }
                return Limit::Idle((baseline - reserved).max(least));
            }
        };
        Limit::Idle(resident - world.fixed_memory_time(period) - reserved)
    }

    /// `reached` is the score of the plan that came nearest; `kept_limit`, whether it got there.
    pub(crate) fn outcome(
        self,
        kept_limit: bool,
        reached: &Score,
        period: &Period,
        terms: Terms,
    ) -> GoalOutcome {
        let daily = period.per_day(reached.waits(terms.tuned) as f64);
        let possible = kept_limit
            && self.max_cold_loads.is_none_or(|most| daily <= most + 1e-9)
            && self.max_loaded.is_none_or(|most| reached.peak_resident_maps <= most.get().into());
        let share = reached.memory_share;
        let memory = match self.memory_budget {
            Some(MemoryBudget::Maps(_)) => MemoryBudget::Maps(share * mean_maps(period)),
            Some(MemoryBudget::Share(_)) => MemoryBudget::Share(share),
            _ => reached.mean_memory_bytes.map_or(MemoryBudget::Share(share), MemoryBudget::Bytes),
        };
        let peak_maps = self.max_loaded.map(|_| reached.peak_resident_maps);
        let nearest = Reached { cold_loads_per_day: daily, memory, peak_maps, terms };
        let description = StatedGoal(self, terms);
        GoalOutcome { description, possible, nearest: (!possible).then_some(nearest) }
    }
}

/// How many maps are observed at a time.
fn mean_maps(period: &Period) -> f64 {
    period.curves.iter().map(|curve| curve.observed_ms() as f64).sum::<f64>() / period.observed_ms
}
