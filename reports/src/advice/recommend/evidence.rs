//! A plan with what it would have done, beside today: for the world, and for each map.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_policy::{NEVER, Policy, PolicyFile, Timeouts};
use maplens_summary::{MapName, Promise};

use super::RecommendOptions;
use crate::advice::fitting::{EvaluatedPlan, Plan, eviction};
use crate::advice::hosts::keeper_periods;
use crate::advice::judging::gain::saves_memory;
use crate::advice::replaying::Replay;
use crate::advice::timeouts::seconds;
use crate::advice::world::score::{memory_time, sum};
use crate::advice::world::{Constraint, Period, PolicyWorld};
use crate::advice::{
    AgainstBaseline, Basis, Conclusion, Confidence, CurvePoint, GlobalSetting, MapAdvice,
    PatternRule, PolicyDiff, Reason, Recommendation, Score, Setting, Terms, Today, TunedStep,
    WeeklyBurst, WeightSource, WorldCurve, mean_load_ms,
};
use crate::core::MapHistory;

pub(super) struct Evidence<'a> {
    world: &'a PolicyWorld<'a>,
    period: &'a Period,
    plan: Plan,
    pub score: Score,
    pub today: Score,
    /// These two are in the order of the world's maps.
    replays: Vec<Replay>,
    replays_today: Vec<Replay>,
    /// By the map's place in the world.
    pub bursts: BTreeMap<usize, Vec<WeeklyBurst>>,
    /// The places of the maps that the answer lists, in its order.
    listed: Vec<usize>,
}

impl<'a> Evidence<'a> {
    pub fn of(world: &'a PolicyWorld<'a>, period: &'a Period, plan: Plan) -> Self {
        let (score, replays) = Score::of(world, period, &Arc::new(plan.file(world)));
        let (today, replays_today) = Score::today(world, period);
        let bursts = BTreeMap::new();
        Self { world, period, plan, score, today, replays, replays_today, bursts, listed: vec![] }
    }

    pub fn replace_plan(&mut self, plan: Plan) {
        let file = Arc::new(plan.file(self.world));
        (self.score, self.replays) = Score::of(self.world, self.period, &file);
        self.plan = plan;
    }

    /// Withdraws the advice for all other maps.
    pub fn keep_only(&mut self, is_kept: impl Fn(usize) -> bool) {
        let mut plan = self.plan.clone();
        plan.keep_only(self.world, is_kept);
        if plan.timeouts != self.plan.timeouts {
            self.replace_plan(plan);
        }
    }

    /// Chooses the maps to list, the most memory saved first, and withdraws the advice for the
    /// others. True if an observed map is left out.
    pub fn list_only(
        &mut self,
        is_chosen: &dyn Fn(&MapHistory) -> bool,
        only: Option<Policy>,
        top: Option<usize>,
    ) -> bool {
        let candidates = &self.world.candidates;
        let mut listed = Vec::from_iter((0..candidates.len()).filter(|place| {
            is_chosen(candidates[*place].map) && (only.is_none() || self.kind_of(*place) == only)
        }));
        let has_advice = |place: usize| self.plan.timeouts[place].is_some();
        listed.sort_by(|&a, &b| {
            let by_saving = || self.weight_saved(b).total_cmp(&self.weight_saved(a));
            has_advice(b).cmp(&has_advice(a)).then_with(by_saving)
        });
        listed.truncate(top.unwrap_or(usize::MAX));
        let mut is_listed = vec![false; candidates.len()];
        listed.iter().for_each(|place| is_listed[*place] = true);
        self.listed = listed;
        self.keep_only(|place| is_listed[place]);
        let mut maps = self.period.curves.iter().zip(is_listed);
        maps.any(|(curve, is_listed)| !is_listed && curve.observed_ms() > 0)
    }

    /// The rules of the listed maps.
    pub fn file(&self) -> PolicyFile {
        let mut file = self.plan.file(self.world);
        let names = self.listed.iter().map(|place| &self.world.candidates[*place].map.name);
        let rules = names.filter_map(|name| file.maps.remove_entry(name)).collect();
        PolicyFile { maps: rules, ..file }
    }

    /// By how much the plan lowers a figure, against today.
    pub fn saved(&self, figure: fn(&Score) -> Option<f64>) -> Option<f64> {
        Some(figure(&self.today)? - figure(&self.score)?)
    }

    fn kind_of(&self, place: usize) -> Option<Policy> {
        self.plan.timeouts[place].map(|timeouts| self.world.kind_of(timeouts))
    }

