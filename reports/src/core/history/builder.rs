//! Folds stored days into a history, one at a time, so that a year need not be held whole.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use foldhash::HashMap;
use maplens_summary::{
    Change, Day, DayRows, Intervals, Lifecycle, LifecycleEvent, MapDay, MapDayKey, Merge, RunKey,
    Totals, Window,
};

use super::gateways::{MapDayRow, as_work, is_gateway};
use super::{DailyPeak, History, Hosting, MapHistory, MoveLog, RunHistory, ServerHistory};
use crate::core::Scope;
use crate::core::coverage::{MapCoverage, MapReach, Reach, RunDays};

pub(in crate::core) struct HistoryBuilder<'a> {
    scope: &'a Scope,
    window: Window,
    /// The first day that sets prices, and whether all days do.
    priced: Option<(Day, bool)>,
    runs: BTreeMap<RunKey, RunDays>,
    /// The days on which something shows that a map's players were missed, by the map's place.
    missed: BTreeMap<usize, Intervals>,
    /// Until the end, a hosting's `server` is a place in `map_totals`.
    maps: Vec<MapHistory>,
    /// By server, of all its maps: what a server measures does not depend on the maps chosen.
    map_totals: Vec<(Arc<str>, Totals)>,
    blank_host: Hosting,
    /// `None` if they are not wanted.
    moves: Option<MoveLog>,
}

impl<'a> HistoryBuilder<'a> {
    pub fn new(scope: &'a Scope, window: Window) -> Self {
        let blank = scope.shown.first().map(|first| MapHistory::new(first.name.clone()));
        let mut maps = Vec::with_capacity(scope.shown.len());
        maps.extend(scope.shown.iter().zip(blank.iter().cycle()).map(|(shown, blank)| {
            MapHistory {
                name: shown.name.clone(),
                facts: shown.facts.clone(),
                has_boss: shown.has_boss,
                ..blank.clone()
            }
        }));
        Self {
            scope,
            window,
            priced: None,
            runs: BTreeMap::new(),
            missed: BTreeMap::new(),
            maps,
            map_totals: Vec::new(),
            blank_host: Hosting::default(),
            moves: Some(MoveLog::default()),
        }
    }

    pub fn price_from(&mut self, first: Day, is_every_day: bool) {
        self.priced = Some((first, is_every_day));
    }

    /// They may be read for another purpose, and would take most of a history's memory.
    pub fn leave_out_moves(&mut self) {
        self.moves = None;
    }

    pub fn add(&mut self, day: &DayRows) {
        let scope = self.scope;
        for (key, summary) in &day.servers {
            if scope.selects(&key.run.server, &key.content_version) {
                self.runs.entry(key.run.clone()).or_default().add(summary);
            }
        }
        let gateways = day.servers.iter().filter(|(key, row)| is_gateway(key.run.origin, row));
        let mut gateways = Vec::from_iter(gateways.map(|(key, _)| &key.run.server));
        let mut rows = Vec::new();
        let mut owners_have_cost = false;
        for row in
            day.maps.iter().filter(|(key, _)| scope.selects(&key.server, &key.content_version))
        {
            let server = self.place_of(&row.0.server);
            self.map_totals[server].1.merge(&row.1.totals);
            for (from, moves) in &row.1.transitions {
                if let Some(from) = scope.index_of(from) {
                    self.maps[from].moves_away.merge(moves);
                }
            }
            owners_have_cost |= row.1.totals.cost_ns() > 0 && !gateways.contains(&&row.0.server);
            rows.extend(scope.index_of(row.0.map.key()).map(|index| (index, server, row)));
        }
        // Where nothing else measures cost, a gateway's ticks are all that there is to go by.
        gateways.retain(|_| owners_have_cost);
        rows.sort_by_key(|(index, ..)| *index);
        if let Some(log) = &mut self.moves {
            let moves = rows.iter().map(|(index, _, (_, row))| (*index, &row.moves));
            log.add_day(scope.calendar.span_of(day.day).start, moves, |key| scope.index_of(key));
        }
        for rows in rows.chunk_by(|a, b| a.0 == b.0) {
            self.add_map(day, rows, &gateways);
        }
    }

