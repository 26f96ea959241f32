//! Finds an event log's stalls and their causes, and counts its activities.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use maplens_input::Qualifiers;
use maplens_spool::{LOAD_PHASE, Measure, RESPAWN_PHASE, SHORTEST_STALL_NS};
use maplens_summary::{
    Change, LoopName, MINUTE_MS, Stall, StallCause, StallCount, TickTotals, Timestamp,
};

use super::DaySummaryBuilder;
use super::frames::storable;
use crate::{Action, MapIndex, Row};

/// A round's length is known only at its end, so each loop remembers so many of its latest costs.
const MOST_RECENT_COSTS: usize = 1 << 17;
/// Each day is counted from a stored state. That holds the largest costs of the last minute before
/// it, for a stall that crosses midnight.
const MOST_COSTS_CARRIED: usize = 64;
const CARRIED_FOR_MS: i64 = MINUTE_MS;
/// A host that puts ids into its activities' names must not fill the store with them.
const MOST_ACTIVITIES_A_DAY: usize = 2_000;
const OTHER_ACTIVITIES: &str = "(other)";

/// A tick, a piece of work, a load or a respawn.
struct LoggedCost {
    end: Timestamp,
    map: Option<MapIndex>,
    phase: Option<Arc<str>>,
    activity: Option<Arc<str>>,
    nanos: u64,
}

/// Follows the rows of one run.
#[derive(Default)]
pub(super) struct LogStalls {
    /// The costs that no stall has taken, oldest first.
    recent: BTreeMap<LoopName, VecDeque<LoggedCost>>,
    /// The same for loads and respawns that name no loop, and so may be any loop's.
    recent_loads: VecDeque<LoggedCost>,
    /// The stalls that ended in this instant, with their costs. More of those may follow.
    ending: Vec<(Timestamp, Stall, Vec<LoggedCost>)>,
    activities_today: BTreeSet<Arc<str>>,
    /// A log that has no players' rows says nothing of how many were on.
    has_moves_today: bool,
}

impl LogStalls {
    /// `players` counts those on the server, if it knows them.
    pub(super) fn row(
        &mut self,
        row: &Row,
        players: impl FnOnce() -> Option<u32>,
        summaries: &mut DaySummaryBuilder,
    ) {
        if self.ending.first().is_some_and(|(end, ..)| *end < row.time) {
            self.settle(summaries);
        }
        let (action, qualifiers) = row.action.parts();
        match *action {
            Action::Tick { nanos, weight } if row.map.is_none() => {
                let loop_name = &qualifiers.loop_name;
                if weight == 1 && nanos >= SHORTEST_STALL_NS {
                    let players = players().filter(|count| *count > 0 || self.has_moves_today);
                    self.end_stall(row.time, nanos, loop_name, players);
                } else if let Some(day) = summaries.server(row.time) {
                    day.stalls.count(loop_name, row.time.quarter(), StallCount::default());
                }
            }
            Action::Tick { nanos, weight } => self.spend(row, nanos, weight, summaries),
            Action::Measure(Measure::WorkNs, total_ns) => {
                let weight = qualifiers.sample_of.unwrap_or(1).max(1);
                self.spend(row, total_ns / weight, weight, summaries);
            }
            Action::Enter(_) | Action::Leave(_) | Action::Reconcile(_) => {
                // Rows that only restore a state are not of this day.
                self.has_moves_today |= row.time >= summaries.floor;
            }
            Action::Change(Change::LoadFinished { took_us, .. }) => {
                self.load(row, LOAD_PHASE, took_us);
            }
            Action::Change(Change::MobsRespawned { took_us }) => {
                self.load(row, RESPAWN_PHASE, took_us);
            }
            _ => {}
        }
    }

    /// Counts the stalls of the last instant, once it is over.
    pub(super) fn settle(&mut self, summaries: &mut DaySummaryBuilder) {
        for (end, stall, mut costs) in std::mem::take(&mut self.ending).into_iter().rev() {
            costs.extend(self.take_costs_of(&stall));
            let stall = stall.with_causes(costs.into_iter().map(|cost| StallCause {
                map: cost.map.map(|map| summaries.maps.name(map).clone()),
                phase: cost.phase,
                activity: cost.activity.map(|text| storable(&text).into()),
                nanos: cost.nanos,
            }));
            if let Some(day) = summaries.server(end) {
                day.stalls.add(stall);
            }
        }
    }

