//! The answer to `recommend`. As JSON it is the policy file.

use std::cmp::Ordering;
use std::num::NonZeroU32;

use maplens_policy::{Forecast, PreloadWindow};
use serde::Serialize;

use super::world::PolicyWorld;
use super::{
    AdviceWarning, Confidence, ForecastTrial, GlobalSetting, GoalOutcome, Reason, Score, TunedStep,
    Validation, WeeklyBurst, WeightSource, WorldCurve, Worth,
};
use crate::core::{HostAbilities, Policy};

/// One map's policy, and what it would have done in the window.
#[derive(Clone, Debug, Serialize)]
pub struct MapAdvice {
    pub map: String,
    pub policy: Policy,
    /// `None` is never.
    pub evict_mobs_after_s: Option<u64>,
    /// `None` is never.
    pub unload_after_s: Option<u64>,
    pub has_boss: bool,
    /// When it is loaded ahead of a weekly crowd.
    pub preload: Vec<PreloadWindow>,
    pub confidence: Confidence,
    pub reason: Reason,
    /// Its cold loads; `None` if it was not observed.
    pub cold_loads: Option<u64>,
    pub baseline_cold_loads: Option<u64>,
    pub mob_respawns: Option<u64>,
    pub baseline_mob_respawns: Option<u64>,
    /// Its weight, unless all weights are equal.
    pub memory_bytes: Option<u64>,
    /// The mean, against always loaded.
    pub memory_saved_bytes: Option<u64>,
    /// The same as a share of its weight: without sizes, the share of the time that it is let go.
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
    pub world: Option<String>,
    /// A hash of the rules for all maps, listed or not.
    pub version: String,
    /// Of the preload windows.
    pub timezone: &'static str,
    /// For maps that are not listed, of which there is no evidence.
    pub default: Policy,
    pub max_loaded: Option<NonZeroU32>,
    pub warnings: Vec<AdviceWarning>,
    pub host: HostAbilities,
    pub unloading: Worth,
    pub eviction: Worth,
    pub goal: GoalOutcome,
    pub baseline: Setting,
    /// The best source of any map's weight.
    pub weights: WeightSource,
    /// What this very policy would have done over the whole window.
    pub predicted: Score,
    pub always_loaded: Score,
    /// The difference between those two in the mean, where memory is known.
    pub memory_saved_bytes: Option<f64>,
    pub peak_memory_saved_bytes: Option<f64>,
    pub against_baseline: AgainstBaseline,
    /// `None` with under two observed days, or no map to tune.
    pub validation: Option<Validation>,
    /// `None` unless a forecast was asked for.
    pub forecast_trial: Option<ForecastTrial>,
    /// For hosts that have one setting for all maps.
    pub global: GlobalSetting,
    pub weekly_bursts: Vec<WeeklyBurst>,
    /// `None` unless the options held an earlier policy.
    pub changes: Option<Vec<PolicyChange>>,
    pub curve: WorldCurve,
    /// Every map but templates and retired ones: the most memory saved first.
    pub maps: Vec<MapAdvice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forecast: Option<Forecast>,
    #[serde(skip)]
    pub basis: Basis,
}

impl Recommendation {
    /// Whether the host cannot unload, so that respawns stand for cold loads.
    pub fn only_evicts(&self) -> bool {
        self.basis.terms.tuned == TunedStep::Evict
    }

    /// The verdict on unloading, or on eviction where the host can do no more.
    pub fn tuned_worth(&self) -> Worth {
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
#[derive(Clone, Copy, Debug)]
pub struct Basis {
    pub terms: Terms,
    /// The tuned step is advised only because the goal demands it.
    pub is_forced: bool,
    pub min_saving: f64,
    pub min_saving_bytes: f64,
    pub min_evidence_ms: i64,
    /// The eviction time-out that maps get where it cannot be tuned.
    pub untuned_eviction_s: Option<u64>,
    pub knows_empty_cost: bool,
    pub already_evicts: bool,
    /// In the whole world, the maps that get the tuned step.
    pub maps_with_timeouts: usize,
}