    fn place_of(&mut self, server: &Arc<str>) -> usize {
        self.map_totals.iter().rposition(|(name, _)| name == server).unwrap_or_else(|| {
            self.map_totals.push((server.clone(), Totals::default()));
            self.map_totals.len() - 1
        })
    }

    /// One map's rows of a day, each with the map's place and its server's.
    fn add_map(
        &mut self,
        day: &DayRows,
        rows: &[(usize, usize, &MapDayRow)],
        gateways: &[&Arc<str>],
    ) {
        let scope = self.scope;
        let index = rows[0].0;
        let running = |map: &MapDayKey| {
            let runs = day.servers.iter().filter(|(key, _)| {
                (&key.run.server, &key.content_version) == (&map.server, &map.content_version)
                    && scope.names(&key.run, index)
                    && !gateways.contains(&&map.server)
            });
            union(runs.map(|(_, server)| &server.running))
        };
        let converted = as_work(&Vec::from_iter(rows.iter().map(|(.., row)| *row)), gateways);
        let map = &mut self.maps[index];
        let bare_rows = converted.iter().map(|row| &**row);
        if has_missed_players(bare_rows.clone()) {
            self.missed.entry(index).or_default().insert(scope.calendar.span_of(day.day));
        }
        add_joint_peak(map, bare_rows.clone());
        let has_cost = bare_rows
            .clone()
            .any(|(_, row)| row.totals.cost_ns() > 0 && !row.quarters.entries().is_empty());
        if has_cost {
            map.cost.add_day(bare_rows.clone(), running, map.facts.is_template);
        }
        if let Some((first, is_every_day)) = self.priced {
            if has_cost && !is_every_day && day.day >= first {
                map.recent_cost.add_day(bare_rows.clone(), running, map.facts.is_template);
            }
            map.daily_peaks.reserve_exact(usize::from(map.daily_peaks.is_empty()));
            map.daily_peaks.extend(daily_peak(bare_rows.clone(), day.day >= first));
        }
        for ((_, server, _), (_, row)) in rows.iter().zip(bare_rows) {
            map.totals.merge(&row.totals);
            map.mob_memory_bytes = map.mob_memory_bytes.max(row.mob_memory_bytes);
            map.players.merge(&row.players);
            map.tick_histogram.add(&row.tick_histogram);
            map.transitions.add(&row.transitions);
            map.phases.add(&row.phases);
            map.parties.add(&row.parties);
            let host = host_on(&mut map.hosts, *server, &self.blank_host);
            if !row.decisions.all().is_empty() {
                host.decisions.merge(&row.decisions);
            }
            host.occupied.merge(&row.occupied);
            host.lifecycle.add(&row.lifecycle);
        }
    }

