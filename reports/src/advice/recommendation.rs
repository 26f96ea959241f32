//! The answer to `recommend`. As JSON it is the policy file.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use maplens_policy::{Forecast, PolicyFile, PreloadWindow};
use maplens_summary::Promise;
use serde::Serialize;

use super::world::PolicyWorld;
use super::{
    AdviceWarning, Choice, Confidence, ForecastTrial, GlobalSetting, GoalOutcome, PolicyChange,
    Reason, RuleSource, SavingVerdict, Score, Setting, TunedStep, Validation, WeeklyBurst,
    WeightSource, WorldCurve,
};
use crate::core::{HostAbilities, Policy, Prices};

/// What the operator should do. Under all but the first, only pinned maps get a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Follow,
    /// No policy gains enough over what the host does today.
    KeepSetting,
    TooEarly,
    /// A policy would gain, if it were known which maps have a boss.
    UnknownBosses,
    HostCannot,
}

/// One map's policy, and what it would have done in the window.
#[derive(Clone, Debug, Serialize)]
pub struct MapAdvice {
    pub map: String,
    /// `None` is no advice: the host's own rule holds, and both time-outs are `None`.
    pub policy: Option<Policy>,
    /// `None` is never.
    pub evict_mobs_after_s: Option<u64>,
    /// `None` is never.
    pub unload_after_s: Option<u64>,
    /// `None` where that is not known.
    pub has_boss: Option<bool>,
    /// When it is loaded ahead of a weekly crowd.
    pub preload: Vec<PreloadWindow>,
    pub confidence: Confidence,
    pub reason: Reason,
    /// Its cold loads; `None` if it was not observed.
    pub cold_loads: Option<u64>,
    pub baseline_cold_loads: Option<u64>,
    pub today_cold_loads: Option<u64>,
    pub mob_respawns: Option<u64>,
    pub baseline_mob_respawns: Option<u64>,
    pub today_mob_respawns: Option<u64>,
    /// Its weight, unless all weights are equal.
    pub memory_bytes: Option<u64>,
    /// The mean, against today. It is negative for a map that is kept longer.
    pub memory_saved_bytes: Option<i64>,
    /// The same as a share of its weight.
    pub saved_share: f64,
    pub weight_source: WeightSource,
    pub weekly_burst: bool,
}

/// How the advice shifts waiting between maps. Waits are cold loads, or respawns on a host that
/// only evicts.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct AgainstBaseline {
    pub maps_better_off: u64,
    pub waits_saved: u64,
    pub maps_worse_off: u64,
    pub waits_added: u64,
}

impl AgainstBaseline {
    pub(super) fn of(maps: &[MapAdvice], tuned: TunedStep) -> Self {
        let waits = maps.iter().filter_map(|map| match tuned {
            TunedStep::Unload => map.cold_loads.zip(map.baseline_cold_loads),
            TunedStep::Evict => map.mob_respawns.zip(map.baseline_mob_respawns),
        });
        let mut all = Self::default();
        for (advised, baseline) in waits {
            let (maps, waits) = match advised.cmp(&baseline) {
                Ordering::Less => (&mut all.maps_better_off, &mut all.waits_saved),
                Ordering::Greater => (&mut all.maps_worse_off, &mut all.waits_added),
                Ordering::Equal => continue,
            };
            *maps += 1;
            *waits += advised.abs_diff(baseline);
        }
        all
    }
}

/// The policy of the maps that are not listed and match a pin's pattern.
#[derive(Clone, Debug, Serialize)]
pub struct PatternRule {
    pub map: String,
    #[serde(flatten)]
    pub setting: Setting,
}

/// What the host does with an empty map when it has no policy, and what that does.
#[derive(Clone, Debug, Serialize)]
pub struct Today {
    pub source: RuleSource,
    /// `None` is never.
    pub evict_mobs_after_s: Option<u64>,
    /// `None` is never.
    pub unload_after_s: Option<u64>,
    /// It loads a map only when somebody comes.
    pub loads_on_demand: bool,
    /// The rule given here is that of the server with the most maps. The score is of each one's own.
    pub differs_by_server: bool,
    /// A keeper already follows a policy.
    pub has_policy: bool,
    #[serde(flatten)]
    pub score: Score,
}

/// The advice that there would be if the maps whose bosses are not known had none.
#[derive(Clone, Debug, Serialize)]
pub struct IfNoBosses {
    /// How many such maps there are.
    pub maps: u64,
    pub conclusion: Conclusion,
    pub memory_saved_bytes: Option<f64>,
    pub peak_memory_saved_bytes: Option<f64>,
    pub predicted: Score,
}

