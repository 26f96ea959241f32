//! Works out loads as stored days stream by, so that their rows need not be kept.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{
    Activity, Budget, Change, DayRows, Intervals, Load, LoopName, MapName, MapQuarter, Merge,
    Quarter, Quarters, ServerQuarter, Stall, loop_label,
};

use super::overruns::MapTime;
use super::{Loads, LoopLoad, MapShare, QuarterLoad};
use crate::core::scope::StoredMap;
use crate::core::{History, Scope, Settings};

/// Enough to tell one heavy map from a crowd of them.
const HEAVIEST_KEPT: usize = 5;

/// [`Loads`] in the making. It needs days read with `Parts::quarters`, in order.
pub(in crate::core) struct LoadRecorder<'a> {
    scope: &'a Scope,
    budget: Budget,
    axis: Vec<Quarter>,
    loops: BTreeMap<(Arc<str>, LoopName), LoopLoad>,
}

type LoopShare<'a> = (StoredMap, &'a MapName, Cow<'a, Quarters<MapQuarter>>);

/// A server's rows of one day.
#[derive(Default)]
struct ServerRows<'a> {
    running: Intervals,
    observed: Intervals,
    loops: BTreeMap<LoopName, LoopRows<'a>>,
    /// The time of the loads and respawns that ended in each quarter hour.
    loading_ns: BTreeMap<Quarter, f64>,
}

#[derive(Default)]
struct LoopRows<'a> {
    declared: Option<Budget>,
    rounds: Quarters<ServerQuarter>,
    /// By the quarter hour in which they ended.
    stalls: BTreeMap<Quarter, Vec<&'a Stall>>,
    /// By the map's place in the history, and then by its stored name.
    maps: Vec<LoopShare<'a>>,
}

/// What a quarter hour's maps add up to.
#[derive(Default)]
struct QuarterSums {
    work_ns: f64,
    longest_ticks_ns: f64,
    player_ms: i64,
    heaviest: Vec<MapShare>,
    slowest: Option<MapShare>,
}

impl<'a> LoadRecorder<'a> {
    pub fn new(scope: &'a Scope, settings: &Settings) -> Self {
        Self { scope, budget: settings.budget(), axis: Vec::new(), loops: BTreeMap::new() }
    }

    pub fn add(&mut self, day: &DayRows) {
        let servers = self.rows_of(day);
        let loops = servers.iter().flat_map(|(server, rows)| {
            rows.loops.iter().map(move |(name, of_loop)| (server, rows, name, of_loop))
        });
        let loads: Vec<_> =
            loops.clone().map(|(_, server, _, rows)| self.loads(server, rows)).collect();
        let mut active: Vec<Quarter> = loads.iter().flatten().map(|entry| entry.0).collect();
        active.sort_unstable();
        active.dedup();
        self.axis.extend(active);
        for ((server, of_server, name, rows), loads) in loops.zip(loads) {
            let key = (Arc::clone(server), name.clone());
            let mut kept = self.loops.remove(&key).unwrap_or_default();
            self.add_loop(&mut kept, of_server, rows, &loads);
            self.loops.insert(key, kept);
        }
    }

