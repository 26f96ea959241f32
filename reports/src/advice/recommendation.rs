//! The answer to `recommend`. As JSON it is the policy file.

use serde::Serialize;

use super::global::GlobalSetting;
use super::goal::GoalOutcome;
use super::{Score, Validation, WeeklyBurst, WeightSource, WorldCurve};
use crate::Policy;

/// How much evidence stands behind a map's policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// Observed for less than `min_evidence`.
    #[default]
    None,
    /// A handful of gaps.
    Low,
    /// Some dozens.
    Medium,
    /// A hundred or more, or a rule decides.
    High,
}

impl std::fmt::Display for Confidence {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// One map's policy, and what it would have done in the window.
#[derive(Clone, Debug, Default, Serialize)]
pub struct MapAdvice {
    /// The map.
    pub map: String,
    /// The kind of its policy.
    pub policy: Policy,
    /// `None` is never.
    pub evict_mobs_after_s: Option<u64>,
    /// `None` is never.
    pub unload_after_s: Option<u64>,
    /// How much evidence stands behind it.
    pub confidence: Confidence,
    /// Why, in one line.
    pub reason: String,
    /// Its cold loads; `None` if it was not observed.
    pub cold_loads: Option<u64>,
    /// Those under the baseline.
    pub baseline_cold_loads: Option<u64>,
    /// Its weight, unless all weights are equal.
    pub memory_bytes: Option<u64>,
    /// Where that comes from.
    pub weight_source: WeightSource,
    /// A crowd comes every week.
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
    /// The map.
    pub map: String,
    /// `None` for a map that the earlier file does not list.
    pub from: Option<Setting>,
    /// `None` for a map that no longer gets a policy.
    pub to: Option<Setting>,
}

/// A policy without its map.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Setting {
    /// Its kind.
    pub policy: Policy,
    /// `None` is never.
    pub evict_mobs_after_s: Option<u64>,
    /// `None` is never.
    pub unload_after_s: Option<u64>,
}

/// A policy for each map, with the evidence for it.
#[derive(Clone, Debug, Serialize)]
pub struct Recommendation {
    /// Whether unloading and mob eviction are worth it, in plain sentences.
    pub verdict: String,
    /// What the operator should know before following it.
    pub warnings: Vec<String>,
    /// The verdict on unloading.
    pub unloading: Worth,
    /// The verdict on mob eviction.
    pub eviction: Worth,
    /// What it aims at.
    pub goal: GoalOutcome,
    /// The rule that it is compared with.
    pub baseline: Setting,
    /// The best source of any map's weight.
    pub weights: WeightSource,
    /// What this very policy would have done over the whole window.
    pub predicted: Score,
    /// `None` with under two observed days, or no map to tune.
    pub validation: Option<Validation>,
    /// For hosts that have one setting for all maps.
    pub global: GlobalSetting,
    /// Empty unless the options held daily peaks.
    pub weekly_bursts: Vec<WeeklyBurst>,
    /// `None` unless the options held an earlier policy.
    pub changes: Option<Vec<PolicyChange>>,
    /// Memory against cold loads.
    pub curve: WorldCurve,
    /// Every map but templates and retired ones: the most cold loads saved first.
    pub maps: Vec<MapAdvice>,
}