/// A policy for each map, with the evidence for it.
#[derive(Clone, Debug, Serialize)]
pub struct Recommendation {
    pub conclusion: Conclusion,
    pub world: Option<String>,
    /// A hash of its rules.
    pub version: String,
    /// Of the preload windows.
    pub timezone: &'static str,
    /// Always `None`: a map that is not listed follows the host's own rule.
    pub default: Option<Policy>,
    pub max_loaded: Option<NonZeroU32>,
    pub warnings: Vec<AdviceWarning>,
    pub host: HostAbilities,
    pub unloading: SavingVerdict,
    pub eviction: SavingVerdict,
    pub goal: GoalOutcome,
    pub baseline: Setting,
    /// The best source of any map's weight.
    pub weights: WeightSource,
    /// What this very policy would have done over the whole window.
    pub predicted: Score,
    pub today: Today,
    pub always_loaded: Score,
    /// How much less memory it takes than today, where memory is known: in the mean, and at the peak.
    pub memory_saved_bytes: Option<f64>,
    pub peak_memory_saved_bytes: Option<f64>,
    /// What that saving at the peak is worth a month, at the stated price.
    pub money_saved_per_month: Option<f64>,
    /// Where the host should keep its setting, the policy that was not enough of a gain.
    pub best_found: Option<Score>,
    pub choices: Vec<Choice>,
    pub if_no_bosses: Option<IfNoBosses>,
    /// What `outcome` holds the policy to.
    pub promise: Promise,
    pub against_baseline: AgainstBaseline,
    /// `None` with under two observed days, with no map to tune, or for only some of the maps.
    pub validation: Option<Validation>,
    /// `None` unless a forecast was asked for.
    pub forecast_trial: Option<ForecastTrial>,
    /// For hosts that have one setting for all maps.
    pub global: GlobalSetting,
    pub weekly_bursts: Vec<WeeklyBurst>,
    /// `None` unless the options held an earlier policy.
    pub changes: Option<Vec<PolicyChange>>,
    pub other_changes: Option<Vec<String>>,
    pub curve: WorldCurve,
    /// These three are from the settings, for the maps that are not listed.
    pub aliases: BTreeMap<String, String>,
    pub patterns: Vec<PatternRule>,
    pub boss_maps: Vec<String>,
    /// Every map but templates and retired ones: the most memory saved first.
    pub maps: Vec<MapAdvice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forecast: Option<Forecast>,
    #[serde(skip)]
    pub basis: Basis,
    /// Its rules, as a keeper reads them.
    #[serde(skip)]
    pub file: Arc<PolicyFile>,
}

impl Recommendation {
    /// Whether the host cannot unload, so that respawns stand for cold loads.
    pub fn only_evicts(&self) -> bool {
        self.basis.terms.tuned == TunedStep::Evict
    }

    /// The verdict on unloading, or on eviction where the host can do no more.
    pub fn tuned_saving(&self) -> SavingVerdict {
        if self.only_evicts() { self.eviction } else { self.unloading }
    }
}

/// What decides the words in which advice is told.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    pub tuned: TunedStep,
    pub knows_memory: bool,
}

impl Terms {
    pub(super) fn of(world: &PolicyWorld) -> Self {
        Self { tuned: world.tuned, knows_memory: world.weight_source != WeightSource::Equal }
    }
}

/// What the verdicts were held against.
#[derive(Clone, Debug)]
pub struct Basis {
    pub prices: Prices,
    /// Some maps' memory is only stated, and some maps' load time.
    pub has_stated_sizes: bool,
    pub has_stated_load_times: bool,
    pub terms: Terms,
    /// The tuned step is advised only because the goal demands it.
    pub is_forced: bool,
    /// Some of the world's maps are left out.
    pub is_cut: bool,
    /// People are shown the maps without asking for an explanation.
    pub lists_maps: bool,
    /// The policy saves enough memory over today.
    pub saves_memory: bool,
    pub min_saving: f64,
    pub min_saving_bytes: f64,
    pub min_evidence_ms: i64,
    /// The eviction time-out that maps get where it cannot be tuned.
    pub untuned_eviction_s: Option<u64>,
    pub knows_empty_cost: bool,
    /// `None` where visits are not known.
    pub entries_per_day: Option<f64>,
    pub advised_maps: usize,
    /// Those of them that get each step.
    pub unloaded_maps: usize,
    pub evicted_maps: usize,
    /// The maps that get no advice for lack of evidence.
    pub thin_maps: usize,
}
