//! Load by quarter hour, by the formula of [`maplens_summary::Load`].

mod recorder;
mod series;

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{Intervals, MapQuarter, Quarter};
pub(super) use recorder::LoadRecorder;
pub(crate) use series::{Series, highest};

#[derive(Clone, Debug, Default)]
pub struct Loads {
    /// In the order of [`History::servers`](super::History::servers).
    pub servers: Vec<ServerLoad>,
    /// The quarter hours that the positions of a [`Series`] stand for, rising.
    pub(crate) axis: Vec<Quarter>,
}

impl Loads {
    /// Each map that cost anything, with the servers on which it did. The first is its owner: the
    /// one on which it ticked last.
    pub(crate) fn hostings(&self) -> BTreeMap<usize, Vec<(usize, &MapLoad)>> {
        let mut hostings = BTreeMap::<usize, Vec<(usize, &MapLoad)>>::new();
        for (server, of_server) in self.servers.iter().enumerate() {
            for (map, load) in of_server.maps.iter().filter(|(_, map)| map.load.len() > 0) {
                hostings.entry(*map).or_default().push((server, load));
            }
        }
        // In the quarter hour of a handover both tick, and the one that began later has it.
        let last = |map: &MapLoad| map.ticked.spans().last().map(|span| (span.end, span.start));
        for servers in hostings.values_mut() {
            servers.sort_by(|(_, a), (_, b)| {
                last(b).cmp(&last(a)).then_with(|| b.load.peak().1.total_cmp(&a.load.peak().1))
            });
        }
        hostings
    }
}

#[derive(Clone, Debug, Default)]
pub struct ServerLoad {
    pub name: Arc<str>,
    /// The quarter hours in which it or any of its maps ticked, in order.
    pub quarters: Vec<QuarterLoad>,
    /// By the map's place in the history.
    pub(crate) maps: BTreeMap<usize, MapLoad>,
}

impl ServerLoad {
    /// Its worst quarter hour; the first, if several are as bad.
    pub fn peak(&self) -> Option<&QuarterLoad> {
        let (index, _) = highest(self.quarters.iter().map(|quarter| quarter.load).enumerate());
        self.quarters.get(index)
    }
}

/// A map on one server.
#[derive(Clone, Debug, Default)]
pub(crate) struct MapLoad {
    pub load: Series,
    /// The quarter hours in which it ticked.
    pub ticked: Intervals,
}

/// A server's quarter hour. The figures of the whole tick are `None` without that hook.
#[derive(Clone, Debug, Default)]
pub struct QuarterLoad {
    pub quarter: Quarter,
    pub load: f64,
    /// The part of that which is no map's.
    pub other_load: f64,
    /// The mean number of players; `None` if it did not know who was where.
    pub players: Option<f64>,
    pub rounds: u64,
    /// The rounds that took longer than the budget.
    pub overruns: Option<u64>,
    pub mean_tick_ms: Option<f64>,
    pub worst_tick_ms: Option<f64>,
    /// The part of the mean round that no map accounts for.
    pub unaccounted_ms: Option<f64>,
    /// The share of an overrunning round that no map accounts for.
    pub(crate) unaccounted_overrun_share: f64,
    /// The costliest maps, costliest first.
    pub(crate) heaviest: Vec<MapShare>,
    pub(crate) slowest: Option<MapShare>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MapShare {
    /// Its place in the history.
    pub map: usize,
    pub load: f64,
    pub figures: MapQuarter,
}

/// Some quarter hours' overruns, if most of their time is not any map's.
pub(crate) fn unaccounted_overruns<'a>(
    quarters: impl Iterator<Item = &'a QuarterLoad>,
) -> Option<(u64, f64)> {
    let (mut overruns, mut unaccounted) = (0_u64, 0.0);
    for quarter in quarters {
        let count = quarter.overruns.unwrap_or(0);
        overruns = overruns.saturating_add(count);
        unaccounted += count as f64 * quarter.unaccounted_overrun_share;
    }
    let share = unaccounted / overruns.max(1) as f64;
    (share > 0.5).then_some((overruns, share))
}
