//! Works out loads as stored days stream by, so that their rows need not be kept.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use maplens_summary::{
    DayRows, Intervals, MapDay, MapFacts, MapName, MapQuarter, Merge, Quarter, Quarters,
    ServerQuarter, millis,
};

use super::{Loads, MapShare, QuarterLoad, ServerLoad};
use crate::history::Scope;
use crate::{History, Settings};

/// Enough to tell one heavy map from a crowd of them.
const HEAVIEST_KEPT: usize = 5;

/// [`Loads`] in the making. It needs days read with `Parts::quarters`, in order.
pub struct LoadRecorder<'a> {
    scope: &'a Scope,
    maps: &'a BTreeMap<MapName, MapFacts>,
    budget_ns: u64,
    threads: f64,
    axis: Vec<Quarter>,
    aliased: BTreeSet<usize>,
    servers: BTreeMap<Arc<str>, ServerLoad>,
}

/// A server's rows of one day.
#[derive(Default)]
struct Rows<'a> {
    whole: Quarters<ServerQuarter>,
    observed: Intervals,
    /// With each map's place in the history, by that and then by stored name.
    maps: Vec<(usize, &'a MapName, &'a MapDay)>,
}

/// What a quarter hour's maps add up to.
#[derive(Default)]
struct Sums {
    cost_ns: f64,
    work_ns: f64,
    longest_ticks_ns: f64,
    player_ms: i64,
    heaviest: Vec<MapShare>,
    slowest: Option<MapShare>,
}

impl<'a> LoadRecorder<'a> {
    /// For the scope of a history, and the stored maps that the scope was made from.
    pub fn new(
        scope: &'a Scope,
        maps: &'a BTreeMap<MapName, MapFacts>,
        settings: &Settings,
    ) -> Self {
        Self {
            scope,
            maps,
            budget_ns: settings.tick_budget.as_nanos().try_into().unwrap_or(u64::MAX).max(1),
            threads: settings.tick_threads.max(1).into(),
            axis: Vec::new(),
            aliased: BTreeSet::new(),
            servers: BTreeMap::new(),
        }
    }

    /// Takes in the next day.
    pub fn add(&mut self, day: &DayRows) {
        let mut servers = BTreeMap::<&Arc<str>, Rows>::new();
        for (key, row) in &day.servers {
            let rows = servers.entry(&key.run.server).or_default();
            rows.whole.merge(&row.quarters);
            rows.observed.merge(&row.observed);
        }
        let mut names = HashMap::default();
        for (key, row) in &day.maps {
            if let Some(map) = self.scope.index_of(key.map.key()) {
                if *names.entry(map).or_insert(&key.map) != &key.map {
                    self.aliased.insert(map);
                }
                servers.entry(&key.server).or_default().maps.push((map, &key.map, row));
            }
        }
        for rows in servers.values_mut() {
            rows.maps.sort_by_key(|(map, name, _)| (*map, *name));
        }
        let rounds: Vec<_> = servers.values().map(|rows| self.rounds(rows)).collect();
        let mut ticked: Vec<Quarter> = rounds.iter().flatten().map(|entry| entry.0).collect();
        ticked.sort_unstable();
        ticked.dedup();
        self.axis.extend(ticked);
        for ((name, rows), rounds) in servers.into_iter().zip(rounds) {
            self.add_server(name, &rows, &rounds);
        }
    }

    /// The loads of a history's servers.
    pub fn finish(mut self, history: &History) -> Loads {
        let servers = history.servers.iter().map(|server| ServerLoad {
            name: server.name.clone(),
            ..self.servers.remove(&server.name).unwrap_or_default()
        });
        Loads { servers: servers.collect(), axis: self.axis, aliased: self.aliased }
    }

    /// The rounds of each quarter hour that had any.
    fn rounds(&self, rows: &Rows) -> Vec<(Quarter, u64)> {
        // In order of trust: the whole server's ticks, a map's, a template's. A template ticks
        // once a round for each of its instances.
        let mut counts = Quarters::<[u64; 3]>::default();
        for (quarter, whole) in rows.whole.entries() {
            counts.at(*quarter)[0] = whole.ticks.count;
        }
        for rows in rows.maps.chunk_by(|a, b| a.1 == b.1) {
            let is_template = self.maps.get(rows[0].1).is_some_and(|facts| facts.is_template);
            each_quarter(rows, |quarter, figures| {
                let most = &mut counts.at(quarter)[1 + usize::from(is_template)];
                *most = figures.ticks.count.max(*most);
            });
        }
        let best = |counts: &[u64; 3]| counts.iter().copied().find(|count| *count > 0);
        let counts = counts.entries().iter();
        counts.filter_map(|(quarter, counts)| Some((*quarter, best(counts)?))).collect()
    }

