//! A map's cost by phase and quarter hour, as stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{Quarter, Quarters};

type ByPhase = BTreeMap<Arc<str>, Quarters<u64>>;

/// Each phase's first quarter hour, and its nanoseconds in that and each one after. A loaded map
/// has a cost in all of them, so numbering each would double the size.
type Packed = BTreeMap<Arc<str>, (Quarter, Vec<u64>)>;

pub(super) fn packed(phases: &ByPhase) -> Packed {
    let packed = phases.iter().filter_map(|(phase, quarters)| {
        let (first, _) = *quarters.entries().first()?;
        let mut costs = Vec::with_capacity(quarters.entries().len());
        for (quarter, cost_ns) in quarters.entries() {
            costs.resize((quarter.0 - first.0) as usize, 0);
            costs.push(*cost_ns);
        }
        Some((phase.clone(), (first, costs)))
    });
    packed.collect()
}

pub(super) fn unpacked(phases: Packed) -> ByPhase {
    let unpacked = phases.into_iter().map(|(phase, (first, costs))| {
        let mut quarters = Quarters::default();
        for (quarter, cost_ns) in (first.0..=i32::MAX).zip(costs).filter(|(_, cost)| *cost > 0) {
            *quarters.at(Quarter(quarter)) = cost_ns;
        }
        (phase, quarters)
    });
    unpacked.collect()
}
