//! A leaner and a gentler policy beside the advised one, each with the flag that picks it.

use serde::Serialize;

use crate::advice::fitting::Fit;
use crate::advice::{Goal, MemoryBudget, Score};

/// The leaner choice has this share of the memory of empty maps, and the gentler of the waits.
const SHARE: f64 = 0.5;
const MIB: f64 = 1024.0 * 1024.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum Leaning {
    /// Less memory, and more waiting.
    Leaner,
    /// Less waiting, and more memory.
    Gentler,
}

#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    #[serde(rename = "choice")]
    pub leaning: Leaning,
    /// It takes the place of any other limit on memory or on cold loads.
    pub flag: String,
    #[serde(flatten)]
    pub score: Score,
}

/// Those that differ from `center` and from today. A choice is worked out from its flag as that is
/// printed, so that the flag gives the same figures.
pub(crate) fn around(fit: &Fit, goal: Goal, center: &Score, today: &Score) -> Vec<Choice> {
    let Fit { world, period, .. } = *fit;
    let capped = Goal { max_loaded: goal.max_loaded, ..Goal::default() };
    let budget = leaner_budget(fit, center);
    let leaner = Goal { mean_memory: budget.parse::<MemoryBudget>().ok(), ..capped };
    let daily = rounded_up(SHARE * period.per_day(center.waits(world.tuned) as f64));
    let gentler = Goal { max_cold_loads: Some(daily), ..capped };
    let goals = [
        (Leaning::Leaner, leaner, format!("--mean-memory {budget}")),
        (Leaning::Gentler, gentler, format!("--max-cold-loads {daily}")),
    ];
    let choices = goals.into_iter().filter_map(|(leaning, goal, flag)| {
        let score = fit.evaluated(fit.aim(goal, true)).plan.score(world, period);
        let is_better = match leaning {
            Leaning::Leaner => score.memory_share < center.memory_share,
            Leaning::Gentler => score.waiting_entries < center.waiting_entries,
        };
        let is_new = score.memory_share != today.memory_share;
        (is_better && is_new).then_some(Choice { leaning, flag, score })
    });
    let has_a_choice = world.candidates.iter().any(|map| map.settled_ms().is_none());
    if has_a_choice { choices.collect() } else { Vec::new() }
}

/// As an operator would type it.
fn leaner_budget(fit: &Fit, center: &Score) -> String {
    let Fit { world, period, .. } = *fit;
    let full = world.full_memory_time(period);
    let occupied = world.fixed_memory_time(period);
    let idle = center.memory_share * full - occupied;
    let held = occupied + (idle * SHARE).max(fit.least_idle() + fit.reserved);
    match world.bytes(held / period.observed_ms) {
        Some(bytes) => format!("{}MiB", rounded_up(bytes / MIB)),
        None => format!("{}%", rounded_up(100.0 * held / full)),
    }
}

/// To three figures, or to a whole number if that has more.
fn rounded_up(number: f64) -> f64 {
    let decimals = (2.0 - number.max(1e-6).log10().floor()).max(0.0);
    let scale = 10_f64.powf(decimals);
    (number * scale).ceil() / scale
}
