//! What the advice aims at.

use std::num::NonZeroU32;
use std::str::FromStr;

use maplens_summary::DAY_MS;
use serde::Serialize;

use super::allocate::{Limit, Offer};
use crate::advice::Terms;
use crate::advice::world::score::Score;
use crate::advice::world::{Period, PolicyWorld};

/// An amount of memory for all maps, occupied ones included.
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

/// Without a limit on memory or on cold loads: the fewest cold loads for no more idle memory-time
/// than the baseline uses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Goal {
    /// The fewest cold loads with a peak within this. Memory comes first where both are limited.
    pub peak_memory: Option<MemoryBudget>,
    /// The same for the mean.
    pub mean_memory: Option<MemoryBudget>,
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
    /// `memory` is the peak, and not the mean.
    pub is_peak: bool,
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

impl MemoryBudget {
    /// `whole` is the weight of all maps, and `maps` their number.
    fn weight(self, whole: f64, maps: f64) -> f64 {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Share(share) => share * whole,
            Self::Maps(count) => count * whole / maps.max(1e-9),
        }
    }

    /// A weight, in the unit of this budget.
    fn alike(self, weight: f64, whole: f64, maps: f64) -> Self {
        let share = weight / whole.max(1e-9);
        match self {
            Self::Bytes(_) => Self::Bytes(weight),
            Self::Share(_) => Self::Share(share),
            Self::Maps(_) => Self::Maps(share * maps),
        }
    }
}

impl Goal {
    pub(crate) fn caps_memory(self) -> bool {
        self.peak_memory.or(self.mean_memory).is_some()
    }

    pub(crate) fn is_the_baselines(self) -> bool {
        !self.caps_memory() && self.max_cold_loads.is_none()
    }

    /// The most weight that may be held at once. A process seldom gives memory back, so advice that
    /// is to use the memory of the host's own rule must not raise its peak either.
    pub(crate) fn peak_weight(self, world: &PolicyWorld, period: &Period) -> Option<f64> {
        let is_like_today = self.is_the_baselines()
            && !world.settings.is_baseline_chosen
            && world.takes_today(world.tuned);
        let (whole, maps) = all_maps(world, period);
        match self.peak_memory {
            Some(budget) => Some(budget.weight(whole, maps) * (1.0 + 1e-12)),
            None => is_like_today.then(|| Score::today(world, period).0.peak_weight),
        }
    }

    /// `reserved` is the idle memory-time that preloading takes, whatever the time-outs.
    pub(super) fn limit(
        self,
        world: &PolicyWorld,
        period: &Period,
        choices: &[Vec<Offer>],
        reserved: f64,
    ) -> Limit {
        let in_weight = |budget: MemoryBudget, (whole, maps)| budget.weight(whole, maps);
        let mean = self.mean_memory.map(|budget| in_weight(budget, mean_maps(world, period)));
        let peak = self.peak_memory.map(|budget| in_weight(budget, all_maps(world, period)));
        let resident = match (mean.into_iter().chain(peak).reduce(f64::min), self.max_cold_loads) {
            (Some(weight), _) => weight * period.observed_ms,
            (None, Some(daily)) => {
                return Limit::ColdLoads(daily * period.observed_ms / DAY_MS as f64);
            }
            (None, None) => {
                // The rule for busy maps, and preloading, are no reason to call the goal impossible.
                let mut baseline = 0.0;
                let mut least = 0.0;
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
        world: &PolicyWorld,
        period: &Period,
    ) -> GoalOutcome {
        let terms = Terms::of(world);
        let daily = period.per_day(reached.waits(terms.tuned) as f64);
        let peak_cap = self.peak_memory.and_then(|_| self.peak_weight(world, period));
        let is_over_peak = peak_cap.is_some_and(|cap| reached.peak_weight > cap);
        let possible = kept_limit
            && !is_over_peak
            && self.max_cold_loads.is_none_or(|most| daily <= most + 1e-9)
            && self.max_loaded.is_none_or(|most| reached.peak_resident_maps <= most.get().into());
        let peak_budget = self.peak_memory.filter(|_| is_over_peak || self.mean_memory.is_none());
        let memory = if let Some(budget) = peak_budget {
            let (whole, maps) = all_maps(world, period);
            budget.alike(reached.peak_weight, whole, maps)
        } else {
            let (whole, maps) = mean_maps(world, period);
            let usual = if terms.knows_memory { MemoryBudget::Bytes } else { MemoryBudget::Share };
            self.mean_memory.unwrap_or(usual(0.0)).alike(reached.memory_share * whole, whole, maps)
        };
        let nearest = Reached {
            cold_loads_per_day: daily,
            memory,
            is_peak: peak_budget.is_some(),
            peak_maps: self.max_loaded.map(|_| reached.peak_resident_maps),
            terms,
        };
        let description = StatedGoal(self, terms);
        GoalOutcome { description, possible, nearest: (!possible).then_some(nearest) }
    }
}

/// The weight and the number of the maps that are observed at a time.
fn mean_maps(world: &PolicyWorld, period: &Period) -> (f64, f64) {
    let maps_ms: f64 = period.curves.iter().map(|curve| curve.observed_ms() as f64).sum();
    (world.full_memory_time(period) / period.observed_ms, maps_ms / period.observed_ms)
}

/// The weight and the number of the maps that are observed at all.
fn all_maps(world: &PolicyWorld, period: &Period) -> (f64, f64) {
    let observed = world.with(period).filter(|(_, curve)| curve.observed_ms() > 0);
    (observed.clone().map(|(map, _)| map.weight.whole).sum(), observed.count() as f64)
}
