//! Puts the advice together.

mod evidence;

use std::sync::Arc;
use std::time::Duration;

use evidence::Evidence;
use maplens_pipeline::pipeline;
use maplens_policy::{ByPattern, Policy, PolicyFile};
use maplens_summary::{Parts, Step};

use super::fitting::{EvaluatedPlan, Fit, Plan};
use super::forecast::{self, ForecastTrial, ForecastVerdict};
use super::hosts::check_presets;
use super::judging::warnings::warnings;
use super::judging::{choices, gain};
use super::world::{Constraint, Period, PolicyWorld};
use super::{
    Choice, Conclusion, GlobalSetting, Goal, IfNoBosses, MemoryBudget, NEEDS, Recommendation,
    Score, TunedStep, Validation, WeightSource, WorldCurve,
};
use crate::core::{
    Answer, Globs, History, HostAbilities, MapHistory, Needs, QuestionError, Reader, Result,
    Settings,
};

#[derive(Clone, Debug, Default)]
pub struct RecommendOptions {
    pub goal: Goal,
    /// The policy in force, which is kept unless the gain is real.
    pub previous: Option<PolicyFile>,
    /// In place of the settings' own.
    pub baseline_unload_after: Option<Duration>,
    pub min_timeout: Option<Duration>,
    /// Advises only the maps with this kind of policy.
    pub only: Option<Policy>,
    /// Advises only so many maps: those that save the most.
    pub top: Option<usize>,
    /// People are shown the maps without asking for an explanation.
    pub lists_maps: bool,
    /// The name by which a keeper knows the policy for its own.
    pub world: Option<String>,
    /// Adds a forecast, if it beats time-outs.
    pub forecast: bool,
}

impl RecommendOptions {
    pub(crate) fn needs(&self) -> Needs {
        Needs { parts: Parts { moves: self.forecast, ..NEEDS.parts }, ..NEEDS }
    }

    /// The settings, with what these options change in them.
    fn applied_to(&self, settings: &Settings, host: &HostAbilities) -> Settings {
        let mut settings = settings.clone();
        if let Some(unload_after) = self.baseline_unload_after.filter(|_| host.can(Step::Unload)) {
            let baseline = &mut settings.baseline;
            baseline.unload_after = unload_after;
            baseline.evict_mobs_after = baseline.evict_mobs_after.min(unload_after);
            settings.is_baseline_chosen = true;
        }
        settings.min_timeout = self.min_timeout.unwrap_or(settings.min_timeout);
        settings
    }

    fn check(&self, host: &HostAbilities, weights: WeightSource) -> Result<()> {
        let budgets = [self.goal.peak_memory, self.goal.mean_memory];
        let is_in_bytes = budgets.iter().any(|most| matches!(most, Some(MemoryBudget::Bytes(_))));
        let fault = if self.goal.max_loaded.is_some() && !host.can(Step::Unload) {
            "this host cannot unload maps, so their number cannot be capped; cap the memory that \
             its mobs take with --memory-budget"
        } else if is_in_bytes && weights == WeightSource::Equal {
            "the memory that can be freed is not measured, and neither a catalog nor [sizes] in \
             the settings gives it; give the budget as a share (40%) or in maps (300maps)"
        } else {
            return Ok(());
        };
        Err(QuestionError::Missing(fault.into()))
    }
}

/// The maps that an answer is about.
struct Listing<'a> {
    is_chosen: &'a dyn Fn(&MapHistory) -> bool,
    /// Leaner and gentler policies are for the whole world only.
    offers_choices: bool,
}

pub fn recommend(
    reader: &mut Reader,
    options: &RecommendOptions,
) -> Result<Answer<Recommendation>> {
    let history = &reader.read(options.needs())?.history;
    let is_named = reader.map_filter(history, NEEDS.view)?;
    // With one server chosen, the maps that it has not observed are another's.
    let is_any_server = reader.query.server.is_none();
    let is_chosen = |map: &MapHistory| {
        is_named(map.name.spelling()) && (is_any_server || !map.observed.is_empty())
    };
    let listing = Listing { is_chosen: &is_chosen, offers_choices: reader.query.maps.is_empty() };
    Ok(Answer::of(history, advise(history, reader.settings, options, &listing)?))
}

/// The advice for every map of a history.
pub fn recommend_for(
    history: &History,
    settings: &Settings,
    options: &RecommendOptions,
) -> Result<Recommendation> {
    advise(history, settings, options, &Listing { is_chosen: &|_| true, offers_choices: true })
}

