//! What scripts, queries and other activities cost, where the host timed them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{MapName, Merge, TickTotals};

/// By name. An activity's time includes that of any nested in it, so they do not add up.
pub type Activities = BTreeMap<Arc<str>, ActivityCosts>;

/// The runs of one activity.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActivityCosts {
    /// `None` stands for the runs that belonged to no map.
    pub by_map: BTreeMap<Option<MapName>, TickTotals>,
    /// Nanoseconds, by the phase that it ran in.
    pub by_phase: BTreeMap<Arc<str>, u64>,
}

impl ActivityCosts {
    pub fn add(&mut self, map: Option<MapName>, phase: Option<&Arc<str>>, runs: TickTotals) {
        self.by_map.entry(map).or_default().merge(&runs);
        if let Some(phase) = phase {
            self.by_phase.entry(phase.clone()).or_default().merge(&runs.total_ns);
        }
    }

    /// The phase in which it spent most time.
    pub fn main_phase(&self) -> Option<&Arc<str>> {
        self.by_phase.iter().max_by_key(|(_, nanos)| **nanos).map(|(phase, _)| phase)
    }
}

impl Merge for ActivityCosts {
    fn merge(&mut self, other: &Self) {
        Merge::merge(&mut self.by_map, &other.by_map);
        Merge::merge(&mut self.by_phase, &other.by_phase);
    }
}
