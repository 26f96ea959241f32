//! Works out loads as stored days stream by, so that their rows need not be kept.

use std::collections::BTreeMap;
use std::sync::Arc;

use maplens_summary::{
    Activity, Budget, DayRows, Intervals, Load, MapDay, MapName, MapQuarter, Merge, Quarter,
    Quarters, ServerQuarter, millis,
};

use super::{Loads, MapShare, QuarterLoad, ServerLoad};
use crate::model::scope::Stored;
use crate::model::{History, Scope, Settings};

/// Enough to tell one heavy map from a crowd of them.
const HEAVIEST_KEPT: usize = 5;

/// [`Loads`] in the making. It needs days read with `Parts::quarters`, in order.
pub(in crate::model) struct LoadRecorder<'a> {
    scope: &'a Scope,
    budget: Budget,
    axis: Vec<Quarter>,
    servers: BTreeMap<Arc<str>, ServerLoad>,
}

type MapRow<'a> = (Stored, &'a MapName, &'a MapDay);

/// A server's rows of one day.
#[derive(Default)]
struct Rows<'a> {
    whole: Quarters<ServerQuarter>,
    running: Intervals,
    observed: Intervals,
    /// By the map's place in the history, and then by its stored name.
    maps: Vec<MapRow<'a>>,
}

/// What a quarter hour's maps add up to.
#[derive(Default)]
struct Sums {
    work_ns: f64,
    longest_ticks_ns: f64,
    player_ms: i64,
    heaviest: Vec<MapShare>,
    slowest: Option<MapShare>,
}

impl<'a> LoadRecorder<'a> {
    pub fn new(scope: &'a Scope, settings: &Settings) -> Self {
        Self { scope, budget: settings.budget(), axis: Vec::new(), servers: BTreeMap::new() }
    }

    pub fn add(&mut self, day: &DayRows) {
        let mut servers = BTreeMap::<&Arc<str>, Rows>::new();
        for (key, row) in &day.servers {
            let rows = servers.entry(&key.run.server).or_default();
            rows.whole.merge(&row.quarters);
            rows.running.merge(&row.running);
            rows.observed.merge(&row.observed);
        }
        for (key, row) in &day.maps {
            if let Some(map) = self.scope.stored.get(&key.map) {
                servers.entry(&key.server).or_default().maps.push((*map, &key.map, row));
            }
        }
        for rows in servers.values_mut() {
            rows.maps.sort_by_key(|(map, name, _)| (map.index, *name));
        }
        let loads: Vec<_> = servers.values().map(|rows| self.loads(rows)).collect();
        let mut active: Vec<Quarter> = loads.iter().flatten().map(|entry| entry.0).collect();
        active.sort_unstable();
        active.dedup();
        self.axis.extend(active);
        for ((name, rows), loads) in servers.into_iter().zip(loads) {
            self.add_server(name, &rows, &loads);
        }
    }

    pub fn finish(mut self, history: &History) -> Loads {
        let servers = history.servers.iter().map(|server| ServerLoad {
            name: server.name.clone(),
            ..self.servers.remove(&server.name).unwrap_or_default()
        });
        Loads { servers: servers.collect(), axis: self.axis }
    }

    /// The rounds and the load of each quarter hour that has a load.
    fn loads(&self, rows: &Rows) -> Vec<(Quarter, u64, Load)> {
        let mut quarters = Quarters::<Activity>::default();
        for (quarter, whole) in rows.whole.entries() {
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
            let running_ms = rows.running.ms_within(quarter.span());
            let load = Load::of(Activity { running_ms, ..*activity }, self.budget)?;
            Some((*quarter, activity.rounds.rounds(), load))
        });
        loads.collect()
    }

    fn add_server(&mut self, name: &Arc<str>, rows: &Rows, loads: &[(Quarter, u64, Load)]) {
        let positions = loads.iter().map(|(ours, ..)| self.axis.partition_point(|q| q < ours));
        let positions: Vec<usize> = positions.collect();
        let mut sums: Vec<Sums> = loads.iter().map(|_| Sums::default()).collect();
        let mut server = self.servers.remove(name).unwrap_or_default();
        for rows in rows.maps.chunk_by(|a, b| a.0.index == b.0.index) {
            let (map, mut index) = (rows[0].0.index, 0);
            let has_cost = rows.iter().any(|(.., row)| {
                row.quarters.entries().iter().any(|(_, it)| it.cost_ns() > 0 || it.ticks.count > 0)
            });
            let mut kept = has_cost.then(|| server.maps.entry(map).or_default());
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
            let observed_ms = rows.observed.ms_within(quarter.span());
            let mut load = QuarterLoad {
                quarter,
                load: whole.total(),
                other_load: whole.share(whole.other_ns),
                players: (observed_ms > 0).then(|| sums.player_ms as f64 / observed_ms as f64),
                rounds,
                ..QuarterLoad::default()
            };
            if let Some(timed) = rows.whole.get(quarter).filter(|timed| timed.ticks.count > 0) {
                self.add_whole_tick(&mut load, timed, whole.maps_ns, &sums);
            }
            let Sums { heaviest, slowest, .. } = sums;
            server.quarters.push(QuarterLoad { heaviest, slowest, ..load });
        }
        self.servers.insert(name.clone(), server);
    }

    fn add_whole_tick(
        &self,
        load: &mut QuarterLoad,
        whole: &ServerQuarter,
        maps_ns: f64,
        sums: &Sums,
    ) {
        let (budget_ns, threads) = (self.budget.round_ns, f64::from(self.budget.threads.max(1)));
        let (ticks, rounds) = (whole.ticks, whole.ticks.count as f64);
        let mean_ns = ticks.total_ns as f64 / rounds;
        let unaccounted_ns = (mean_ns - maps_ns / rounds / threads).max(0.0);
        // The maximum is exact, and the histogram is not.
        let counted = whole.tick_histogram.count_above(budget_ns).clamp(1, ticks.count);
        load.overruns = Some(if ticks.max_ns > budget_ns { counted } else { 0 });
        load.mean_tick_ms = Some(mean_ns / 1e6);
        load.worst_tick_ms = Some(millis(ticks.max_ns));
        load.unaccounted_ms = Some(unaccounted_ns / 1e6);
        load.unaccounted_overrun_share = if mean_ns > budget_ns as f64 {
            unaccounted_ns / mean_ns
        } else {
            // Means say nothing of a spike. At most, every map had its longest tick in that round.
            let longest_ns = sums.slowest.map_or(0, |map| map.figures.ticks.max_ns) as f64;
            let all_ns = (sums.longest_ticks_ns + sums.work_ns / rounds) / threads;
            (1.0 - all_ns.max(longest_ns) / ticks.max_ns.max(1) as f64).max(0.0)
        };
    }
}

impl Sums {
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
fn each_quarter(rows: &[MapRow], mut visit: impl FnMut(Quarter, &MapQuarter)) {
    let mut merged = Quarters::default();
    let quarters = if let [(_, _, only)] = rows {
        &only.quarters
    } else {
        rows.iter().for_each(|(_, _, row)| merged.merge(&row.quarters));
        &merged
    };
    quarters.entries().iter().for_each(|(quarter, figures)| visit(*quarter, figures));
}
