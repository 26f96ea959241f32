//! From what each time-out did to a map to what it can be expected to do.

use maplens_summary::DAY_MS;

use super::allocate::Choice;
use super::curve::Curve;
use super::timeouts::NEVER;
use super::world::Subject;

/// Imagined gaps that end within the baseline's time-out, and imagined ones that never end. Alone
/// they make the baseline the best choice; beside some dozens of real gaps they count for little.
const PRIOR_RETURNS: f64 = 2.0;
const PRIOR_ABSENCES: f64 = 1.0;
/// Breaks the tie for a map that is in use most of the time: always loaded, it has no first load.
const FIRST_LOAD_TIE_BREAK: f64 = 0.25;

/// A map's allowed time-outs, rising, each with its measured and its expected outcome.
pub(super) fn choices(subject: &Subject, curve: &Curve) -> Vec<Choice> {
    let baseline_ms = subject.nearest_allowed(subject.baseline.unload_ms) as f64;
    let weight = subject.costs.weight;
    let choice = |&timeout_ms: &i64| {
        let point = curve.at(timeout_ms);
        let reach = timeout_ms.min(2 * DAY_MS) as f64;
        let covered = (reach / baseline_ms).min(1.0);
        let prior_idle = PRIOR_RETURNS * baseline_ms.min(reach) * (1.0 - covered / 2.0)
            + PRIOR_ABSENCES * reach * (1.0 - curve.occupancy());
        let is_preloaded = timeout_ms == NEVER && curve.occupancy() >= 0.5;
        Choice {
            timeout_ms,
            cold_loads: point.cold_loads,
            idle: weight * point.idle_ms as f64,
            expected_cold_loads: point.cold_loads as f64 + PRIOR_RETURNS * (1.0 - covered)
                - if is_preloaded { FIRST_LOAD_TIE_BREAK } else { 0.0 },
            expected_idle: weight * (point.idle_ms as f64 + prior_idle),
        }
    };
    subject.allowed.iter().map(choice).collect()
}
