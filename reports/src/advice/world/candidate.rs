//! One map that may get a policy, and what limits it.

use std::sync::Arc;

use maplens_policy::{NEVER, Policy, Timeouts};

use super::costs::Costs;
use super::curve::Curve;
use super::tuned_step::TunedStep;
use super::weights::Weight;
use crate::advice::timeouts::millis;
use crate::core::{HostAbilities, MapHistory, Pin};

/// What limits a map's tuned time-out. The first that applies holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Constraint {
    /// The host can neither evict nor unload.
    HostCannot,
    Pinned(Pin),
    ThinEvidence,
    /// The host only evicts, and there is nothing to evict.
    NoMobs,
    /// It may have a boss, whose timer would not survive the tuned step.
    UnknownBosses,
    /// Its boss's timer would not survive the tuned step.
    Boss,
    Free,
}

impl Constraint {
    pub(super) fn of(
        pin: Option<Pin>,
        has_boss: Option<bool>,
        weight: Weight,
        has_evidence: bool,
        host: &HostAbilities,
    ) -> Self {
        let tuned = TunedStep::of(host);
        let endangers_bosses = !host.is_safe_for_bosses(tuned.step());
        match pin {
            _ if !host.can(tuned.step()) => Self::HostCannot,
            Some(pin @ Pin::Kind(Policy::AlwaysLoaded)) => Self::Pinned(pin),
            None if !has_evidence => Self::ThinEvidence,
            None if tuned == TunedStep::Evict && weight.mobs == 0.0 => Self::NoMobs,
            _ if endangers_bosses && has_boss.is_none() => Self::UnknownBosses,
            _ if endangers_bosses && has_boss == Some(true) => Self::Boss,
            Some(pin) => Self::Pinned(pin),
            None => Self::Free,
        }
    }

    /// Whether a map is left to the host's own rule.
    pub fn rules_out_advice(self) -> bool {
        matches!(self, Self::HostCannot | Self::ThinEvidence | Self::NoMobs | Self::UnknownBosses)
    }

    /// The time-outs of a ladder that keep it, and the baseline's as it bends to keep it.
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
            Self::Pinned(Pin::Kind(Policy::Lazy)) => {
                (or_only(lazy, lazy.last().copied().unwrap_or(baseline_ms)), baseline_ms)
            }
            Self::Pinned(Pin::Kind(Policy::KeepWarm)) => {
                let nearest = warm.first().copied().unwrap_or(baseline_ms.saturating_mul(2));
                (or_only(warm, nearest), nearest)
            }
            Self::Pinned(Pin::After(after)) => {
                let after_ms = millis(after).unsigned_abs().next_multiple_of(1000) as i64;
                (vec![after_ms], after_ms)
            }
            _ => (vec![NEVER], NEVER),
        }
    }
}

pub(crate) struct Candidate<'a> {
    pub map: &'a MapHistory,
    pub costs: Costs,
    pub weight: Weight,
    pub pin: Option<Pin>,
    /// `None` where that is not known.
    pub has_boss: Option<bool>,
    pub constraint: Constraint,
    pub has_evidence: bool,
    /// It must not be unloaded, for its boss's sake, but its mobs may go.
    pub only_evicts: bool,
    /// Both of its time-outs, where neither is tuned: the host's own, or its pin's.
    pub fixed: Option<Timeouts>,
    /// The values that its tuned time-out may take, rising. Most maps share theirs.
    pub allowed: Arc<[i64]>,
    /// The baseline rule, bent only to keep the map's constraint, so that comparisons are fair.
    pub baseline: Timeouts,
    pub previous: Option<Timeouts>,
}

impl Candidate<'_> {
    /// Whether the tuned step is ruled out for it.
    pub fn stays_loaded(&self) -> bool {
        *self.allowed == [NEVER]
    }

    /// Its tuned time-out, if that is the same under every policy that keeps the rules.
    pub fn settled_ms(&self) -> Option<i64> {
        let is_pinned_to_one = matches!(self.constraint, Constraint::Pinned(Pin::After(_)));
        (self.fixed.is_some() || is_pinned_to_one || self.stays_loaded()).then(|| self.allowed[0])
    }

    /// The longest allowed time-out up to the given one, else the shortest.
    pub fn nearest_allowed(&self, timeout_ms: i64) -> i64 {
        self.allowed[self.allowed.partition_point(|rung| *rung <= timeout_ms).saturating_sub(1)]
    }

    /// Whether it must be kept longer than by the baseline. A pin says otherwise.
    pub fn is_kept_for_being_busy(&self, curve: &Curve) -> bool {
        self.constraint == Constraint::Free && curve.is_busy()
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