fn advise(
    history: &History,
    settings: &Settings,
    options: &RecommendOptions,
    listing: &Listing,
) -> Result<Recommendation> {
    check_presets(history, settings)?;
    let settings = &options.applied_to(settings, &HostAbilities::of(history, settings));
    let world = &PolicyWorld::new(history, settings, options.previous.as_ref());
    options.check(&world.host, world.weight_source)?;
    let if_no_bosses = if_no_bosses(world, options, listing);
    let period = &world.measure(history.span());
    let ChosenAdvice { fitted, conclusion, validation, trial, is_cut } =
        decide(world, period, options, listing, if_no_bosses.as_ref());
    let Fitted { evidence, evaluated, best, choices, global, curve, .. } = fitted;
    let mut file = evidence.file();
    file.world.clone_from(&options.world);
    if !is_cut {
        cover_unseen_maps(&mut file, world);
    }
    let mut advice = evidence.into_advice(Arc::new(file), &evaluated, global, curve, options);
    advice.conclusion = conclusion;
    advice.basis.is_cut = is_cut;
    advice.best_found = (conclusion == Conclusion::KeepSetting).then_some(best);
    advice.choices = choices;
    advice.if_no_bosses = if_no_bosses;
    // The trial was of the whole policy.
    advice.validation = validation.filter(|_| !is_cut);
    advice.forecast_trial = trial;
    if conclusion != Conclusion::Follow && options.goal == Goal::default() {
        advice.goal.possible = true;
        advice.goal.nearest = None;
    }
    advice.warnings = warnings(world, &advice, options);
    Ok(advice)
}

/// What to advise, before it is written out for each map.
struct ChosenAdvice<'a> {
    fitted: Fitted<'a>,
    conclusion: Conclusion,
    validation: Option<Validation>,
    trial: Option<ForecastTrial>,
    /// An observed map is left out of the advice.
    is_cut: bool,
}

fn decide<'a>(
    world: &'a PolicyWorld<'a>,
    period: &'a Period,
    options: &RecommendOptions,
    listing: &Listing,
    if_no_bosses: Option<&IfNoBosses>,
) -> ChosenAdvice<'a> {
    let obstacle = options.forecast.then(|| ForecastVerdict::obstacle(world)).flatten();
    let tries_forecast = options.forecast && obstacle.is_none();
    let offers_choices = listing.offers_choices && options.only.is_none() && options.top.is_none();
    // The trial and the final fit share nothing, so each gets a core.
    let (mut fitted, tested) = pipeline::<(), _, _>(
        0,
        |_| Fitted::of(world, period, options.goal, tries_forecast, offers_choices),
        |_| Validation::of(world, options.goal, tries_forecast),
    );
    let (validation, trial) = tested.unzip();
    let untried = || ForecastTrial::untried(obstacle.unwrap_or(ForecastVerdict::TooFewDays));
    let mut trial = options.forecast.then(|| trial.flatten().unwrap_or_else(untried));
    if let Some(trial) = trial.as_mut().filter(|trial| trial.advised) {
        match fitted.with_forecast.take() {
            Some(plan) => fitted.adopt_forecast(plan),
            None => *trial = ForecastTrial::untried(ForecastVerdict::NothingToDecide),
        }
    }

    let conclusion = fitted.conclusion(options.goal, validation.as_ref(), if_no_bosses);
    if conclusion != Conclusion::Follow {
        let is_pinned =
            |at: usize| matches!(world.candidates[at].constraint, Constraint::Pinned(_));
        fitted.evidence.keep_only(is_pinned);
        let lost = ForecastTrial::untried(ForecastVerdict::NothingToDecide);
        trial.iter_mut().filter(|trial| trial.advised).for_each(|trial| *trial = lost.clone());
    }
    let is_cut = fitted.evidence.list_only(listing.is_chosen, options.only, options.top);
    ChosenAdvice { fitted, conclusion, validation, trial, is_cut }
}

/// A whole policy also carries the operator's word on the maps that the store has not seen.
fn cover_unseen_maps(file: &mut PolicyFile, world: &PolicyWorld) {
    let settings = world.settings;
    let pins = settings.pins.patterns();
    let patterns = pins.map(|(text, pin)| (text.to_owned(), world.keep_for_unseen(*pin).into()));
    file.patterns = ByPattern::new(patterns);
    file.aliases = settings.aliases.clone();
    file.boss_maps = settings.boss_maps.clone().unwrap_or_default();
}