    /// Ends a day. Gives the rows that bring a new counter to the state that this one is left in.
    pub(super) fn state_as_rows(
        &mut self,
        now: Timestamp,
        summaries: &mut DaySummaryBuilder,
    ) -> Vec<Row> {
        self.settle(summaries);
        let Self { recent, recent_loads, .. } = std::mem::take(self);
        let mut costs = Vec::new();
        for (loop_name, of_loop) in recent.into_iter().chain([(None, recent_loads)]) {
            let latest = of_loop.into_iter().filter(|cost| now - cost.end < CARRIED_FOR_MS);
            costs.extend(latest.map(|cost| (loop_name.clone(), cost)));
        }
        costs.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.nanos));
        costs.truncate(MOST_COSTS_CARRIED);
        costs.sort_by_key(|(_, cost)| cost.end);
        let mut rows = Vec::new();
        for (loop_name, cost) in costs {
            let qualifiers = Qualifiers {
                loop_name: loop_name.clone(),
                phase: cost.phase.clone(),
                activity: cost.activity.clone(),
                ..Qualifiers::default()
            };
            let action = Action::Measure(Measure::WorkNs, cost.nanos).with(qualifiers);
            rows.push(Row { time: cost.end, map: cost.map, instance: None, action });
            remember(self.recent.entry(loop_name).or_default(), cost);
        }
        rows
    }

    fn end_stall(&mut self, end: Timestamp, nanos: u64, name: &LoopName, players: Option<u32>) {
        let stall = Stall {
            loop_name: name.clone(),
            start: end - (nanos / 1_000_000).cast_signed(),
            ended: true,
            duration_ns: nanos,
            players,
            ..Stall::default()
        };
        let costs = self.take_costs_of(&stall);
        self.ending.push((end, stall, costs));
    }

    fn take_costs_of(&mut self, stall: &Stall) -> Vec<LoggedCost> {
        let mut taken = Vec::new();
        let of_loop = self.recent.get_mut(&stall.loop_name);
        for costs in of_loop.into_iter().chain([&mut self.recent_loads]) {
            let earlier = costs.partition_point(|cost| cost.end <= stall.start);
            taken.extend(costs.drain(earlier..));
        }
        taken
    }

    /// Takes in `weight` ticks or pieces of work, each of the same length.
    fn spend(&mut self, row: &Row, nanos: u64, weight: u64, summaries: &mut DaySummaryBuilder) {
        let Qualifiers { loop_name, phase, activity, .. } = row.action.parts().1;
        if let Some(activity) = activity {
            let total_ns = nanos.saturating_mul(weight);
            let runs = TickTotals { count: weight, total_ns, max_ns: nanos };
            self.count_activity(row, activity, runs, summaries);
        }
        // A sample stands for other rounds too, so it says nothing of this one.
        if weight == 1 {
            let phase = phase.clone();
            let cost = LoggedCost {
                end: row.time,
                map: row.map,
                phase,
                activity: activity.clone(),
                nanos,
            };
            remember(self.recent.entry(loop_name.clone()).or_default(), cost);
        }
    }

    fn load(&mut self, row: &Row, phase: &str, took_us: u64) {
        let Qualifiers { loop_name, sample_of, .. } = row.action.parts().1;
        if took_us == 0 || sample_of.is_some() {
            return;
        }
        let costs = match loop_name {
            Some(name) => self.recent.entry(Some(name.clone())).or_default(),
            None => &mut self.recent_loads,
        };
        let phase = Some(phase.into());
        let nanos = took_us.saturating_mul(1000);
        remember(costs, LoggedCost { end: row.time, map: row.map, phase, activity: None, nanos });
    }

    fn count_activity(
        &mut self,
        row: &Row,
        name: &str,
        runs: TickTotals,
        summaries: &mut DaySummaryBuilder,
    ) {
        let map = row.map.map(|map| summaries.maps.name(map).clone());
        if let Some(day) = summaries.server(row.time) {
            let costs = day.activities.entry(self.admitted(name)).or_default();
            costs.add(map, row.action.parts().1.phase.as_ref(), runs);
        }
    }

    fn admitted(&mut self, name: &str) -> Arc<str> {
        if let Some(known) = self.activities_today.get(name) {
            return known.clone();
        }
        if self.activities_today.len() >= MOST_ACTIVITIES_A_DAY {
            return OTHER_ACTIVITIES.into();
        }
        let name = Arc::<str>::from(name);
        self.activities_today.insert(name.clone());
        name
    }
}

fn remember(costs: &mut VecDeque<LoggedCost>, cost: LoggedCost) {
    if costs.len() == MOST_RECENT_COSTS {
        costs.pop_front();
    }
    costs.push_back(cost);
}
