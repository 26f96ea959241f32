//! Why a map got its policy, in one line.

use maplens_summary::DAY_MS;

use super::Confidence;
use super::curve::Curve;
use super::timeouts::{NEVER, Timeouts, seconds};
use super::world::{Rule, Subject, World};
use crate::units;

/// A share of this many gaps is known to within about 10% and 20%.
const GAPS_FOR_HIGH: u64 = 100;
const GAPS_FOR_MEDIUM: u64 = 25;
/// Two of every weekday.
const LONG_OBSERVED_MS: i64 = 14 * DAY_MS;
const NAMES_LISTED: usize = 5;

/// `15 min`, or `never`.
pub(super) fn timeout(seconds: Option<u64>) -> String {
    seconds.map_or("never".to_owned(), |seconds| units::millis(seconds as f64 * 1000.0))
}

/// `a, b, c, d, e and 12 more`; `None` for no names.
pub(super) fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<String> {
    let shown: Vec<&str> = names.by_ref().take(NAMES_LISTED).collect();
    match names.count() {
        _ if shown.is_empty() => None,
        0 => Some(shown.join(", ")),
        more => Some(format!("{} and {} more", shown.join(", "), units::count(more as u64))),
    }
}

pub(super) fn confidence(subject: &Subject, curve: &Curve) -> Confidence {
    // A map that is never visited, or hardly ever empty, has few gaps and is no riddle.
    let is_plain = curve.occupied_ms == 0 || curve.occupancy() >= 0.99;
    match curve.returns {
        _ if !subject.has_evidence => Confidence::None,
        _ if subject.stays_loaded() => Confidence::High,
        GAPS_FOR_HIGH.. => Confidence::High,
        _ if is_plain && curve.observed_ms() >= LONG_OBSERVED_MS => Confidence::High,
        GAPS_FOR_MEDIUM.. => Confidence::Medium,
        _ if is_plain => Confidence::Medium,
        _ => Confidence::Low,
    }
}

/// `unloading_pays` is the verdict on the whole world.
pub(super) fn reason(
    world: &World,
    subject: &Subject,
    curve: &Curve,
    timeouts: Timeouts,
    unloading_pays: bool,
) -> String {
    let observed = units::millis(curve.observed_ms() as f64);
    let thin = || {
        let needed = units::millis(world.settings.min_evidence_ms() as f64);
        format!("not enough data: {observed} observed of the {needed} needed")
    };
    let occupied = format!("occupied {} of {observed}", units::percent(curve.occupancy()));
    let evidence = match subject.has_evidence {
        true if subject.stays_loaded() => occupied,
        true if subject.rule == Rule::Free && !unloading_pays => {
            format!("unloading is not worthwhile in this world; {occupied}")
        }
        true => figures(subject, curve, timeouts, &occupied),
        false => thin(),
    };
    let boss = "has a boss, which could respawn early without durable_boss_timers";
    match (subject.rule, subject.map.pin) {
        (Rule::Boss, Some(pin)) => format!("pinned {pin}, but it {boss}; {evidence}"),
        (Rule::Boss, None) => format!("{boss}; {evidence}"),
        (Rule::Pinned(pin), _) => format!("pinned {pin}; {evidence}"),
        (Rule::ThinEvidence, _) => format!("keep it loaded, {evidence}"),
        (Rule::Free, _) => evidence,
    }
}

fn figures(subject: &Subject, curve: &Curve, timeouts: Timeouts, occupied: &str) -> String {
    if curve.occupied_ms == 0 {
        return format!("nobody came in {}", units::millis(curve.observed_ms() as f64));
    }
    if curve.returns == 0 {
        return format!("{occupied}, with no gap that ended in an entry");
    }
    let (own, baseline) = (curve.at(timeouts.unload_ms), curve.at(subject.baseline.unload_ms));
    let gaps = units::counted(curve.returns, "gap");
    let lead = match timeouts.unload_ms {
        NEVER => format!("{occupied}, {gaps}"),
        unload_ms => {
            let bridged = units::count(curve.returns - own.cold_loads);
            format!("{bridged} of {gaps} end within {}", timeout(seconds(unload_ms)))
        }
    };
    let idle = |ms: i64| units::millis(ms as f64);
    let outcome =
        format!("{}, {} idle", units::counted(own.cold_loads, "cold load"), idle(own.idle_ms));
    if own == baseline {
        return format!("{lead}: {outcome}, as the baseline");
    }
    let (cold_loads, idle) = (units::count(baseline.cold_loads), idle(baseline.idle_ms));
    format!("{lead}: {outcome} (baseline {cold_loads}, {idle})")
}
