//! Fits every map's time-outs to a period.

use super::allocate::{Allocation, Choice, Limit};
use super::timeouts::{NEVER, Timeouts};
use super::world::{Period, Rule, World};
use super::{Goal, eviction, forecast};

/// The baseline's idle time drifts from week to week. An earlier policy may exceed it by this
/// share, since otherwise half of all runs would change some maps for nothing.
const PREVIOUS_SLACK: f64 = 0.03;

pub(super) struct Plan {
    /// In the order of the world's maps.
    pub timeouts: Vec<Timeouts>,
    /// Whether the goal's limit could be kept.
    pub keeps_limit: bool,
    /// The share of the world's memory-time that its unloading saves against always loaded.
    pub memory_saving: f64,
    /// The share of tick time that eviction alone would save, where that is measured.
    pub eviction_saving: Option<f64>,
}

pub(super) fn all_choices(world: &World, period: &Period) -> Vec<Vec<Choice>> {
    world.with(period).map(|(subject, curve)| forecast::choices(subject, curve)).collect()
}

impl Plan {
    /// `keep_previous` leaves a map's earlier policy alone unless the gain is real.
    pub fn fit(world: &World, period: &Period, goal: Goal, keep_previous: bool) -> Self {
        let (choices, limit) = (all_choices(world, period), goal.limit(world, period));
        let mut best = Allocation::solve(&choices, limit);
        if goal == Goal::default() {
            // The forecast may misjudge a small world; the advice must not lose to its baseline.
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
        let slack = if goal == Goal::default() { PREVIOUS_SLACK } else { 0.0 };
        let steady = keep_previous.then(|| steadied(world, &choices, &best, limit, slack));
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
    pub fn give_up_unloading(&mut self, world: &World, period: &Period) {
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

/// The best plan in which maps keep their earlier time-out unless the new one is clearly better.
/// `None` if no map can keep it.
fn steadied(
    world: &World,
    choices: &[Vec<Choice>],
    fresh: &Allocation,
    limit: Limit,
    slack: f64,
) -> Option<Vec<Choice>> {
    let loss = |choice: &Choice| choice.expected_cold_loads + fresh.price * choice.expected_idle;
    let maps = world.subjects.iter().zip(choices).zip(fresh.picked()).enumerate();
    let kept = maps.filter_map(|(map, ((subject, choices), new))| {
        let previous = subject.previous?;
        let old = choices.iter().find(|choice| choice.timeout_ms == previous.unload_ms)?;
        // The gaps between the two time-outs are a count, whose standard error is its root.
        let noise = (1.0 + old.cold_loads.abs_diff(new.cold_loads) as f64).sqrt();
        let errors = (loss(old) - loss(new)) / noise;
        (errors <= 2.0).then_some((map, *old, errors))
    });
    let mut kept: Vec<_> = kept.collect();
    kept.sort_by(|a, b| a.2.total_cmp(&b.2));
    let tolerated = match limit {
        Limit::Idle(most) => Limit::Idle(most * (1.0 + slack)),
        Limit::ColdLoads(_) => limit,
    };
    // Where the goal cannot be kept that way, the least deserving maps are let go first.
    let mut let_go = 1;
    while !kept.is_empty() {
        let mut narrowed = choices.to_vec();
        kept.iter().for_each(|(map, old, _)| narrowed[*map] = vec![*old]);
        let picks = fresh.picked().zip(&narrowed).map(|(new, choices)| {
            choices.iter().position(|choice| choice.timeout_ms == new.timeout_ms).unwrap_or(0)
        });
        // The fresh picks for the other maps, if they fit; else the best that does.
        let plain = Allocation::new(&narrowed, picks.collect());
        let plan = if plain.keeps(tolerated) { plain } else { Allocation::solve(&narrowed, limit) };
        if plan.keeps(tolerated) {
            return Some(plan.picked().copied().collect());
        }
        kept.truncate(kept.len().saturating_sub(let_go));
        let_go *= 2;
    }
    None
}
