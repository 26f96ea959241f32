//! Why a map got its policy, and how sure that is.

use maplens_policy::{MapForecast, Policy, Timeouts};
use maplens_summary::DAY_MS;
use serde::Serialize;

use crate::advice::Terms;
use crate::advice::replaying::Replay;
use crate::advice::world::bursts::WeeklyBurst;
use crate::advice::world::curve::{Curve, Point};
use crate::advice::world::{PolicyWorld, Rule, Subject};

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
    /// Observed for less than `min_evidence`.
    None,
    Low,
    Medium,
    High,
}

impl Confidence {
    pub(crate) fn of(subject: &Subject, curve: &Curve) -> Self {
        // A map that is never visited, or hardly ever empty, has few gaps and is still clear.
        let is_clear = curve.occupied_ms == 0 || curve.occupancy() >= 0.99;
        match curve.returns {
            _ if !subject.has_evidence => Self::None,
            _ if subject.stays_loaded() => Self::High,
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
    pub(crate) rule: Rule,
    pub(crate) pin: Option<Policy>,
    pub(crate) observed_ms: i64,
    /// The observed time that it needs, if it has less.
    pub(crate) needed_ms: Option<i64>,
    pub(crate) occupancy: f64,
    pub(crate) is_busy: bool,
    pub(crate) stays_loaded: bool,
    /// The verdict on the tuned step, for the whole world.
    pub(crate) step_pays: bool,
    /// The times that a player came back to it when it was empty.
    pub(crate) returns: u64,
    pub(crate) timeouts: Timeouts,
    pub(crate) advised: Point,
    pub(crate) baseline: Point,
    pub(crate) burst: Option<Box<WeeklyBurst>>,
    /// Where the forecast decides: the maps that most of its players come from, and its preloads.
    pub(crate) forecast: Option<Box<(Vec<String>, u64)>>,
}

impl Reason {
    pub(crate) fn of(
        world: &PolicyWorld,
        (subject, curve): (&Subject, &Curve),
        timeouts: Timeouts,
        step_pays: bool,
        burst: Option<&WeeklyBurst>,
    ) -> Self {
        Self {
            terms: Terms::of(world),
            rule: subject.rule,
            pin: subject.map.pin,
            observed_ms: curve.observed_ms(),
            needed_ms: (!subject.has_evidence).then(|| world.settings.min_evidence_ms()),
            occupancy: curve.occupancy(),
            is_busy: subject.is_kept_for_being_busy(curve),
            stays_loaded: subject.stays_loaded(),
            step_pays,
            returns: curve.returns,
            timeouts,
            advised: curve.at(world.tuned.timeout_ms(timeouts)),
            baseline: curve.at(world.tuned.timeout_ms(subject.baseline)),
            burst: burst.cloned().map(Box::new),
            forecast: None,
        }
    }

    pub(crate) fn by_forecast(&mut self, forecast: &MapForecast, replay: &Replay) {
        let sources = forecast.sources.iter().take(SOURCES_NAMED).map(|it| it.map.clone());
        self.forecast = Some(Box::new((sources.collect(), replay.preloads)));
        (self.advised.cold_loads, self.advised.idle_ms) = (replay.cold_loads, replay.idle_ms);
    }
}
