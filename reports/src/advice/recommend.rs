//! Puts the advice together.

use std::thread;
use std::time::Duration;

use maplens_policy::{NEVER, Policy, PolicyFile, Timeouts};
use maplens_summary::{Parts, Step};

use super::fitting::{Fit, Judged, Plan, eviction};
use super::forecast::{self, ForecastTrial, ForecastVerdict};
use super::judging::warnings::warnings;
use super::timeouts::seconds;
use super::world::score::memory_time;
use super::world::weights::was_evicted;
use super::world::{Period, PolicyWorld};
use super::{
    AgainstBaseline, Basis, Confidence, CurvePoint, GlobalSetting, Goal, MapAdvice, MemoryBudget,
    NEEDS, PolicyChange, Reason, Recommendation, Score, Setting, Terms, TunedStep, Validation,
    WeeklyBurst, WeightSource, WorldCurve,
};
use crate::core::{Answer, History, HostAbilities, Needs, QuestionError, Reader, Result, Settings};

const MOST_MAPS_IN_PARALLEL: usize = 50_000;
const MOST_STAYS_IN_PARALLEL: usize = 1_000_000;

#[derive(Clone, Debug, Default)]
pub struct RecommendOptions {
    pub goal: Goal,
    /// The policy in force, which is kept unless the gain is real.
    pub previous: Option<PolicyFile>,
    /// In place of the settings' own.
    pub baseline_unload_after: Option<Duration>,
    pub min_timeout: Option<Duration>,
    /// Lists only the maps with this kind of policy.
    pub only: Option<Policy>,
    /// The name by which a keeper knows the policy for its own.
    pub world: Option<String>,
    /// Adds a forecast, if it beats time-outs.
    pub forecast: bool,
}

impl RecommendOptions {
    pub(crate) fn needs(&self) -> Needs {
        Needs { parts: Parts { moves: self.forecast, ..NEEDS.parts }, ..NEEDS }
    }
}

pub fn recommend(
    reader: &mut Reader,
    options: &RecommendOptions,
) -> Result<Answer<Recommendation>> {
    let history = &reader.read(options.needs())?.history;
    let is_chosen = reader.map_filter(history, NEEDS.view)?;
    let mut advice = recommend_for(history, reader.settings, options)?;
    // With one server chosen, the maps that it has not observed are another's.
    let is_any_server = reader.query.server.is_none();
    advice.maps.retain(|map| {
        (is_chosen(&map.map) && (is_any_server || map.cold_loads.is_some()))
            && options.only.is_none_or(|kind| map.policy == kind)
    });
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

    fn check(&self, host: &HostAbilities, weights: WeightSource) -> Result<()> {
        let fault = if self.goal.max_loaded.is_some() && !host.can(Step::Unload) {
            "this host cannot unload maps, so their number cannot be capped; cap the memory that \
             its mobs take with --memory-budget"
        } else if let (Some(MemoryBudget::Bytes(_)), WeightSource::Equal) =
            (self.goal.memory_budget, weights)
        {
            "the memory that can be freed is not measured, and no catalog gives sizes to estimate \
             it from; give the budget as a share (40%) or in maps (300maps)"
        } else {
            return Ok(());
        };
        Err(QuestionError::Missing(fault.into()))
    }
}