    /// On average, against today.
    fn weight_saved(&self, place: usize) -> f64 {
        let held = |replays: &[Replay]| memory_time(&self.world.candidates[place], &replays[place]);
        (held(&self.replays_today) - held(&self.replays)) / self.period.observed_ms
    }

    /// All but the conclusion, the trials, the choices and the warnings.
    pub fn into_advice(
        self,
        file: Arc<PolicyFile>,
        evaluated: &EvaluatedPlan,
        global: GlobalSetting,
        curve: WorldCurve,
        options: &RecommendOptions,
    ) -> Recommendation {
        let Self { world, period, .. } = self;
        let peak_memory_saved_bytes = self.saved(|score| score.peak_memory_bytes);
        // These two need much memory for a moment, so they come before the maps' rows.
        let version = file.version().to_string();
        let always_loaded = Score::always_loaded(world, period);
        let maps = self.each_map();
        let bursts = self.listed.iter().filter_map(|place| self.bursts.get(place));
        let mut weekly_bursts = Vec::from_iter(bursts.flatten().cloned());
        weekly_bursts.sort_by_key(|burst| MapName::key_of(&burst.map));
        let patterns = file.patterns.iter().map(|(pattern, rule)| PatternRule {
            map: pattern.to_owned(),
            setting: Setting::of(rule.keep.timeouts(), world.baseline),
        });
        let aliases = file.aliases.pairs().map(|(alias, map)| (alias.into(), map.to_string()));
        let diff = options.previous.as_ref().map(|previous| PolicyDiff::of(previous, &file));
        let (changes, other_changes) = diff.map(|diff| (diff.changes, diff.other_changes)).unzip();
        Recommendation {
            conclusion: Conclusion::Follow,
            world: file.world.clone(),
            version,
            timezone: world.history.calendar.0.name(),
            default: None,
            max_loaded: self.plan.max_loaded,
            warnings: Vec::new(),
            host: world.host,
            unloading: evaluated.unloading,
            eviction: evaluated.eviction,
            goal: options.goal.outcome(evaluated.keeps_limit, &self.score, world, period),
            baseline: Setting::of(Some(world.baseline), world.baseline),
            weights: world.weight_source,
            always_loaded,
            memory_saved_bytes: self.saved(|score| score.mean_memory_bytes),
            peak_memory_saved_bytes,
            money_saved_per_month: peak_memory_saved_bytes
                .and_then(|bytes| world.settings.prices.of_memory(bytes)),
            best_found: None,
            choices: Vec::new(),
            if_no_bosses: None,
            promise: self.promise(peak_memory_saved_bytes),
            against_baseline: AgainstBaseline::of(&maps, world.tuned),
            validation: None,
            forecast_trial: None,
            global,
            weekly_bursts,
            changes,
            other_changes,
            curve: WorldCurve { advice: CurvePoint::of(&self.score, world, period), ..curve },
            aliases: aliases.collect(),
            patterns: patterns.collect(),
            boss_maps: file.boss_maps.texts().map(str::to_owned).collect(),
            maps,
            forecast: self.plan.forecast.clone(),
            basis: self.basis(evaluated, options),
            today: self.today(),
            predicted: self.score,
            file,
        }
    }

    fn today(&self) -> Today {
        let PolicyWorld { history, hosts, .. } = self.world;
        let own = hosts.usual.abilities.own_timeouts;
        let mut periods = history.servers.iter().filter_map(|server| keeper_periods(server).pop());
        let mut servers = hosts.iter().zip(&history.servers).filter(|(_, each)| !each.is_gateway);
        Today {
            source: hosts.usual.source,
            evict_mobs_after_s: seconds(own.evict_ms),
            unload_after_s: seconds(own.unload_ms),
            loads_on_demand: hosts.usual.loads_on_demand,
            differs_by_server: servers.any(|(host, _)| host.abilities.own_timeouts != own),
            has_policy: periods.any(|period| !period.is_shadow),
            score: self.today.clone(),
        }
    }

    fn promise(&self, peak_memory_saved_bytes: Option<f64>) -> Promise {
        let Self { world, period, score, .. } = self;
        let all_maps = world.history.maps.iter();
        let player_ms: i64 = all_maps.map(|map| map.totals.player_ms).sum();
        let occupied = world.candidates.iter().map(|each| each.costs.occupied_tick_ms(each.map));
        let occupied_tick_ms = occupied.fold(None, sum);
        let per_day = |count: u64| period.per_day(count as f64).into();
        Promise {
            waits_per_day: per_day(score.cold_loads + score.first_loads + score.mob_respawns),
            respawns_per_day: per_day(match world.tuned {
                TunedStep::Unload => score.mob_respawns,
                TunedStep::Evict => score.mob_respawns + score.first_loads + score.preloads,
            }),
            mean_loaded_maps: score.mean_held_maps(world.tuned).into(),
            mean_players: (player_ms > 0).then(|| (player_ms as f64 / period.observed_ms).into()),
            peak_memory_saved_bytes: peak_memory_saved_bytes.map(Into::into),
            idle_tick_ms_per_day: score.idle_tick_ms_per_day.map(Into::into),
            occupied_tick_ms_per_day: occupied_tick_ms.map(|ms| period.per_day(ms).into()),
        }
    }

