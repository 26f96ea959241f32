//! Puts the advice together.

use std::cmp::Reverse;
use std::thread;

use maplens_summary::Parts;

use super::global::GlobalSetting;
use super::plan::Plan;
use super::recommendation::{PolicyChange, Setting, Worth};
use super::timeouts::{Timeouts, seconds};
use super::world::World;
use super::{
    DailyPeaks, Goal, MapAdvice, MemoryBudget, NoMemoryFigures, PolicyFile, Recommendation, Score,
    Validation, WeightSource, WorldCurve, explain, verdict,
};
use crate::{History, Settings};

/// The parts of the stored days that advice reads. Quarter hours need not be kept.
pub const PARTS: Parts = Parts { quarters: true, lifecycle: true, ..Parts::NONE };

/// What the operator may add to the question.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What to aim at.
    pub goal: Goal,
    /// The policy in force, which is kept unless the gain is real.
    pub previous: Option<PolicyFile>,
    /// Needed only to flag weekly bursts; no policy depends on it.
    pub peaks: DailyPeaks,
}

/// The default advice for a history that was read with [`PARTS`].
pub fn recommend(history: &History, settings: &Settings) -> Recommendation {
    advise(&World::new(history, settings, None), &Options::default())
}

/// The same with options.
pub fn recommend_with(
    history: &History,
    settings: &Settings,
    options: &Options,
) -> Result<Recommendation, NoMemoryFigures> {
    let world = World::new(history, settings, options.previous.as_ref());
    match (options.goal.memory_budget, world.weight_source) {
        (Some(MemoryBudget::Bytes(_)), WeightSource::Equal) => Err(NoMemoryFigures),
        _ => Ok(advise(&world, options)),
    }
}

fn advise(world: &World, options: &Options) -> Recommendation {
    // The trial and the final fit share nothing, so each gets a core.
    let mut advice = thread::scope(|threads| {
        let trial = threads.spawn(|| Validation::of(world, options.goal));
        let advice = fit_window(world, options);
        let validation = trial.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Recommendation { validation, ..advice }
    });
    advice.verdict = verdict::verdict(world, &advice);
    advice.warnings = verdict::warnings(world, &advice, options.goal);
    advice
}

/// All but the validation and what is said of it.
fn fit_window(world: &World, options: &Options) -> Recommendation {
    let (goal, settings) = (options.goal, world.settings);
    let period = world.measure(world.history.span());
    let mut plan = Plan::fit(world, &period, goal, true);
    let can_judge = world.subjects.iter().any(|subject| subject.has_evidence);
    let worth = |saving: Option<f64>| {
        let saving = saving.filter(|_| can_judge);
        Worth {
            worthwhile: saving.map(|share| share > 0.0 && share >= settings.min_saving),
            saving,
        }
    };
    let (mut unloading, eviction) = (worth(Some(plan.memory_saving)), worth(plan.eviction_saving));
    // A budget that always loaded would break must be kept, however little that saves.
    let is_forced = goal.memory_budget.is_some() && !goal.allows_always_loaded(world, &period);
    if is_forced && can_judge && plan.memory_saving > 0.0 {
        unloading.worthwhile = Some(true);
    }
    let unloads = unloading.worthwhile == Some(true);
    if !unloads {
        plan.give_up_unloading(world, &period);
    }
    let evicts = eviction.worthwhile.unwrap_or(unloads);

    let weekly_bursts = options.peaks.weekly_bursts(world.history);
    let maps = world.with(&period).zip(&plan.timeouts).map(|((subject, curve), timeouts)| {
        let map = subject.map.name.to_string();
        let mut reason = explain::reason(world, subject, curve, *timeouts, unloads);
        let burst = weekly_bursts.iter().find(|burst| burst.map == map);
        if let Some(burst) = burst {
            reason += &format!("; weekly burst of {} on {}", burst.peak_players, burst.weekday);
        }
        let cold_loads = |timeouts: Timeouts| {
            (curve.observed_ms() > 0).then(|| curve.at(timeouts.unload_ms).cold_loads)
        };
        MapAdvice {
            map,
            policy: timeouts.policy(settings.baseline),
            evict_mobs_after_s: seconds(timeouts.evict_ms),
            unload_after_s: seconds(timeouts.unload_ms),
            confidence: explain::confidence(subject, curve),
            reason,
            cold_loads: cold_loads(*timeouts),
            baseline_cold_loads: cold_loads(subject.baseline),
            memory_bytes: world.bytes(subject.costs.weight).map(|bytes| bytes.round() as u64),
            weight_source: subject.costs.weight_source,
            weekly_burst: burst.is_some(),
        }
    });
    let mut maps: Vec<MapAdvice> = maps.collect();
    maps.sort_by_key(|map| {
        let count = |loads: Option<u64>| loads.unwrap_or(0) as i64;
        Reverse(count(map.baseline_cold_loads) - count(map.cold_loads))
    });
    let predicted = Score::of(world, &period, plan.timeouts.iter().copied());
    let all_maps = period.curves.iter().map(|curve| curve.observed_ms() as f64).sum::<f64>();
    Recommendation {
        verdict: String::new(),
        warnings: Vec::new(),
        unloading,
        eviction,
        goal: goal.outcome(plan.keeps_limit, &predicted, all_maps / period.observed_ms),
        baseline: setting(world, Timeouts::of(settings.baseline)),
        weights: world.weight_source,
        validation: None,
        global: GlobalSetting::of(world, &period, goal, unloads, evicts),
        weekly_bursts,
        changes: options.previous.as_ref().map(|file| changes(world, file, &plan.timeouts)),
        curve: WorldCurve::of(world, &period, &predicted),
        predicted,
        maps,
    }
}

fn setting(world: &World, timeouts: Timeouts) -> Setting {
    Setting {
        policy: timeouts.policy(world.settings.baseline),
        evict_mobs_after_s: seconds(timeouts.evict_ms),
        unload_after_s: seconds(timeouts.unload_ms),
    }
}

fn changes(world: &World, previous: &PolicyFile, timeouts: &[Timeouts]) -> Vec<PolicyChange> {
    let current = world.subjects.iter().zip(timeouts).map(|(map, new)| (&map.map.name, Some(*new)));
    let is_gone =
        |name: &&_| world.subjects.binary_search_by(|map| map.map.name.cmp(name)).is_err();
    let gone = previous.names().filter(is_gone).map(|name| (name, None));
    let changes = current.chain(gone).filter_map(|(name, new)| {
        let old = previous.timeouts_of(name);
        (old != new).then(|| PolicyChange {
            map: name.to_string(),
            from: old.map(|timeouts| setting(world, timeouts)),
            to: new.map(|timeouts| setting(world, timeouts)),
        })
    });
    changes.collect()
}
