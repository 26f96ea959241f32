//! Folds stored days into a history, one at a time, so that a year need not be held whole.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use foldhash::HashMap;
use maplens_summary::{
    DayRows, Intervals, MapDay, MapDayKey, Merge, Origin, RunKey, ServerDay, Span, Timestamp,
    Totals, Window,
};

use super::scope::Shown;
use super::{CostSums, History, Hosting, MapHistory, RunHistory, Scope, ServerHistory};

#[derive(Default)]
struct MapSums {
    summary: MapDay,
    cost: CostSums,
    hosts: BTreeMap<Arc<str>, Hosting>,
}

/// A [`History`] in the making.
pub struct HistoryBuilder<'a> {
    scope: &'a Scope,
    window: Window,
    runs: BTreeMap<RunKey, ServerDay>,
    maps: Vec<MapSums>,
    /// By server, of all its maps: what a server measures does not depend on the maps chosen.
    map_totals: BTreeMap<Arc<str>, Totals>,
}

impl<'a> HistoryBuilder<'a> {
    pub(super) fn new(scope: &'a Scope, window: Window) -> Self {
        let maps = scope.shown.iter().map(|_| MapSums::default()).collect();
        Self { scope, window, runs: BTreeMap::new(), maps, map_totals: BTreeMap::new() }
    }

    /// Takes in a day. One outside the window is left out.
    pub fn add(&mut self, day: &DayRows) {
        if !self.window.contains(day.day) {
            return;
        }
        let scope = self.scope;
        for (key, summary) in &day.servers {
            if scope.selects(&key.run.server, &key.content_version) {
                self.runs.entry(key.run.clone()).or_default().merge(summary);
            }
        }
        let selected =
            day.maps.iter().filter(|(key, _)| scope.selects(&key.server, &key.content_version));
        for (key, row) in selected.clone() {
            self.map_totals.entry(key.server.clone()).or_default().merge(&row.totals);
        }
        let mut rows: Vec<(usize, &(MapDayKey, MapDay))> =
            selected.filter_map(|row| Some((*scope.slots.get(&row.0.map)?, row))).collect();
        rows.sort_by_key(|(slot, _)| *slot);
        for rows in rows.chunk_by(|a, b| a.0 == b.0) {
            let slot = rows[0].0;
            let running = |map: &MapDayKey| {
                let runs = day.servers.iter().filter(|(key, _)| {
                    (&key.run.server, &key.content_version) == (&map.server, &map.content_version)
                        && scope.names(&key.run, slot)
                });
                union(runs.map(|(_, server)| &server.running))
            };
            let sums = &mut self.maps[slot];
            let is_template = scope.shown[slot].facts.is_template;
            sums.cost.add_day(rows.iter().map(|(_, row)| *row), running, is_template);
            for (_, (key, row)) in rows {
                sums.add(key, row, scope.selection.keep_quarters);
            }
        }
    }

    /// The history of the days taken in.
    pub fn finish(self) -> History {
        let Self { scope, window, runs, maps, map_totals } = self;
        let servers = servers_of(&runs, &map_totals);
        let mut runs_of: Vec<Vec<usize>> = vec![Vec::new(); maps.len()];
        for (index, run) in runs.keys().enumerate() {
            scope
                .named_by
                .get(run)
                .into_iter()
                .flatten()
                .for_each(|slot| runs_of[*slot].push(index));
        }
        let runs: Vec<(&RunKey, &ServerDay)> = runs.iter().collect();
        // Most maps are named by the same runs, and so share their timelines.
        let mut timelines = HashMap::<(Vec<usize>, Span), Timelines>::default();

        let maps =
            maps.into_iter().zip(&scope.shown).zip(runs_of).map(|((sums, shown), named_by)| {
                let MapSums { mut summary, cost, mut hosts } = sums;
                let listed = listed_span(scope, shown);
                let Timelines { observed, running } = timelines
                    .entry((named_by, listed))
                    .or_insert_with_key(|(named_by, _)| Timelines::of(&runs, named_by, listed));
                for (server, running) in running {
                    hosts.entry(server.clone()).or_default().running = running.clone();
                }
                summary.occupied = match &mut Vec::from_iter(hosts.values_mut())[..] {
                    [only] => take(&mut only.occupied),
                    several => union(several.iter().map(|host| &host.occupied)),
                };
                let hosts = hosts.into_iter().filter_map(|(name, host)| {
                    let server = servers.binary_search_by(|server| server.name.cmp(&name)).ok()?;
                    Some(Hosting { server, ..host })
                });
                for (from, count) in take(&mut summary.transitions) {
                    let from =
                        scope.index_of(&from).map_or(&*from, |slot| scope.shown[slot].name.key());
                    if from != shown.name.key() {
                        *summary.transitions.entry(from.to_owned()).or_default() += count;
                    }
                }
                MapHistory {
                    name: shown.name.clone(),
                    facts: shown.facts,
                    has_boss: shown.has_boss,
                    pin: shown.pin,
                    observed: observed.clone(),
                    summary,
                    cost,
                    hosts: hosts.collect(),
                }
            });
        let maps = maps.collect();
        let observed = union(servers.iter().map(|server| &server.summary.observed));
        History { calendar: scope.calendar, window, observed, servers, maps }
    }
}

