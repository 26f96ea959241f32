//! A leaner and a gentler policy beside the advised one, each with the flag that picks it.

use serde::Serialize;

use crate::advice::fitting::Fit;
use crate::advice::{Goal, MemoryBudget, Score};

/// A choice holds this many times less, or more, memory for empty maps.
const STEP: f64 = 2.0;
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
    let full = world.full_memory_time(period);
    let occupied = world.fixed_memory_time(period);
    let idle = center.memory_share * full - occupied;
    let leaner = (idle / STEP).max(fit.least_idle() + fit.reserved);
    let gentler = (idle * STEP).min(idle.midpoint(full - occupied));
    let choice = |(leaning, idle): (Leaning, f64)| {
        let budget = match world.bytes((occupied + idle) / period.observed_ms) {
            Some(bytes) => format!("{}MiB", rounded_up(bytes / MIB)),
            None => format!("{}%", rounded_up(100.0 * (occupied + idle) / full)),
        };
        let mean_memory = budget.parse::<MemoryBudget>().ok();
        let goal = Goal { mean_memory, max_loaded: goal.max_loaded, ..Goal::default() };
        let score = fit.evaluated(fit.aim(goal, true)).plan.score(world, period);
        let is_better = match leaning {
            Leaning::Leaner => score.memory_share < center.memory_share,
            Leaning::Gentler => score.players_waiting < center.players_waiting,
        };
        let is_new = score.memory_share != today.memory_share;
        let flag = format!("--mean-memory {budget}");
        (is_better && is_new).then_some(Choice { leaning, flag, score })
    };
    let aims = [(Leaning::Leaner, leaner), (Leaning::Gentler, gentler)];
    aims.into_iter().filter(|_| full > 0.0).filter_map(choice).collect()
}

/// To three figures, or to a whole number if that has more.
fn rounded_up(number: f64) -> f64 {
    let decimals = (2.0 - number.max(1e-6).log10().floor()).max(0.0);
    let scale = 10_f64.powf(decimals);
    (number * scale).ceil() / scale
}