/// What the advice would be if the maps whose bosses are not known had none.
fn if_no_bosses(
    world: &PolicyWorld,
    options: &RecommendOptions,
    listing: &Listing,
) -> Option<IfNoBosses> {
    let unknown = world.candidates.iter().filter(|map| map.constraint == Constraint::UnknownBosses);
    let maps = unknown.filter(|unknown| (listing.is_chosen)(unknown.map)).count() as u64;
    if maps == 0 {
        return None;
    }
    let settings = Settings { boss_maps: Some(Globs::default()), ..world.settings.clone() };
    let listing = Listing { offers_choices: false, ..*listing };
    let world = &PolicyWorld::new(world.history, &settings, options.previous.as_ref());
    let period = &world.measure(world.history.span());
    let ChosenAdvice { fitted, conclusion, .. } = decide(world, period, options, &listing, None);
    let evidence = fitted.evidence;
    Some(IfNoBosses {
        maps,
        conclusion,
        memory_saved_bytes: evidence.saved(|score| score.mean_memory_bytes),
        peak_memory_saved_bytes: evidence.saved(|score| score.peak_memory_bytes),
        predicted: evidence.score,
    })
}

/// What is kept of the fit to the whole window. Its offers are the bulk of it, and are dropped.
struct Fitted<'a> {
    world: &'a PolicyWorld<'a>,
    evaluated: EvaluatedPlan,
    evidence: Evidence<'a>,
    /// The score of the best time-outs, even where they save too little.
    best: Score,
    with_forecast: Option<Plan>,
    choices: Vec<Choice>,
    global: GlobalSetting,
    curve: WorldCurve,
}

impl<'a> Fitted<'a> {
    fn of(
        world: &'a PolicyWorld<'a>,
        period: &'a Period,
        goal: Goal,
        fits_forecast: bool,
        offers_choices: bool,
    ) -> Self {
        let mut fit = Fit::new(world, period, goal.max_loaded.is_some());
        let aim = fit.aim(goal, true);
        let evaluated = fit.evaluated(aim);
        let mut evidence = Evidence::of(world, period, evaluated.plan.clone());
        let given_up = evaluated.given_up.as_ref().filter(|_| !evaluated.eviction.pays());
        let best =
            given_up.map_or_else(|| evidence.score.clone(), |plan| plan.score(world, period));
        let choices = match offers_choices {
            true => choices::around(&fit, goal, &best, &evidence.today),
            false => Vec::new(),
        };
        let global = GlobalSetting::of(&fit, aim, &evaluated);
        let curve = WorldCurve::of(&fit);
        evidence.bursts = std::mem::take(&mut fit.bursts);
        let with_forecast =
            fits_forecast.then(|| forecast::fit(world, period, &evaluated.plan, goal)).flatten();
        Self { world, evaluated, evidence, best, with_forecast, choices, global, curve }
    }

    fn adopt_forecast(&mut self, plan: Plan) {
        self.evidence.replace_plan(plan);
        self.best = self.evidence.score.clone();
        // They were worked out without one.
        self.choices.clear();
    }

    fn conclusion(
        &self,
        goal: Goal,
        validation: Option<&Validation>,
        if_no_bosses: Option<&IfNoBosses>,
    ) -> Conclusion {
        let Self { world, evaluated, evidence, .. } = self;
        let EvaluatedPlan { unloading, eviction, given_up, .. } = evaluated;
        let tuned = if world.tuned == TunedStep::Unload { unloading } else { eviction };
        let is_tuned =
            world.candidates.iter().any(|map| map.settled_ms().is_none() || map.only_evicts);
        let is_real =
            || gain::is_real(world, evaluated, &evidence.score, &evidence.today, validation);
        let is_gain = is_tuned
            && (given_up.is_none() || eviction.pays())
            && (goal != Goal::default() || is_real());
        if !world.host.can(world.tuned.step()) {
            Conclusion::HostCannot
        } else if tuned.worthwhile.is_some() && is_gain {
            Conclusion::Follow
        } else {
            match if_no_bosses.map(|would_be| would_be.conclusion) {
                Some(Conclusion::Follow) => Conclusion::UnknownBosses,
                Some(would_be) if tuned.worthwhile.is_none() => would_be,
                _ if tuned.worthwhile.is_none() => Conclusion::TooEarly,
                _ => Conclusion::KeepSetting,
            }
        }
    }
}