/// The advice for every map of a history.
pub fn recommend_for(
    history: &History,
    settings: &Settings,
    options: &RecommendOptions,
) -> Result<Recommendation> {
    let mut applied = options.applied_to(settings);
    if !HostAbilities::of(history, settings).can(Step::Unload) {
        applied.baseline = settings.baseline;
    }
    let settings = &applied;
    let world = &PolicyWorld::new(history, settings, options.previous.as_ref());
    options.check(&world.host, world.weight_source)?;
    let obstacle = options.forecast.then(|| ForecastVerdict::obstacle(world)).flatten();
    let tries_forecast = options.forecast && obstacle.is_none();
    let test = || Validation::of(world, options.goal, tries_forecast);
    let fit = || Fitted::of(world, options.goal, tries_forecast);
    // The trial and the final fit share nothing, so each gets a core where memory allows.
    let stays: usize = world.subjects.iter().map(|it| it.map.occupied.spans().len()).sum();
    let is_large = world.subjects.len() > MOST_MAPS_IN_PARALLEL || stays > MOST_STAYS_IN_PARALLEL;
    let (tested, mut fitted) = if is_large {
        (test(), fit())
    } else {
        thread::scope(|threads| {
            let (trial, fitted) = (threads.spawn(test), fit());
            (trial.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), fitted)
        })
    };
    let (validation, trial) = tested.unzip();
    let untried = || ForecastTrial::untried(obstacle.unwrap_or(ForecastVerdict::TooFewDays));
    let mut trial = options.forecast.then(|| trial.flatten().unwrap_or_else(untried));
    if let Some(trial) = trial.as_mut().filter(|trial| trial.advised) {
        match fitted.with_forecast.take() {
            Some(plan) => fitted.judged.plan = plan,
            None => *trial = ForecastTrial::untried(ForecastVerdict::NothingToDecide),
        }
    }
    let mut advice = fitted.into_advice(world, validation, options);
    advice.forecast_trial = trial;
    advice.warnings = warnings(world, &advice, options);
    Ok(advice)
}

/// What is kept of the fit to the whole window. Its choices are the bulk of it, and are dropped.
struct Fitted {
    period: Period,
    judged: Judged,
    with_forecast: Option<Plan>,
    global: GlobalSetting,
    curve: WorldCurve,
    bursts: Vec<WeeklyBurst>,
}

impl Fitted {
    fn of(world: &PolicyWorld, goal: Goal, fits_forecast: bool) -> Self {
        let period = world.measure(world.history.span());
        let fit = Fit::new(world, &period, goal);
        let judged = fit.judged();
        let (global, curve) = (GlobalSetting::of(&fit, &judged), WorldCurve::of(&fit));
        let bursts = fit.bursts.into_values().flatten().collect();
        let with_forecast =
            fits_forecast.then(|| forecast::fit(world, &period, &judged.plan, goal)).flatten();
        Self { period, judged, with_forecast, global, curve, bursts }
    }

    /// All but the warnings.
    fn into_advice(
        self,
        world: &PolicyWorld,
        validation: Option<Validation>,
        options: &RecommendOptions,
    ) -> Recommendation {
        let (period, settings, terms) = (&self.period, world.settings, Terms::of(world));
        let Judged { ref plan, keeps_limit, unloading, eviction, is_forced } = self.judged;
        let (version, always_loaded) =
            (plan.file(world).version().to_string(), Score::always_loaded(world, period));
        let (predicted, maps) = self.each_map(world);
        let is_timed = |timeouts: &&Timeouts| world.tuned.timeout_ms(**timeouts) != NEVER;
        let advice = CurvePoint::of(&predicted, world, period);
        let saved = |always: Option<f64>, advised: Option<f64>| Some((always? - advised?).max(0.0));
        Recommendation {
            world: options.world.clone(),
            version,
            timezone: world.history.calendar.0.name(),
            default: Policy::AlwaysLoaded,
            max_loaded: plan.max_loaded,
            warnings: Vec::new(),
            host: world.host,
            unloading,
            eviction,
            goal: options.goal.outcome(keeps_limit, &predicted, period, terms),
            baseline: setting(world, world.baseline),
            weights: world.weight_source,
            memory_saved_bytes: saved(always_loaded.mean_memory_bytes, predicted.mean_memory_bytes),
            peak_memory_saved_bytes: saved(
                always_loaded.peak_memory_bytes,
                predicted.peak_memory_bytes,
            ),
            against_baseline: AgainstBaseline::of(&maps, terms.tuned),
            validation,
            global: self.global,
            weekly_bursts: self.bursts,
            changes: options.previous.as_ref().map(|file| changes(world, file, &plan.timeouts)),
            curve: WorldCurve { advice, ..self.curve },
            predicted,
            always_loaded,
            maps,
            forecast_trial: None,
            forecast: plan.forecast.clone(),
            basis: Basis {
                terms,
                is_forced,
                min_saving: settings.min_saving,
                min_saving_bytes: settings.min_saving_bytes,
                min_evidence_ms: settings.min_evidence_ms(),
                untuned_eviction_s: seconds(eviction::untuned_ms(world)),
                knows_empty_cost: (world.subjects.iter())
                    .any(|it| it.costs.empty_ms_per_minute.is_some()),
                already_evicts: world.subjects.iter().any(|it| was_evicted(it.map)),
                maps_with_timeouts: plan.timeouts.iter().filter(is_timed).count(),
            },
        }
    }