    fn add_server(&mut self, name: &Arc<str>, rows: &Rows, rounds: &[(Quarter, u64)]) {
        let round_ns = self.budget_ns as f64 * self.threads;
        let positions = rounds.iter().map(|(ours, _)| self.axis.partition_point(|q| q < ours));
        let positions: Vec<usize> = positions.collect();
        let mut sums: Vec<Sums> = rounds.iter().map(|_| Sums::default()).collect();
        let mut server = self.servers.remove(name).unwrap_or_default();
        for rows in rows.maps.chunk_by(|a, b| a.0 == b.0) {
            let map = rows[0].0;
            let kept = server.maps.entry(map).or_default();
            let mut index = 0;
            each_quarter(rows, |quarter, figures| {
                index += rounds[index..].iter().take_while(|entry| entry.0 < quarter).count();
                let Some((_, rounds)) = rounds.get(index).filter(|entry| entry.0 == quarter) else {
                    return;
                };
                let load = figures.cost_ns() as f64 / (*rounds as f64 * round_ns);
                kept.load.push(positions[index], load);
                if figures.ticks.count > 0 {
                    kept.ticked.insert(quarter.span());
                }
                sums[index].add(MapShare { map, load, figures: *figures });
            });
        }
        for (&(quarter, rounds), sums) in rounds.iter().zip(sums) {
            let observed_ms = rows.observed.ms_within(quarter.span());
            let mut load = QuarterLoad {
                quarter,
                load: sums.cost_ns / (rounds as f64 * round_ns),
                players: (observed_ms > 0).then(|| sums.player_ms as f64 / observed_ms as f64),
                rounds,
                ..QuarterLoad::default()
            };
            if let Some(whole) = rows.whole.get(quarter).filter(|whole| whole.ticks.count > 0) {
                self.add_whole_tick(&mut load, whole, &sums);
            }
            server.quarters.push(QuarterLoad {
                heaviest: sums.heaviest,
                slowest: sums.slowest,
                ..load
            });
        }
        self.servers.insert(name.clone(), server);
    }

    fn add_whole_tick(&self, load: &mut QuarterLoad, whole: &ServerQuarter, sums: &Sums) {
        let (ticks, rounds) = (whole.ticks, whole.ticks.count as f64);
        let mean_ns = ticks.total_ns as f64 / rounds;
        let unaccounted_ns = (mean_ns - sums.cost_ns / rounds / self.threads).max(0.0);
        // The maximum is exact, and the histogram is not.
        let counted = whole.tick_histogram.count_above(self.budget_ns).clamp(1, ticks.count);
        load.overruns = Some(if ticks.max_ns > self.budget_ns { counted } else { 0 });
        load.mean_tick_ms = Some(mean_ns / 1e6);
        load.worst_tick_ms = Some(millis(ticks.max_ns));
        load.unaccounted_ms = Some(unaccounted_ns / 1e6);
        load.unaccounted_overrun_share = if mean_ns > self.budget_ns as f64 {
            unaccounted_ns / mean_ns
        } else {
            // Means say nothing of a spike. At most, every map had its longest tick in that round.
            let longest_ns = sums.slowest.map_or(0, |map| map.figures.ticks.max_ns) as f64;
            let all_ns = (sums.longest_ticks_ns + sums.work_ns / rounds) / self.threads;
            (1.0 - all_ns.max(longest_ns) / ticks.max_ns.max(1) as f64).max(0.0)
        };
    }
}

impl Sums {
    fn add(&mut self, share: MapShare) {
        let figures = share.figures;
        self.cost_ns += figures.cost_ns() as f64;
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
fn each_quarter(rows: &[(usize, &MapName, &MapDay)], mut visit: impl FnMut(Quarter, &MapQuarter)) {
    let mut merged = Quarters::default();
    let quarters = if let [(_, _, only)] = rows {
        &only.quarters
    } else {
        rows.iter().for_each(|(_, _, row)| merged.merge(&row.quarters));
        &merged
    };
    quarters.entries().iter().for_each(|(quarter, figures)| visit(*quarter, figures));
}