    fn basis(&self, evaluated: &EvaluatedPlan, options: &RecommendOptions) -> Basis {
        let Self { world, period, .. } = *self;
        let settings = world.settings;
        let advised = || self.plan.timeouts.iter().flatten();
        let taking = |step: TunedStep| {
            advised().filter(|timeouts| step.timeout_ms(**timeouts) != NEVER).count()
        };
        let listed = self.listed.iter().map(|place| &world.candidates[*place]);
        let visits: u64 = world.candidates.iter().map(|each| each.map.totals.visits).sum();
        let is_load_stated =
            |map| mean_load_ms(map).is_none() && settings.stated_size(map).load_ms.is_some();
        let all = || world.candidates.iter();
        Basis {
            prices: settings.prices.clone(),
            has_stated_sizes: all().any(|each| each.weight.source == WeightSource::Stated),
            has_stated_load_times: all().any(|each| is_load_stated(each.map)),
            terms: Terms::of(world),
            is_forced: evaluated.is_forced,
            is_cut: false,
            lists_maps: options.lists_maps,
            saves_memory: saves_memory(world, &self.score, &self.today),
            min_saving: settings.min_saving,
            min_saving_bytes: settings.min_saving_bytes,
            min_evidence_ms: settings.min_evidence_ms(),
            untuned_eviction_s: seconds(eviction::untuned_ms(world)),
            knows_empty_cost: (world.candidates.iter())
                .any(|each| each.costs.empty_ms_per_minute.is_some()),
            entries_per_day: (visits > 0).then(|| period.per_day(visits as f64)),
            advised_maps: advised().count(),
            unloaded_maps: taking(TunedStep::Unload),
            evicted_maps: taking(TunedStep::Evict),
            thin_maps: listed.filter(|each| each.constraint == Constraint::ThinEvidence).count(),
        }
    }

    fn each_map(&self) -> Vec<MapAdvice> {
        let Self { world, period, plan, .. } = self;
        let forecasts = plan.forecast.iter().flat_map(|forecast| &forecast.maps);
        let forecasts: BTreeMap<_, _> = forecasts.map(|own| (own.map.as_str(), own)).collect();
        let row = |&place: &usize| {
            let candidate = &world.candidates[place];
            let curve = &period.curves[place];
            let timeouts = plan.timeouts[place];
            let name = candidate.map.name.spelling();
            let burst = self.bursts.get(&place).and_then(|bursts| bursts.first());
            let forecast = forecasts.get(name).copied();
            let if_observed = |count| (curve.observed_ms() > 0).then_some(count);
            let Timeouts { evict_ms, unload_ms } = candidate.baseline;
            let baseline_loads = curve.at(unload_ms).cold_loads;
            let weight_saved = self.weight_saved(place);
            let setting = Setting::of(timeouts, world.baseline);
            MapAdvice {
                map: name.to_owned(),
                policy: setting.policy,
                evict_mobs_after_s: setting.evict_mobs_after_s,
                unload_after_s: setting.unload_after_s,
                has_boss: candidate.has_boss,
                preload: plan.preloads.get(&place).cloned().unwrap_or_default(),
                confidence: Confidence::of(candidate, curve),
                reason: Reason::of(world, (candidate, curve), timeouts, burst, forecast),
                cold_loads: if_observed(self.replays[place].cold_loads),
                baseline_cold_loads: if_observed(baseline_loads),
                today_cold_loads: if_observed(self.replays_today[place].cold_loads),
                mob_respawns: if_observed(self.replays[place].respawns),
                baseline_mob_respawns: if_observed(curve.at(evict_ms).cold_loads - baseline_loads),
                today_mob_respawns: if_observed(self.replays_today[place].respawns),
                memory_bytes: world.bytes(candidate.weight.whole).map(|size| size.round() as u64),
                memory_saved_bytes: world.bytes(weight_saved).map(|size| size.round() as i64),
                saved_share: weight_saved / candidate.weight.whole,
                weight_source: candidate.weight.source,
                weekly_burst: burst.is_some(),
            }
        };
        self.listed.iter().map(row).collect()
    }
}
