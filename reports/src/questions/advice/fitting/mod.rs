//! Fits every map's time-outs to a period.

mod allocate;
pub mod eviction;
mod expected;
pub mod global;
pub mod goal;
mod previous;

use allocate::Allocation;
pub(super) use allocate::steps;
pub(super) use expected::choices;
use goal::Goal;
use previous::steadied;

use super::timeouts::{NEVER, Timeouts};
use super::world::{Period, PolicyWorld, Rule};

pub(crate) struct Plan {
    /// In the order of the world's maps.
    pub timeouts: Vec<Timeouts>,
    pub keeps_limit: bool,
    /// The share of the world's memory-time that its unloading saves against always loaded.
    pub memory_saving: f64,
    /// The share of tick time that eviction alone would save, where that is measured.
    pub eviction_saving: Option<f64>,
}

impl Plan {
    /// `keep_previous` leaves a map's earlier policy alone unless the gain is real.
    pub fn fit(world: &PolicyWorld, period: &Period, goal: Goal, keep_previous: bool) -> Self {
        let (choices, limit) = (expected::choices(world, period), goal.limit(world, period));
        let mut best = Allocation::solve(&choices, limit);
        if goal == Goal::default() {
            // Expected outcomes may misjudge a small world; the advice must not lose to its baseline.
            let picks = world.subjects.iter().zip(&choices).map(|(map, choices)| {
                let within = choices.partition_point(|c| c.timeout_ms <= map.baseline.unload_ms);
                within.saturating_sub(1)
            });
            let baseline = Allocation::new(&choices, picks.collect());
            if baseline.keeps(limit) && baseline.cold_loads < best.cold_loads {
                let price = best.price;
                best = baseline;
                best.price = price;
            }
        }
        let steady = keep_previous.then(|| steadied(world, &choices, &best, goal, limit));
        let picked = steady.flatten().unwrap_or_else(|| best.picked().copied().collect());

        let eviction_saving = eviction::saving(world, period);
        let evicts = eviction_saving.is_none_or(|saving| saving >= world.settings.min_saving);
        let timeouts =
            world.with(period).zip(&picked).map(|((subject, curve), choice)| {
                match choice.timeout_ms {
                    NEVER => Timeouts::ALWAYS_LOADED,
                    unload_ms if !evicts => Timeouts::new(unload_ms, unload_ms),
                    unload_ms => eviction::tune(world, subject, curve, unload_ms, keep_previous),
                }
            });
        let unloaded = world.with(period).zip(&picked).map(|((subject, curve), choice)| {
            subject.costs.weight * curve.empty_ms as f64 - choice.idle
        });
        Self {
            timeouts: timeouts.collect(),
            keeps_limit: best.keeps(limit),
            memory_saving: unloaded.sum::<f64>() / world.full_memory_time(period).max(1.0),
            eviction_saving,
        }
    }

    /// Keeps every map loaded that no pin says otherwise of, evicting mobs if that alone pays.
    pub fn give_up_unloading(&mut self, world: &PolicyWorld, period: &Period) {
        let evicts = self.eviction_saving.is_some_and(|saving| saving >= world.settings.min_saving);
        for ((subject, curve), timeouts) in world.with(period).zip(&mut self.timeouts) {
            if subject.rule == Rule::Free {
                *timeouts = match evicts {
                    true => eviction::tune(world, subject, curve, NEVER, true),
                    false => Timeouts::ALWAYS_LOADED,
                };
            }
        }
    }
}
