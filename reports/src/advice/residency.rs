//! When a policy's time-outs would have had a map loaded.

use maplens_summary::{Intervals, Span};

use super::PolicyFile;
use super::replaying::Replay;
use super::timeouts::Timeouts;
use crate::core::MapHistory;

/// The time for which it is loaded, and the part of that with its mobs.
pub(crate) fn residency(map: &MapHistory, period: Span, policy: &PolicyFile) -> [Intervals; 2] {
    let timeouts = policy.rule_of(&map.name).timeouts;
    [timeouts.unload_ms, timeouts.evict_ms].map(|after_ms| {
        let mut resident = Intervals::default();
        Replay::of(map, period, Timeouts::new(after_ms, after_ms), |span| resident.insert(span));
        resident
    })
}
