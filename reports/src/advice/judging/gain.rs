//! Whether a plan gains enough over what the host does today to be worth a change.
//!
//! A wait of unknown length counts as a second. A gain in waiting must hold in the trial too.

use crate::advice::fitting::EvaluatedPlan;
use crate::advice::world::PolicyWorld;
use crate::advice::{Score, TunedStep, Validation};

/// Any one of memory, tick time and waiting is enough. `planned` is the plan's score.
pub(crate) fn is_real(
    world: &PolicyWorld,
    plan: &EvaluatedPlan,
    planned: &Score,
    today: &Score,
    validation: Option<&Validation>,
) -> bool {
    let saves_ticks = !world.takes_today(TunedStep::Evict)
        && plan.eviction.saving.is_some_and(|share| world.is_enough(share));
    let holds_on_test_days =
        validation.is_none_or(|trial| trial.advice.waiting_entries < trial.today.waiting_entries);
    saves_memory(world, planned, today)
        || saves_ticks
        || saves_waiting(world, planned, today) && holds_on_test_days
}

pub(crate) fn saves_memory(world: &PolicyWorld, planned: &Score, today: &Score) -> bool {
    let saved_bytes = today.mean_memory_bytes.zip(planned.mean_memory_bytes);
    world.is_enough(1.0 - planned.memory_share / today.memory_share)
        && saved_bytes
            .is_none_or(|(before, after)| before - after >= world.settings.min_saving_bytes)
}

/// A wait of unknown length counts as a second.
fn saves_waiting(world: &PolicyWorld, planned: &Score, today: &Score) -> bool {
    let seconds =
        |score: &Score| score.wait_seconds_per_day.unwrap_or(score.waiting_entries_per_day);
    let saved = seconds(today) - seconds(planned);
    world.is_enough(saved / seconds(today)) && saved >= world.settings.min_saving_wait.as_secs_f64()
}
