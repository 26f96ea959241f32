//! Keeps an earlier policy where changing it would only follow noise.
//!
//! With `--previous`, a map keeps its time-out unless the gain is over two standard errors, or the
//! small gains together come to over 5% of the world's cold loads. Under the default goal the kept
//! policy may use up to 3% more idle memory-time than the baseline. The rules still come first.
//!
//! Following the advice does not change it: gaps come from players, not from loads, and costs are
//! taken per minute with mobs. A map that reports evictions weighs its peak memory, not its mean.

use super::allocate::{Allocation, Limit, Offer};
use super::goal::Goal;
use crate::advice::world::PolicyWorld;

/// A gain is real from this many standard errors. A count's standard error is its root.
const REAL_GAIN: f64 = 2.0;
/// The baseline's idle time drifts from week to week. An earlier policy may exceed it by this
/// share, since otherwise half of all runs would change some maps for nothing.
const BUDGET_DRIFT: f64 = 0.03;
/// Gains too small to count on any one map count once they add up to this share of the world's.
const WORLD_GAIN: f64 = 0.05;

/// Each map's choice, with as many earlier ones kept as the goal allows. `None` if that is none.
pub(crate) fn steadied(
    world: &PolicyWorld,
    choices: &[Vec<Offer>],
    fresh: &Allocation,
    goal: Goal,
    limit: Limit,
) -> Option<Vec<Offer>> {
    let is_good_enough = |plan: &Allocation| match limit {
        Limit::Idle(most) => {
            let drift = if goal.is_the_baselines() { BUDGET_DRIFT } else { 0.0 };
            let best = fresh.cold_loads as f64;
            let noise = (WORLD_GAIN * best).max(REAL_GAIN * (1.0 + best).sqrt());
            plan.keeps(Limit::Idle(most * (1.0 + drift)))
                && plan.keeps(Limit::ColdLoads(best + noise))
        }
        Limit::ColdLoads(_) => {
            plan.keeps(limit) && plan.keeps(Limit::Idle(fresh.idle * (1.0 + WORLD_GAIN)))
        }
    };
    let mut kept = keepable(world, choices, fresh);
    let mut let_go = 1;
    while !kept.is_empty() {
        let mut narrowed = choices.to_vec();
        kept.iter().for_each(|(map, old)| narrowed[*map] = vec![*old]);
        let picks = fresh.picked().zip(&narrowed).map(|(new, choices)| {
            choices.iter().position(|choice| choice.timeout_ms == new.timeout_ms).unwrap_or(0)
        });
        // The other maps take their fresh choices if those will do, else the best that fit.
        let plans =
            [Allocation::new(&narrowed, picks.collect()), Allocation::solve(&narrowed, limit)];
        if let Some(plan) = plans.into_iter().find(is_good_enough) {
            return Some(plan.picked().copied().collect());
        }
        kept.truncate(kept.len().saturating_sub(let_go));
        let_go += let_go.div_ceil(2);
    }
    None
}

/// The maps whose earlier choice is not clearly worse than the fresh one, the most deserving first.
fn keepable(
    world: &PolicyWorld,
    choices: &[Vec<Offer>],
    fresh: &Allocation,
) -> Vec<(usize, Offer)> {
    let loss = |choice: &Offer| choice.expected_cold_loads + fresh.price * choice.expected_idle;
    let maps = world.candidates.iter().zip(choices).zip(fresh.picked()).enumerate();
    let kept = maps.filter_map(|(map, ((candidate, choices), new))| {
        let previous_ms = world.tuned.timeout_ms(candidate.previous?);
        let old = choices.iter().find(|choice| choice.timeout_ms == previous_ms)?;
        let noise = (1.0 + old.cold_loads.abs_diff(new.cold_loads) as f64).sqrt();
        let errors = (loss(old) - loss(new)) / noise;
        // Letting go of a choice that is also the fresh one would gain nothing.
        let rank = (old.timeout_ms != new.timeout_ms, errors, old.idle - new.idle);
        (errors <= REAL_GAIN).then_some((rank, map, *old))
    });
    let mut kept: Vec<_> = kept.collect();
    kept.sort_by(|(a, ..), (b, ..)| {
        a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.total_cmp(&b.2))
    });
    kept.into_iter().map(|(_, map, old)| (map, old)).collect()
}
