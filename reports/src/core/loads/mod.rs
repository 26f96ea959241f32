//! Each loop's load by quarter hour, by the formula of [`maplens_summary::Load`].

mod overruns;
mod recorder;
mod series;

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{Intervals, MapQuarter, Merge, Quarter};
pub(super) use recorder::LoadRecorder;
pub(crate) use series::{Series, highest};

#[derive(Clone, Debug, Default)]
pub struct Loads {
    /// By server and then by name. Every server of the history has at least one.
    pub loops: Vec<LoopLoad>,
    /// The quarter hours that the positions of a [`Series`] stand for, rising.
    pub(crate) axis: Vec<Quarter>,
}

impl Loads {
    /// Each map that cost a loop which runs maps anything, with those loops. The first is its
    /// owner: the one in which it ticked last.
    pub(crate) fn hostings(&self) -> BTreeMap<usize, Vec<(usize, &MapLoad)>> {
        let mut hostings = BTreeMap::<usize, Vec<(usize, &MapLoad)>>::new();
        for (place, of_loop) in
            self.loops.iter().enumerate().filter(|(_, of_loop)| of_loop.runs_maps)
        {
            for (map, load) in of_loop.maps.iter().filter(|(_, map)| map.load.len() > 0) {
                hostings.entry(*map).or_default().push((place, load));
            }
        }
        // In the quarter hour of a handover both tick, and the one that began later has it.
        let last = |map: &MapLoad| map.ticked.spans().last().map(|span| (span.end, span.start));
        for loops in hostings.values_mut() {
            loops.sort_by(|(_, a), (_, b)| {
                last(b).cmp(&last(a)).then_with(|| b.load.peak().1.total_cmp(&a.load.peak().1))
            });
        }
        hostings
    }

    /// The position on the time axis of each of a loop's quarter hours.
    pub(crate) fn positions(&self, of_loop: &LoopLoad) -> Vec<usize> {
        let position = |load: &QuarterLoad| self.axis.partition_point(|at| *at < load.quarter);
        of_loop.quarters.iter().map(position).collect()
    }

    /// The quarter hours in which a map ticked on a server.
    pub(crate) fn ticked(&self, server: usize, map: usize) -> Intervals {
        let mut ticked = Intervals::default();
        let loops = self.loops.iter().filter(|of_loop| of_loop.server == server);
        loops
            .filter_map(|of_loop| of_loop.maps.get(&map))
            .for_each(|map| ticked.merge(&map.ticked));
        ticked
    }
}

#[derive(Clone, Debug, Default)]
pub struct LoopLoad {
    /// Its server's place in [`History::servers`](super::History::servers).
    pub server: usize,
    /// `None` for all that a server does outside its named loops.
    pub name: Option<Arc<str>>,
    /// `server/loop`, or just `server`.
    pub label: String,
    /// Maps live in it. Not so in a gateway, or in work that goes on beside a server's loops.
    pub runs_maps: bool,
    /// A longer round is an overrun.
    pub longest_round_ns: u64,
    /// The quarter hours in which it had rounds or cost, in order.
    pub quarters: Vec<QuarterLoad>,
    /// By the map's place in the history.
    pub(crate) maps: BTreeMap<usize, MapLoad>,
}

impl LoopLoad {
    /// Its worst quarter hour; the first, if several are as bad.
    pub fn peak(&self) -> Option<&QuarterLoad> {
        let (index, _) = highest(self.quarters.iter().map(|quarter| quarter.load).enumerate());
        self.quarters.get(index)
    }
}

/// A map in one loop.
#[derive(Clone, Debug, Default)]
pub(crate) struct MapLoad {
    pub load: Series,
    /// The quarter hours in which it ticked.
    pub ticked: Intervals,
}

/// A loop's quarter hour. The figures of the whole tick are `None` without that hook.
#[derive(Clone, Debug, Default)]
pub struct QuarterLoad {
    pub quarter: Quarter,
    pub load: f64,
    /// The part of that which is no map's.
    pub other_load: f64,
    /// The cost that would make a load of 1.
    pub available_ns: f64,
    pub running_ms: i64,
    /// The mean number of players; `None` if it did not know who was where.
    pub players: Option<f64>,
    pub rounds: u64,
    /// The rounds that took longer than the budget.
    pub overruns: Option<u64>,
    /// By how much they did, in all.
    pub late_ms: f64,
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
    let mut overruns = 0_u64;
    let mut unaccounted = 0.0;
    for quarter in quarters {
        let count = quarter.overruns.unwrap_or(0);
        overruns = overruns.saturating_add(count);
        unaccounted += count as f64 * quarter.unaccounted_overrun_share;
    }
    let share = unaccounted / overruns.max(1) as f64;
    (share > 0.5).then_some((overruns, share))
}
