//! Whether the forecast is advised: only where it beats time-outs on days that neither had seen.

use maplens_summary::Step;
use serde::Serialize;

use crate::advice::judging::validation::fixed_cold_loads;
use crate::advice::world::score::Score;
use crate::advice::world::{Period, PolicyWorld};
use crate::core::MissingMoves;

/// The forecast must have at most this share of the time-outs' cold loads, for the same memory.
const CLEAR_GAIN: f64 = 0.98;
/// And at most this many times one fixed time-out's loads, preloads included.
const MOST_LOADS: f64 = 1.1;

/// A policy on the trial's days.
#[derive(Clone, Debug, Serialize)]
pub struct Tried {
    #[serde(flatten)]
    pub score: Score,
    /// Its cold loads over those of one fixed time-out with the same idle memory-time.
    pub cold_load_ratio: Option<f64>,
    /// The same with its preloads counted too.
    pub all_loads_ratio: Option<f64>,
    /// Those of that fixed time-out.
    pub one_timeout_cold_loads_per_day: f64,
}

impl Tried {
    pub(crate) fn of(world: &PolicyWorld, period: &Period, score: Score) -> Self {
        let fixed = fixed_cold_loads(world, period, score.idle_memory_time);
        let ratio = |loads: u64| (fixed > 0.0).then(|| loads as f64 / fixed);
        let waits = score.waits(world.tuned);
        Self {
            cold_load_ratio: ratio(waits),
            all_loads_ratio: ratio(waits + score.preloads),
            one_timeout_cold_loads_per_day: period.per_day(fixed),
            score,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForecastVerdict {
    Advised,
    NoBetter,
    TooManyLoads,
    /// No map would be unloaded and entered again.
    NothingToDecide,
    CannotPreload,
    TooFewDays,
    MissingMoves(MissingMoves),
}

impl ForecastVerdict {
    /// What rules a forecast out before it is tried.
    pub(crate) fn obstacle(world: &PolicyWorld) -> Option<Self> {
        match world.host.can(Step::Unload) {
            true => world.history.missing_moves().map(Self::MissingMoves),
            false => Some(Self::CannotPreload),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct ForecastTrial {
    /// Whether the file has a `forecast`.
    pub advised: bool,
    #[serde(rename = "finding")]
    pub verdict: ForecastVerdict,
    pub timeouts: Option<Tried>,
    pub forecast: Option<Tried>,
}

impl ForecastTrial {
    pub(crate) fn untried(verdict: ForecastVerdict) -> Self {
        Self { advised: false, verdict, timeouts: None, forecast: None }
    }

    pub(crate) fn of(timeouts: Tried, forecast: Tried) -> Self {
        let verdict = match (timeouts.cold_load_ratio, forecast.cold_load_ratio) {
            (Some(timeouts), Some(own)) if own < CLEAR_GAIN * timeouts => {
                match forecast.all_loads_ratio <= Some(MOST_LOADS) {
                    true => ForecastVerdict::Advised,
                    false => ForecastVerdict::TooManyLoads,
                }
            }
            _ => ForecastVerdict::NoBetter,
        };
        let advised = verdict == ForecastVerdict::Advised;
        Self { advised, verdict, timeouts: Some(timeouts), forecast: Some(forecast) }
    }
}
