//! When a policy's time-outs would have had a map loaded.

use maplens_policy::{PolicyFile, Timeouts};
use maplens_summary::Intervals;

use super::replaying::Replay;
use crate::core::{History, MapHistory};

/// The time for which it is loaded, and the part of that with its mobs. `None` for a map without
/// advice, for which nothing changes.
pub(crate) fn residency(
    map: &MapHistory,
    history: &History,
    policy: &PolicyFile,
) -> Option<[Intervals; 2]> {
    let timeouts = policy.rule_of(&map.name).keep.timeouts()?;
    Some([timeouts.unload_ms, timeouts.evict_ms].map(|after_ms| {
        let mut resident = Intervals::default();
        let timeouts = Timeouts::new(after_ms, after_ms);
        Replay::of(history, map, history.span(), timeouts, |span| resident.insert(span));
        resident
    }))
}
