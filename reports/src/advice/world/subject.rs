//! One map that gets a policy, and the rules that limit it.

use std::sync::Arc;

use maplens_policy::{NEVER, Policy, Timeouts};

use super::costs::Costs;
use super::curve::Curve;
use super::tuned_step::TunedStep;
use super::weights::Weight;
use crate::core::{HostAbilities, MapHistory};

/// What limits a map's tuned time-out. The first that applies holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The host can neither evict nor unload.
    HostCannot,
    /// Its boss's timer would not survive the tuned step.
    Boss,
    /// The host only evicts, and there is nothing to evict.
    NoMobs,
    Pinned(Policy),
    ThinEvidence,
    Free,
}

impl Rule {
    pub(super) fn of(
        map: &MapHistory,
        weight: Weight,
        has_evidence: bool,
        host: &HostAbilities,
    ) -> Self {
        let tuned = TunedStep::of(host);
        match map.pin {
            _ if !host.can(tuned.step()) => Self::HostCannot,
            Some(Policy::AlwaysLoaded) => Self::Pinned(Policy::AlwaysLoaded),
            _ if map.has_boss && !host.is_safe_for_bosses(tuned.step()) => Self::Boss,
            Some(policy) => Self::Pinned(policy),
            None if tuned == TunedStep::Evict && weight.mobs == 0.0 => Self::NoMobs,
            None if has_evidence => Self::Free,
            None => Self::ThinEvidence,
        }
    }

    /// The time-outs of a ladder that keep this rule, and the baseline's as it bends to keep it.
    pub(super) fn allowed(
        self,
        ladder: &[i64],
        baseline_ms: i64,
        has_evidence: bool,
    ) -> (Vec<i64>, i64) {
        let (lazy, warm) = ladder.split_at(ladder.partition_point(|rung| *rung <= baseline_ms));
        // Without evidence, a pinned map gets the time-out nearest the baseline's.
        let or_only = |rungs: &[i64], nearest| match has_evidence && !rungs.is_empty() {
            true => rungs.to_vec(),
            false => vec![nearest],
        };
        match self {
            Self::Free => ([ladder, &[NEVER]].concat(), baseline_ms),
            Self::Pinned(Policy::Lazy) => {
                (or_only(lazy, lazy.last().copied().unwrap_or(baseline_ms)), baseline_ms)
            }
            Self::Pinned(Policy::KeepWarm) => {
                let nearest = warm.first().copied().unwrap_or(baseline_ms.saturating_mul(2));
                (or_only(warm, nearest), nearest)
            }
            _ => (vec![NEVER], NEVER),
        }
    }
}

pub(crate) struct Subject<'a> {
    pub map: &'a MapHistory,
    pub costs: Costs,
    pub weight: Weight,
    pub rule: Rule,
    pub has_evidence: bool,
    /// It must not be unloaded, for its boss's sake, but its mobs may go.
    pub only_evicts: bool,
    /// The values that its tuned time-out may take, rising. Most maps share theirs.
    pub allowed: Arc<[i64]>,
    /// The baseline rule, bent only to keep the map's [`Rule`], so that comparisons are fair.
    pub baseline: Timeouts,
    pub previous: Option<Timeouts>,
}

impl Subject<'_> {
    /// Whether the tuned step is ruled out for it.
    pub fn stays_loaded(&self) -> bool {
        *self.allowed == [NEVER]
    }

    /// The longest allowed time-out up to the given one, else the shortest.
    pub fn nearest_allowed(&self, timeout_ms: i64) -> i64 {
        self.allowed[self.allowed.partition_point(|rung| *rung <= timeout_ms).saturating_sub(1)]
    }

    /// Whether it must be kept longer than by the baseline. A pin says otherwise.
    pub fn is_kept_for_being_busy(&self, curve: &Curve) -> bool {
        self.rule == Rule::Free && curve.is_busy()
    }

    /// The allowed time-outs that its use in a period calls for, rising. Never empty.
    pub fn offered(&self, curve: &Curve, baseline_ms: i64) -> Vec<i64> {
        let lazy_rungs = self.allowed.partition_point(|rung| *rung <= baseline_ms);
        if self.is_kept_for_being_busy(curve) {
            return self.allowed[lazy_rungs.min(self.allowed.len() - 1)..].to_vec();
        }
        if curve.returns > 0 {
            return self.allowed.to_vec();
        }
        // Nothing speaks for a long time-out, and the shortest is there for a tight budget.
        let mut offered = vec![self.allowed[0], self.nearest_allowed(baseline_ms)];
        offered.dedup();
        offered
    }
}
