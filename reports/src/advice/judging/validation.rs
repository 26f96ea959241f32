//! The method on trial: fitted on the earlier days, scored on the later ones.

use maplens_summary::{Day, Span};
use serde::Serialize;

use crate::advice::fitting::goal::Goal;
use crate::advice::fitting::{Fit, Plan};
use crate::advice::forecast::{self, ForecastTrial, ForecastVerdict, Tried};
use crate::advice::replaying::{Gap, gaps};
use crate::advice::world::score::Score;
use crate::advice::world::{Period, PolicyWorld};

/// The share of the observed time that is fitted on, as nearly as whole days allow.
const FITTED_SHARE: f64 = 2.0 / 3.0;

/// Five policies on days that the advice had not seen. Maps that must stay loaded do so in all.
#[derive(Clone, Debug, Serialize)]
pub struct Validation {
    pub fitted_to: Day,
    /// The first day scored; the last is the window's.
    pub scored_from: Day,
    #[serde(skip)]
    pub scored_days: i64,
    pub always_loaded: Score,
    pub today: Score,
    pub baseline: Score,
    /// Fitted on the earlier days alone.
    pub advice: Score,
    /// The fewest cold loads in the advice's idle memory-time, knowing each gap's length ahead.
    pub hindsight: Score,
    /// The advice's cold loads over those of one fixed time-out with the same idle memory-time.
    /// On a host that only evicts, respawns stand for cold loads.
    pub cold_load_ratio: Option<f64>,
    /// Those of that fixed time-out.
    pub one_timeout_cold_loads_per_day: f64,
}

impl Validation {
    /// `None` with under two observed days, or no map to tune. A forecast that wins its trial is
    /// the advice.
    pub(crate) fn of(
        world: &PolicyWorld,
        goal: Goal,
        tries_forecast: bool,
    ) -> Option<(Self, Option<ForecastTrial>)> {
        if world.candidates.iter().all(|candidate| candidate.settled_ms().is_some()) {
            return None;
        }
        let history = world.history;
        let span = history.span();
        let calendar = history.calendar;
        let extent = history.observed.extent()?;
        let midnight = |day| calendar.span_of(day).start;
        let wanted = history.observed.total_ms() as f64 * FITTED_SHARE;
        let days = calendar.day_of(extent.start).iter_days().skip(1);
        let scored_from = days.take_while(|day| midnight(*day) < extent.end).min_by_key(|day| {
            (history.observed.ms_within(Span::new(span.start, midnight(*day))) - wanted as i64)
                .abs()
        })?;
        let (plan, forecast) = {
            let earlier = world.measure(Span::new(span.start, midnight(scored_from)));
            let fit = Fit::new(world, &earlier, goal.max_loaded.is_some());
            let plan = fit.plan(fit.aim(goal, false));
            let forecast = tries_forecast.then(|| forecast::fit(world, &earlier, &plan, goal));
            (plan, forecast)
        };
        let later = world.measure(Span::new(midnight(scored_from), span.end));
        let tried = |plan: &Plan| Tried::of(world, &later, plan.score(world, &later));
        let timeouts = tried(&plan);
        let trial = forecast.map(|forecast| match forecast {
            None => ForecastTrial::untried(ForecastVerdict::NothingToDecide),
            Some(plan) => ForecastTrial::of(timeouts.clone(), tried(&plan)),
        });
        let winner =
            trial.as_ref().filter(|trial| trial.advised).and_then(|won| won.forecast.clone());
        let Tried { score: advice, cold_load_ratio, one_timeout_cold_loads_per_day, .. } =
            winner.unwrap_or(timeouts);
        let validation = Self {
            fitted_to: scored_from.pred_opt()?,
            scored_from,
            scored_days: (calendar.day_of(extent.end - 1) - scored_from).num_days() + 1,
            always_loaded: Score::always_loaded(world, &later),
            baseline: Plan::baseline(world).score(world, &later),
            hindsight: hindsight(world, &later, advice.idle_memory_time),
            today: Score::today(world, &later).0,
            cold_load_ratio,
            one_timeout_cold_loads_per_day,
            advice,
        };
        Some((validation, trial))
    }
}

/// The gaps of the maps that may be unloaded, as `figure` gives them, and what is left of `idle`
/// once the other maps have had theirs.
fn free_gaps<T>(
    world: &PolicyWorld,
    period: &Period,
    mut idle: f64,
    figure: impl Fn(Gap, f64) -> Option<T>,
) -> (Vec<T>, f64) {
    let mut all = Vec::new();
    for (candidate, curve) in world.with(period) {
        let weight = world.freed_weight(candidate);
        match candidate.settled_ms() {
            Some(settled_ms) => idle -= weight * curve.at(settled_ms).idle_ms as f64,
            None => {
                all.extend(gaps(candidate.map, period.span).filter_map(|gap| figure(gap, weight)))
            }
        }
    }
    (all, idle * (1.0 + 1e-9))
}

/// The cold loads of the longest single time-out that stays within `idle`.
pub(crate) fn fixed_cold_loads(world: &PolicyWorld, period: &Period, idle: f64) -> f64 {
    let settled =
        world.with(period).filter_map(|(map, curve)| Some(curve.at(map.settled_ms()?).cold_loads));
    settled.sum::<u64>() as f64 + fixed_cold_loads_of_free_maps(world, period, idle)
}

fn fixed_cold_loads_of_free_maps(world: &PolicyWorld, period: &Period, idle: f64) -> f64 {
    let (mut gaps, mut left) = free_gaps(world, period, idle, |gap, weight| {
        Some((gap.ms, gap.ends_in_entry, weight as f32))
    });
    gaps.sort_unstable_by_key(|(ms, ..)| *ms);
    let mut open_weight: f64 = gaps.iter().map(|(.., weight)| f64::from(*weight)).sum();
    let mut cold_loads = gaps.iter().filter(|(_, ends_in_entry, _)| *ends_in_entry).count() as f64;
    let mut reached_ms = 0;
    for equal in gaps.chunk_by(|a, b| a.0 == b.0) {
        let cost = (equal[0].0 - reached_ms) as f64 * open_weight;
        let saved = equal.iter().filter(|(_, ends_in_entry, _)| *ends_in_entry).count() as f64;
        if cost > left {
            // Polls give many gaps one length. Stopping short of them all would flatter the advice.
            return cold_loads - saved * (left / cost).max(0.0);
        }
        left -= cost;
        cold_loads -= saved;
        reached_ms = equal[0].0;
        open_weight -= equal.iter().map(|(.., weight)| f64::from(*weight)).sum::<f64>();
    }
    0.0
}

/// Each bridged gap saves one cold load, so the best plan bridges the cheapest and no others.
fn hindsight(world: &PolicyWorld, period: &Period, idle: f64) -> Score {
    let (mut costs, mut left) = free_gaps(world, period, idle, |gap, weight| {
        gap.ends_in_entry.then_some(weight * gap.ms as f64)
    });
    costs.sort_unstable_by(f64::total_cmp);
    let fits = |cost: &&f64| {
        left -= **cost;
        left >= 0.0
    };
    let bridged = &costs[..costs.iter().take_while(fits).count()];
    let costliest = bridged.last().copied().unwrap_or(0.0);
    let mut ties = bridged.iter().rev().take_while(|cost| **cost == costliest).count();
    Score::knowing_gaps(world, period, |candidate, gap| {
        let cost = world.freed_weight(candidate) * gap.ms as f64;
        let is_tie = gap.ends_in_entry && cost == costliest && ties > 0;
        ties -= usize::from(is_tie);
        is_tie || gap.ends_in_entry && cost < costliest
    })
}