    pub fn finish(self) -> History {
        let Self { scope, window, runs, missed, mut maps, map_totals, priced, blank_host, moves } =
            self;
        let servers = servers_of(&runs, &map_totals);
        let place = |name: &Arc<str>| servers.binary_search_by(|server| server.name.cmp(name)).ok();
        let process_time = union(servers.iter().map(|server| &server.summary.process_time));
        let no_reach = Reach::default();
        let runs =
            runs.iter().map(|(key, days)| (key, days, scope.reach.get(key).unwrap_or(&no_reach)));
        let runs = Vec::from_iter(runs);
        let mut unseen = Vec::from_iter(runs.iter().map(|(.., reach)| reach.named.as_slice()));
        let mut gaps = BTreeMap::<usize, BTreeMap<usize, Intervals>>::new();
        for (run, (_, days, reach)) in runs.iter().enumerate() {
            for (map, times) in reach.gaps(days, |key| scope.index_of(key)) {
                gaps.entry(map).or_default().insert(run, times);
            }
        }
        // Most maps are named by the same runs, and so share their timelines.
        let mut timelines = HashMap::<MapReach, Timelines>::default();
        for (index, map) in maps.iter_mut().enumerate() {
            let named_by = unseen.iter_mut().enumerate().filter_map(|(run, named)| {
                *named = named.strip_prefix(&[index])?;
                Some((run, runs[run].2.bounds_of(index)))
            });
            let gaps = gaps.remove(&index).unwrap_or_default();
            let Timelines { observed, is_exact, running } = timelines
                .entry(MapReach::new(named_by.collect(), gaps, &map.facts, scope.calendar))
                .or_insert_with_key(|reach| Timelines::of(reach, &runs));
            if let Some((_, true)) = priced {
                map.recent_cost = map.cost.clone();
            }
            map.observed = match missed.get(&index) {
                Some(days) => observed.difference(days).into(),
                None => observed.clone(),
            };
            map.is_observed_exactly = *is_exact;
            map.hosts.retain_mut(|host| {
                place(&map_totals[host.server].0).map(|server| host.server = server).is_some()
            });
            for (server, running) in
                running.iter().filter_map(|(name, time)| Some((place(name)?, time)))
            {
                let host = host_on(&mut map.hosts, server, &blank_host);
                host.running = running.clone();
                if servers[server].summary.process_per_map {
                    host.lifecycle.add(&unloads_between(running, &map.observed));
                }
            }
            map.hosts.sort_by_key(|host| host.server);
            map.occupied = match &mut map.hosts[..] {
                [only] => take(&mut only.occupied),
                several => union(several.iter().map(|host| &host.occupied)),
            };
            let stored = if map.transitions.is_empty() {
                BTreeMap::new()
            } else {
                take(&mut *map.transitions)
            };
            for (from, count) in stored {
                let from = scope.name_of(&from).map_or(&*from, |name| name.key());
                if from != map.name.key() {
                    *map.transitions.entry(from.to_owned()).or_default() += count;
                }
            }
        }
        let observed = servers.iter().map(|server| &server.summary.observed);
        let observed = union(observed.chain([&process_time]));
        let moves = moves.unwrap_or_default();
        History { calendar: scope.calendar, window, observed, servers, maps, moves }
    }
}

/// A map is unloaded when its own process ends, and until the next begins.
fn unloads_between(processes: &Intervals, observed: &Intervals) -> Lifecycle {
    let unloaded = observed.difference(processes);
    let ends = processes.spans().iter().map(|life| life.end).filter(|end| unloaded.contains(*end));
    let events = ends.map(|at| LifecycleEvent {
        at,
        order: 0,
        change: Change::Unloaded,
        on_instance: false,
        before: None,
        players: 0,
    });
    Lifecycle { events: events.collect(), unloaded, ..Lifecycle::default() }
}

fn host_on<'a>(hosts: &'a mut Vec<Hosting>, server: usize, blank: &Hosting) -> &'a mut Hosting {
    let place = hosts.iter().position(|host| host.server == server).unwrap_or_else(|| {
        // Most maps have one host, and room for four would double a large world's size.
        hosts.reserve_exact(1);
        hosts.push(Hosting { server, ..blank.clone() });
        hosts.len() - 1
    });
    &mut hosts[place]
}

fn daily_peak<'a>(rows: impl Iterator<Item = &'a MapDayRow>, is_priced: bool) -> Option<DailyPeak> {
    let (key, row) = rows.max_by_key(|(_, row)| row.totals.peak_players)?;
    let players = row.totals.peak_players;
    let mut quarters = row.quarters.entries().iter().filter(|_| is_priced);
    let from = quarters.find(|(_, figures)| figures.peak_players >= players.div_ceil(2));
    (players > 0).then(|| DailyPeak { day: key.day, players, from: from.map(|(at, _)| *at) })
}

