//! Puts the advice together.

use std::cmp::Reverse;
use std::thread;
use std::time::Duration;

use super::fitting::{Plan, eviction};
use super::judging::warnings::warnings;
use super::timeouts::{Timeouts, seconds};
use super::world::{PolicyWorld, bursts};
use super::{
    Basis, Confidence, GlobalSetting, Goal, MapAdvice, MemoryBudget, NEEDS, PolicyChange,
    PolicyFile, Reason, Recommendation, Score, Setting, Validation, WeightSource, WorldCurve,
    Worth,
};
use crate::model::{History, QuestionError, Reader, Result, Settings};
use crate::questions::Answer;

#[derive(Clone, Debug, Default)]
pub struct RecommendOptions {
    pub goal: Goal,
    /// The policy in force, which is kept unless the gain is real.
    pub previous: Option<PolicyFile>,
    /// In place of the settings' own.
    pub baseline_unload_after: Option<Duration>,
    pub min_timeout: Option<Duration>,
}

pub fn recommend(
    reader: &mut Reader,
    options: &RecommendOptions,
) -> Result<Answer<Recommendation>> {
    let history = &reader.read(NEEDS)?.history;
    let is_chosen = reader.map_filter(history, NEEDS.view)?;
    let mut advice = recommend_for(history, reader.settings, options)?;
    // With one server chosen, the maps that it has not observed are another's.
    let is_any_server = reader.query.server.is_none();
    advice.maps.retain(|map| is_chosen(&map.map) && (is_any_server || map.cold_loads.is_some()));
    advice.weekly_bursts.retain(|burst| is_chosen(&burst.map));
    advice.changes.iter_mut().for_each(|changes| changes.retain(|change| is_chosen(&change.map)));
    Ok(Answer::of(history, advice))
}

impl RecommendOptions {
    /// The settings, with what these options change in them.
    pub fn applied_to(&self, settings: &Settings) -> Settings {
        let mut settings = settings.clone();
        let baseline = &mut settings.baseline;
        baseline.unload_after = self.baseline_unload_after.unwrap_or(baseline.unload_after);
        baseline.evict_mobs_after = baseline.evict_mobs_after.min(baseline.unload_after);
        settings.min_timeout = self.min_timeout.unwrap_or(settings.min_timeout);
        settings
    }
}

/// The advice for every map of a history.
pub fn recommend_for(
    history: &History,
    settings: &Settings,
    options: &RecommendOptions,
) -> Result<Recommendation> {
    let settings = &options.applied_to(settings);
    let world = &PolicyWorld::new(history, settings, options.previous.as_ref());
    if let (Some(MemoryBudget::Bytes(_)), WeightSource::Equal) =
        (options.goal.memory_budget, world.weight_source)
    {
        return Err(QuestionError::Missing(
            "no map's memory is measured, and no catalog gives sizes to estimate it from; give the \
             budget as a share (40%) or in maps (300maps)"
                .into(),
        ));
    }
    // The trial and the final fit share nothing, so each gets a core.
    let mut advice = thread::scope(|threads| {
        let trial = threads.spawn(|| Validation::of(world, options.goal));
        let advice = fit_window(world, options);
        let validation = trial.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Recommendation { validation, ..advice }
    });
    advice.warnings = warnings(world, &advice);
    Ok(advice)
}

/// All but the validation and the warnings.
fn fit_window(world: &PolicyWorld, options: &RecommendOptions) -> Recommendation {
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

    let weekly_bursts = bursts::weekly_bursts(world.history);
    let maps = world.with(&period).zip(&plan.timeouts).map(|((subject, curve), timeouts)| {
        let map = subject.map.name.to_string();
        let burst = weekly_bursts.iter().find(|burst| burst.map == map);
        let cold_loads = |timeouts: Timeouts| {
            (curve.observed_ms() > 0).then(|| curve.at(timeouts.unload_ms).cold_loads)
        };
        MapAdvice {
            map,
            policy: timeouts.policy(settings.baseline.timeouts()),
            evict_mobs_after_s: seconds(timeouts.evict_ms),
            unload_after_s: seconds(timeouts.unload_ms),
            confidence: Confidence::of(subject, curve),
            reason: Reason::of(world, (subject, curve), *timeouts, unloads, burst),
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
        warnings: Vec::new(),
        unloading,
        eviction,
        goal: goal.outcome(plan.keeps_limit, &predicted, all_maps / period.observed_ms),
        baseline: setting(world, settings.baseline.timeouts()),
        weights: world.weight_source,
        validation: None,
        global: GlobalSetting::of(world, &period, goal, unloads, evicts),
        weekly_bursts,
        changes: options.previous.as_ref().map(|file| changes(world, file, &plan.timeouts)),
        curve: WorldCurve::of(world, &period, &predicted),
        predicted,
        maps,
        basis: Basis {
            min_saving: settings.min_saving,
            min_evidence_ms: settings.min_evidence_ms(),
            untuned_eviction_s: seconds(eviction::untuned_ms(world)),
            knows_empty_cost: world
                .subjects
                .iter()
                .any(|it| it.costs.empty_ms_per_minute.is_some()),
        },
    }
}

fn setting(world: &PolicyWorld, timeouts: Timeouts) -> Setting {
    Setting {
        policy: timeouts.policy(world.settings.baseline.timeouts()),
        evict_mobs_after_s: seconds(timeouts.evict_ms),
        unload_after_s: seconds(timeouts.unload_ms),
    }
}

fn changes(world: &PolicyWorld, previous: &PolicyFile, timeouts: &[Timeouts]) -> Vec<PolicyChange> {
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