    fn rows_of<'d>(&self, day: &'d DayRows) -> BTreeMap<&'d Arc<str>, ServerRows<'d>> {
        let mut servers = BTreeMap::<&Arc<str>, ServerRows>::new();
        for (key, row) in &day.servers {
            let rows = servers.entry(&key.run.server).or_default();
            rows.running.merge(&row.running);
            rows.observed.merge(&row.observed);
            rows.loops.entry(None).or_default().rounds.merge(&row.quarters);
            for (name, named) in &row.loops {
                let of_loop = rows.loops.entry(Some(name.clone())).or_default();
                of_loop.declared = Some(of_loop.declared.unwrap_or(self.budget).of(named));
                of_loop.rounds.merge(&named.quarters);
            }
            for stall in row.stalls.kept().filter(|stall| stall.ended && !stall.between_rounds) {
                if let Some(of_loop) = rows.loops.get_mut(&stall.loop_name) {
                    of_loop.stalls.entry(stall.span().end.quarter()).or_default().push(stall);
                }
            }
        }
        for (key, row) in &day.maps {
            let Some(map) = self.scope.stored.get(&key.map) else { continue };
            let ServerRows { loops, loading_ns, .. } = servers.entry(&key.server).or_default();
            for event in &row.lifecycle.events {
                if let Change::LoadFinished { took_us, .. } | Change::MobsRespawned { took_us } =
                    event.change
                {
                    *loading_ns.entry(event.at.quarter()).or_default() += took_us as f64 * 1e3;
                }
            }
            for (mut name, quarters) in row.by_loop() {
                // The players of a map that cost nothing can only be in a server's one named loop.
                if row.totals.cost_ns() == 0 && loops.len() == 2 {
                    name = name.or(loops.keys().next_back().cloned().flatten());
                }
                loops.entry(name).or_default().maps.push((*map, &key.map, quarters));
            }
        }
        for rows in servers.values_mut().flat_map(|server| server.loops.values_mut()) {
            rows.maps.sort_by_key(|(map, name, _)| (map.index, *name));
        }
        servers
    }

    pub fn finish(mut self, history: &History) -> Loads {
        let mut loops = Vec::new();
        for (server, of_server) in history.servers.iter().enumerate() {
            let own = self.loops.extract_if(.., |(name, _), _| *name == of_server.name);
            let own = own.filter(|(_, of_loop)| !of_loop.quarters.is_empty());
            let mut own =
                Vec::from_iter(own.map(|((_, name), of_loop)| LoopLoad { name, ..of_loop }));
            own.resize_with(own.len().max(1), LoopLoad::default);
            // Where maps tick outside the named loops, those must show that they run maps too.
            let ticks =
                |of_loop: &LoopLoad| of_loop.maps.values().any(|map| !map.ticked.is_empty());
            let unnamed_runs_maps = own[0].name.is_none() && (own.len() == 1 || ticks(&own[0]));
            for of_loop in own {
                let runs_maps = if of_loop.name.is_none() {
                    unnamed_runs_maps
                } else {
                    !unnamed_runs_maps || ticks(&of_loop)
                };
                let label = loop_label(&of_server.name, of_loop.name.as_deref());
                loops.push(LoopLoad {
                    server,
                    label,
                    runs_maps: runs_maps && !of_server.is_gateway,
                    ..of_loop
                });
            }
        }
        Loads { loops, axis: self.axis }
    }

    /// The rounds and the load of each quarter hour that has a load.
    fn loads(&self, server: &ServerRows, rows: &LoopRows) -> Vec<(Quarter, u64, Load)> {
        let mut quarters = Quarters::<Activity>::default();
        for (quarter, whole) in rows.rounds.entries() {
            let activity = quarters.at(*quarter);
            activity.rounds.add_reported(whole.ticks.count);
            activity.rounds_ns = whole.ticks.total_ns as f64;
        }
        for rows in rows.maps.chunk_by(|a, b| a.1 == b.1) {
            each_quarter(rows, |quarter, figures| {
                let activity = quarters.at(quarter);
                activity.rounds.add_map(figures.ticks.count, rows[0].0.is_template);
                activity.maps_ns += figures.cost_ns() as f64;
            });
        }
        let loads = quarters.entries().iter().filter_map(|(quarter, activity)| {
            let running_ms = server.running.ms_within(quarter.span());
            let load = Load::of(
                Activity { running_ms, ..*activity },
                rows.declared.unwrap_or(self.budget),
            )?;
            Some((*quarter, activity.rounds.rounds(), load))
        });
        loads.collect()
    }

    fn add_loop(
        &self,
        into: &mut LoopLoad,
        server: &ServerRows,
        rows: &LoopRows,
        loads: &[(Quarter, u64, Load)],
    ) {
        let mut budget = rows.declared.unwrap_or(self.budget);
        budget.round_ns = budget.longest_round_ns(self.budget);
        into.longest_round_ns = budget.round_ns;
        let positions = loads.iter().map(|(ours, ..)| self.axis.partition_point(|q| q < ours));
        let positions: Vec<usize> = positions.collect();
        let mut sums: Vec<QuarterSums> = loads.iter().map(|_| QuarterSums::default()).collect();
        for rows in rows.maps.chunk_by(|a, b| a.0.index == b.0.index) {
            let map = rows[0].0.index;
            let mut index = 0;
            let has_cost = rows.iter().any(|(.., quarters)| {
                quarters
                    .entries()
                    .iter()
                    .any(|(_, figures)| figures.cost_ns() > 0 || figures.ticks.count > 0)
            });
            let mut kept = has_cost.then(|| into.maps.entry(map).or_default());
            each_quarter(rows, |quarter, figures| {
                index += loads[index..].iter().take_while(|entry| entry.0 < quarter).count();
                let Some((.., whole)) = loads.get(index).filter(|entry| entry.0 == quarter) else {
                    return;
                };
                let load = whole.share(figures.cost_ns() as f64);
                if let Some(kept) = &mut kept {
                    kept.load.push(positions[index], load);
                    if figures.ticks.count > 0 {
                        kept.ticked.insert(quarter.span());
                    }
                }
                sums[index].add(MapShare { map, load, figures: *figures });
            });
        }
        for (&(quarter, rounds, whole), sums) in loads.iter().zip(sums) {
            let observed_ms = server.observed.ms_within(quarter.span());
            let mut load = QuarterLoad {
                quarter,
                load: whole.total(),
                other_load: whole.share(whole.other_ns),
                players: (observed_ms > 0).then(|| sums.player_ms as f64 / observed_ms as f64),
                rounds,
                available_ns: whole.available_ns,
                running_ms: server.running.ms_within(quarter.span()),
                ..QuarterLoad::default()
            };
            if let Some(timed) = rows.rounds.get(quarter).filter(|timed| timed.ticks.count > 0) {
                let maps = MapTime {
                    cost_ns: whole.maps_ns,
                    loading_ns: server.loading_ns.get(&quarter).copied().unwrap_or(0.0),
                    work_ns: sums.work_ns,
                    longest_ticks_ns: sums.longest_ticks_ns,
                    slowest_tick_ns: sums.slowest.map_or(0, |map| map.figures.ticks.max_ns) as f64,
                };
                let stalls = rows.stalls.get(&quarter).map_or(&[][..], Vec::as_slice);
                load.add_rounds(timed, budget, &maps, stalls);
            }
            let QuarterSums { heaviest, slowest, .. } = sums;
            into.quarters.push(QuarterLoad { heaviest, slowest, ..load });
        }
    }
}

