//! Why a map got its policy, and how sure that is.

use maplens_policy::{MapForecast, Timeouts};
use maplens_summary::DAY_MS;
use serde::Serialize;

use crate::advice::Terms;
use crate::advice::world::bursts::WeeklyBurst;
use crate::advice::world::curve::Curve;
use crate::advice::world::{Candidate, Constraint, PolicyWorld};
use crate::core::Pin;

/// A share of this many gaps is known to within about 10% and 20%.
const GAPS_FOR_HIGH: u64 = 100;
const GAPS_FOR_MEDIUM: u64 = 25;
const SOURCES_NAMED: usize = 3;
/// Two of every weekday.
const LONG_OBSERVED_MS: i64 = 14 * DAY_MS;

/// How much evidence stands behind a map's policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Confidence {
    /// Observed for less than `min_evidence`, or its bosses are not known.
    None,
    Low,
    Medium,
    High,
}

impl Confidence {
    pub(crate) fn of(candidate: &Candidate, curve: &Curve) -> Self {
        // A map that is never visited, or hardly ever empty, has few gaps and is still clear.
        let is_clear = curve.occupied_ms == 0 || curve.occupancy() >= 0.99;
        match curve.returns {
            _ if !candidate.has_evidence => Self::None,
            _ if candidate.constraint == Constraint::UnknownBosses => Self::None,
            _ if candidate.settled_ms().is_some() => Self::High,
            GAPS_FOR_HIGH.. => Self::High,
            _ if is_clear && curve.observed_ms() >= LONG_OBSERVED_MS => Self::High,
            GAPS_FOR_MEDIUM.. => Self::Medium,
            _ if is_clear => Self::Medium,
            _ => Self::Low,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Reason {
    pub(crate) terms: Terms,
    pub(crate) constraint: Constraint,
    pub(crate) pin: Option<Pin>,
    pub(crate) observed_ms: i64,
    /// The observed time that it needs, if it has less.
    pub(crate) needed_ms: Option<i64>,
    pub(crate) occupancy: f64,
    pub(crate) is_busy: bool,
    /// The observed stretches in which anyone came.
    pub(crate) visited_stretches: u64,
    /// The times that a player came back to it when it was empty.
    pub(crate) returns: u64,
    /// `None` is no advice.
    pub(crate) timeouts: Option<Timeouts>,
    /// The tuned time-out that is advised, and the baseline's.
    pub(crate) advised: Within,
    pub(crate) baseline: Within,
    pub(crate) burst: Option<Box<WeeklyBurst>>,
    /// Where the forecast decides: the maps that most of its players come from.
    pub(crate) forecast_sources: Option<Box<[String]>>,
}

/// How many players came back to a map within a time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Within {
    pub ms: i64,
    pub returns: u64,
}

impl Reason {
    pub(crate) fn of(
        world: &PolicyWorld,
        (candidate, curve): (&Candidate, &Curve),
        timeouts: Option<Timeouts>,
        burst: Option<&WeeklyBurst>,
        forecast: Option<&MapForecast>,
    ) -> Self {
        let within = |timeouts| {
            let ms = world.tuned.timeout_ms(timeouts);
            Within { ms, returns: curve.returns - curve.at(ms).cold_loads }
        };
        let sources = |forecast: &MapForecast| {
            forecast.sources.iter().take(SOURCES_NAMED).map(|source| source.map.clone()).collect()
        };
        Self {
            terms: Terms::of(world),
            constraint: candidate.constraint,
            pin: candidate.pin,
            observed_ms: curve.observed_ms(),
            needed_ms: (!candidate.has_evidence).then(|| world.settings.min_evidence_ms()),
            occupancy: curve.occupancy(),
            is_busy: curve.is_busy(),
            visited_stretches: curve.first_loads,
            returns: curve.returns,
            timeouts,
            advised: within(timeouts.unwrap_or(candidate.baseline)),
            baseline: within(world.baseline),
            burst: burst.cloned().map(Box::new),
            forecast_sources: forecast.map(sources),
        }
    }
}