    /// The plan's score, and each map's part in it: the most memory saved first.
    fn each_map(&self, world: &PolicyWorld) -> (Score, Vec<MapAdvice>) {
        let Self { period, judged: Judged { plan, unloading, eviction, .. }, .. } = self;
        let step_pays = if world.tuned == TunedStep::Unload { unloading } else { eviction }.pays();
        let (score, replays) = Score::of(world, period, &plan.file(world));
        let mut maps = Vec::with_capacity(replays.len());
        // In the order of the world's maps.
        let mut forecasts = plan.forecast.iter().flat_map(|forecast| &forecast.maps).peekable();
        for (at, replay) in replays.iter().enumerate() {
            let (subject, curve, timeouts) =
                (&world.subjects[at], &period.curves[at], plan.timeouts[at]);
            let map = subject.map.name.to_string();
            let burst = self.bursts.iter().find(|burst| burst.map == map);
            let if_observed = |count| (curve.observed_ms() > 0).then_some(count);
            let [baseline_respawns, baseline_loads] =
                [subject.baseline.evict_ms, subject.baseline.unload_ms]
                    .map(|timeout_ms| curve.at(timeout_ms).cold_loads);
            let bytes = |weight: f64| world.bytes(weight).map(|bytes| bytes.round() as u64);
            let full = subject.weight.whole * curve.observed_ms() as f64;
            let weight_saved = (full - memory_time(subject, replay)).max(0.0) / period.observed_ms;
            let mut reason = Reason::of(world, (subject, curve), timeouts, step_pays, burst);
            if let Some(forecast) = forecasts.next_if(|forecast| forecast.map == map) {
                reason.by_forecast(forecast, replay);
            }
            maps.push(MapAdvice {
                map,
                policy: world.kind_of(timeouts),
                evict_mobs_after_s: seconds(timeouts.evict_ms),
                unload_after_s: seconds(timeouts.unload_ms),
                has_boss: subject.map.has_boss,
                preload: plan.preloads.get(&at).cloned().unwrap_or_default(),
                confidence: Confidence::of(subject, curve),
                reason,
                cold_loads: if_observed(replay.cold_loads),
                baseline_cold_loads: if_observed(baseline_loads),
                mob_respawns: if_observed(replay.respawns),
                baseline_mob_respawns: if_observed(baseline_respawns - baseline_loads),
                memory_bytes: bytes(subject.weight.whole),
                memory_saved_bytes: bytes(weight_saved),
                saved_share: weight_saved / subject.weight.whole,
                weight_source: subject.weight.source,
                weekly_burst: burst.is_some(),
            });
        }
        // In place, since a large world's list is the largest thing here.
        maps.sort_unstable_by(|a, b| {
            (b.memory_saved_bytes.cmp(&a.memory_saved_bytes))
                .then(b.saved_share.total_cmp(&a.saved_share))
                .then_with(|| a.map.cmp(&b.map))
        });
        (score, maps)
    }
}

fn setting(world: &PolicyWorld, timeouts: Timeouts) -> Setting {
    Setting {
        policy: world.kind_of(timeouts),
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