impl QuarterSums {
    fn add(&mut self, share: MapShare) {
        let figures = share.figures;
        self.work_ns += figures.work_ns as f64;
        self.longest_ticks_ns += figures.ticks.max_ns as f64;
        self.player_ms = self.player_ms.saturating_add(figures.player_ms);
        if figures.ticks.max_ns > self.slowest.map_or(0, |map| map.figures.ticks.max_ns) {
            self.slowest = Some(share);
        }
        if share.load > self.heaviest.get(HEAVIEST_KEPT - 1).map_or(0.0, |last| last.load) {
            self.heaviest.truncate(HEAVIEST_KEPT - 1);
            let place = self.heaviest.partition_point(|held| held.load >= share.load);
            self.heaviest.insert(place, share);
        }
    }
}

/// Visits the quarter hours of some rows, merged, in order.
fn each_quarter(rows: &[LoopShare], mut visit: impl FnMut(Quarter, &MapQuarter)) {
    let mut merged = Quarters::default();
    let quarters: &Quarters<_> = if let [(_, _, only)] = rows {
        only
    } else {
        rows.iter().for_each(|(.., quarters)| merged.merge(quarters));
        &merged
    };
    quarters.entries().iter().for_each(|(quarter, figures)| visit(*quarter, figures));
}
