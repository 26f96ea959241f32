//! The answer to `recommend`. As JSON it is the policy file.

use serde::Serialize;

use super::{
    AdviceWarning, Confidence, GlobalSetting, GoalOutcome, Reason, Score, Validation, WeeklyBurst,
    WeightSource, WorldCurve,
};
use crate::model::Policy;

/// One map's policy, and what it would have done in the window.
#[derive(Clone, Debug, Serialize)]
pub struct MapAdvice {
    pub map: String,
    pub policy: Policy,
    /// `None` is never.
    pub evict_mobs_after_s: Option<u64>,
    /// `None` is never.
    pub unload_after_s: Option<u64>,
    pub confidence: Confidence,
    pub reason: Reason,
    /// Its cold loads; `None` if it was not observed.
    pub cold_loads: Option<u64>,
    pub baseline_cold_loads: Option<u64>,
    /// Its weight, unless all weights are equal.
    pub memory_bytes: Option<u64>,
    pub weight_source: WeightSource,
    pub weekly_burst: bool,
}

/// Whether a measure saves enough to be advised.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Worth {
    /// `None` where the data cannot say.
    pub worthwhile: Option<bool>,
    /// The share saved against always loaded: of memory by unloading, of tick time by eviction.
    pub saving: Option<f64>,
}

/// A map whose policy is not what an earlier file says.
#[derive(Clone, Debug, Serialize)]
pub struct PolicyChange {
    pub map: String,
    /// `None` for a map that the earlier file does not list.
    pub from: Option<Setting>,
    /// `None` for a map that no longer gets a policy.
    pub to: Option<Setting>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Setting {
    pub policy: Policy,
    /// `None` is never.
    pub evict_mobs_after_s: Option<u64>,
    /// `None` is never.
    pub unload_after_s: Option<u64>,
}

/// A policy for each map, with the evidence for it.
#[derive(Clone, Debug, Serialize)]
pub struct Recommendation {
    pub warnings: Vec<AdviceWarning>,
    pub unloading: Worth,
    pub eviction: Worth,
    pub goal: GoalOutcome,
    pub baseline: Setting,
    /// The best source of any map's weight.
    pub weights: WeightSource,
    /// What this very policy would have done over the whole window.
    pub predicted: Score,
    /// `None` with under two observed days, or no map to tune.
    pub validation: Option<Validation>,
    /// For hosts that have one setting for all maps.
    pub global: GlobalSetting,
    pub weekly_bursts: Vec<WeeklyBurst>,
    /// `None` unless the options held an earlier policy.
    pub changes: Option<Vec<PolicyChange>>,
    pub curve: WorldCurve,
    /// Every map but templates and retired ones: the most cold loads saved first.
    pub maps: Vec<MapAdvice>,
    #[serde(skip)]
    pub basis: Basis,
}

/// What the verdicts were held against.
#[derive(Clone, Copy, Debug)]
pub struct Basis {
    pub min_saving: f64,
    pub min_evidence_ms: i64,
    /// The eviction time-out that maps get where it cannot be tuned.
    pub untuned_eviction_s: Option<u64>,
    pub knows_empty_cost: bool,
}