/// Somebody must have been there to kill a mob or to use an NPC.
fn has_missed_players<'a>(mut rows: impl Iterator<Item = &'a MapDayRow> + Clone) -> bool {
    rows.clone().any(|(_, row)| row.totals.mob_kills > 0 || row.totals.npc_interactions > 0)
        && rows.all(|(_, row)| row.totals.visits == 0 && row.occupied.is_empty())
}

/// Where several servers, processes or aliases have players at once, their joint peak is not stored. It is at
/// least their mean number while any are there, and at most the sum of their peaks.
fn add_joint_peak<'a>(map: &mut MapHistory, rows: impl Iterator<Item = &'a MapDayRow> + Clone) {
    let played = rows.map(|(_, row)| &**row).filter(|row| row.totals.peak_players > 0);
    // Processes of one name share a row.
    let has_several = |row: &MapDay| {
        row.totals.player_ms
            > row.occupied.total_ms().saturating_mul(row.totals.peak_players.into())
    };
    if played.clone().nth(1).is_none() && !played.clone().any(has_several) {
        return;
    }
    let occupied_ms = union(played.clone().map(|row| &row.occupied)).total_ms();
    let overlap = played.clone().map(|row| row.occupied.total_ms()).sum::<i64>() > occupied_ms;
    if occupied_ms > 0 && (overlap || played.clone().any(has_several)) {
        let player_ms: f64 = played.clone().map(|row| row.totals.player_ms as f64).sum();
        let at_least = (player_ms / occupied_ms as f64).ceil() as u32;
        let at_most = played.map(|row| row.totals.peak_players).fold(0, u32::saturating_add);
        map.totals.peak_players = map.totals.peak_players.max(at_least);
        map.peak_at_most = map.peak_at_most.max(at_most);
    }
}

/// A map's coverage, in the form that maps share.
struct Timelines {
    observed: Arc<Intervals>,
    is_exact: bool,
    /// By server.
    running: BTreeMap<Arc<str>, Arc<Intervals>>,
}

impl Timelines {
    fn of(map: &MapReach, runs: &[(&RunKey, &RunDays, &Reach)]) -> Self {
        let sources = runs.iter().map(|(key, days, reach)| (*days, key.origin, reach.sees_catalog));
        let MapCoverage { observed, is_exact, running: of_runs } = map.coverage(sources);
        let mut running = BTreeMap::<Arc<str>, Arc<Intervals>>::new();
        for (run, time) in of_runs {
            Arc::make_mut(running.entry(runs[run].0.server.clone()).or_default()).merge(&time);
        }
        Self { observed: observed.into(), is_exact, running }
    }
}

fn servers_of(
    runs: &BTreeMap<RunKey, RunDays>,
    map_totals: &[(Arc<str>, Totals)],
) -> Vec<ServerHistory> {
    let mut servers = BTreeMap::<&Arc<str>, ServerHistory>::new();
    for (key, RunDays { summary: run, .. }) in runs {
        let server = servers.entry(&key.server).or_default();
        server.name = key.server.clone();
        server.summary.merge(run);
        // Losses may be reported for a run that is otherwise unknown.
        if !run.running.is_empty() || !run.drops.any() {
            server.is_gateway =
                is_gateway(key.origin, run) && (server.is_gateway || server.runs.is_empty());
            server.runs.push(RunHistory { origin: key.origin, running: run.running.clone() });
        }
    }
    let mut servers: Vec<_> = servers.into_values().collect();
    for server in &mut servers {
        let own = map_totals.iter().find(|(name, _)| *name == server.name);
        server.map_totals = own.map(|(_, totals)| *totals).unwrap_or_default();
        server.runs.sort_by_key(|run| run.running.extent().map(|span| span.start));
    }
    servers
}

fn union<'a>(sets: impl Iterator<Item = &'a Intervals>) -> Intervals {
    let mut all = Intervals::default();
    sets.for_each(|set| all.merge(set));
    all
}