impl MapSums {
    fn add(&mut self, key: &MapDayKey, row: &MapDay, keep_quarters: bool) {
        let summary = &mut self.summary;
        summary.totals.merge(&row.totals);
        summary.players.merge(&row.players);
        summary.tick_histogram.merge(&row.tick_histogram);
        Merge::merge(&mut summary.transitions, &row.transitions);
        let host = self.hosts.entry(key.server.clone()).or_default();
        host.totals.merge(&row.totals);
        host.occupied.merge(&row.occupied);
        host.lifecycle.merge(&row.lifecycle);
        if keep_quarters {
            host.quarters.merge(&row.quarters);
        }
    }
}

/// When a map was observed, and when each server that names it was running.
struct Timelines {
    observed: Arc<Intervals>,
    running: BTreeMap<Arc<str>, Arc<Intervals>>,
}

impl Timelines {
    fn of(runs: &[(&RunKey, &ServerDay)], named_by: &[usize], listed: Span) -> Self {
        let mut observed = Intervals::default();
        let mut running = BTreeMap::<Arc<str>, Arc<Intervals>>::new();
        for (index, (key, run)) in runs.iter().enumerate() {
            let is_named = named_by.binary_search(&index).is_ok();
            // A poll lists everyone, so it also observes the catalog's maps that nobody is on.
            let bounds = match (is_named, key.origin) {
                (true, _) => ALL_TIME,
                (false, Origin::Presence) if run.observed.ms_within(listed) > 0 => listed,
                (false, _) => continue,
            };
            observed.merge(&run.observed.within(bounds).collect());
            let server = Arc::make_mut(running.entry(key.server.clone()).or_default());
            server.merge(&run.running.within(bounds).collect());
        }
        Self { observed: observed.into(), running }
    }
}

const ALL_TIME: Span = Span { start: Timestamp(i64::MIN), end: Timestamp(i64::MAX) };

/// When the catalog listed a map.
fn listed_span(scope: &Scope, shown: &Shown) -> Span {
    if shown.facts.catalog.is_none() {
        return Span::new(Timestamp(0), Timestamp(0));
    }
    let midnight = |day| scope.calendar.span_of(day).start;
    let (added, retired) = (shown.facts.added_on, shown.facts.retired_on);
    Span::new(added.map_or(ALL_TIME.start, midnight), retired.map_or(ALL_TIME.end, midnight))
}

fn servers_of(
    runs: &BTreeMap<RunKey, ServerDay>,
    map_totals: &BTreeMap<Arc<str>, Totals>,
) -> Vec<ServerHistory> {
    let mut servers = BTreeMap::<&Arc<str>, ServerHistory>::new();
    for (key, run) in runs {
        let server = servers.entry(&key.server).or_default();
        server.name = key.server.clone();
        server.summary.merge(run);
        server.runs.push(RunHistory { origin: key.origin, running: run.running.clone() });
    }
    let mut servers: Vec<_> = servers.into_values().collect();
    for server in &mut servers {
        server.map_totals = map_totals.get(&server.name).copied().unwrap_or_default();
        server.runs.sort_by_key(|run| run.running.extent().map(|span| span.start));
    }
    servers
}

fn union<'a>(sets: impl Iterator<Item = &'a Intervals>) -> Intervals {
    let mut all = Intervals::default();
    sets.for_each(|set| all.merge(set));
    all
}
