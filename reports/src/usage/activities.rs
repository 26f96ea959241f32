//! The costliest scripts, queries and other activities.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{ActivityCosts, Merge, TickTotals};

use crate::core::Reading;

/// One activity over all servers and days.
pub(crate) struct ActivityHistory {
    pub name: Arc<str>,
    /// The one in which it spent most time.
    pub phase: Option<Arc<str>>,
    /// By the map's place in the history. `None` stands for the runs that belonged to no map.
    pub by_map: BTreeMap<Option<usize>, TickTotals>,
}

impl ActivityHistory {
    /// By name. Where only some maps were chosen, runs on other maps or on none are left out.
    pub(crate) fn all_of(Reading { history, scope, .. }: &Reading) -> Vec<Self> {
        let mut merged = BTreeMap::<&Arc<str>, ActivityCosts>::new();
        for (name, costs) in history.servers.iter().flat_map(|server| &server.summary.activities) {
            merged.entry(name).or_default().merge(costs);
        }
        let activities = merged.into_iter().map(|(name, costs)| {
            let mut by_map = BTreeMap::<Option<usize>, TickTotals>::new();
            for (map, runs) in &costs.by_map {
                let place = map.as_ref().and_then(|map| scope.index_of(map.key()));
                if place.is_some() || scope.selection.maps.is_none() {
                    by_map.entry(place).or_default().merge(runs);
                }
            }
            Self { name: name.clone(), phase: costs.main_phase().cloned(), by_map }
        });
        activities.filter(|activity| !activity.by_map.is_empty()).collect()
    }
}
