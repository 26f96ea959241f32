//! Folds stored days into a history, one at a time, so that a year need not be held whole.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use foldhash::HashMap;
use maplens_summary::{
    Day, DayRows, Intervals, MapDay, MapDayKey, MapFacts, Merge, Origin, RunKey, ServerDay, Span,
    Timestamp, Totals, Window,
};

use super::gateways::{as_work, is_gateway};
use super::{DailyPeak, History, Hosting, MapHistory, MoveLog, RunHistory, ServerHistory};
use crate::core::Scope;

type Row = (MapDayKey, Box<MapDay>);

pub(in crate::core) struct HistoryBuilder<'a> {
    scope: &'a Scope,
    window: Window,
    /// The first day that sets prices, and whether all days do.
    priced: Option<(Day, bool)>,
    runs: BTreeMap<RunKey, ServerDay>,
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
        let (runs, map_totals, blank_host) = Default::default();
        let moves = Some(MoveLog::default());
        Self { scope, window, priced: None, runs, maps, map_totals, blank_host, moves }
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
                self.runs.entry(key.run.clone()).or_default().merge(summary);
            }
        }
        let gateways = day.servers.iter().filter(|(key, row)| is_gateway(key.run.origin, row));
        let mut gateways = Vec::from_iter(gateways.map(|(key, _)| &key.run.server));
        let (mut rows, mut owners_have_cost) = (Vec::new(), false);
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
    fn add_map(&mut self, day: &DayRows, rows: &[(usize, usize, &Row)], gateways: &[&Arc<str>]) {
        let (scope, index) = (self.scope, rows[0].0);
        let running = |map: &MapDayKey| {
            let runs = day.servers.iter().filter(|(key, _)| {
                (&key.run.server, &key.content_version) == (&map.server, &map.content_version)
                    && scope.names(&key.run, index)
                    && !gateways.contains(&&map.server)
            });
            union(runs.map(|(_, server)| &server.running))
        };
        let converted = as_work(&Vec::from_iter(rows.iter().map(|(.., row)| *row)), gateways);
        let (map, bare_rows) = (&mut self.maps[index], converted.iter().map(|row| &**row));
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
        let Self { scope, window, runs, mut maps, map_totals, priced, blank_host, moves } = self;
        let servers = servers_of(&runs, &map_totals);
        let place = |name: &Arc<str>| servers.binary_search_by(|it| it.name.cmp(name)).ok();
        let runs: Vec<(&RunKey, &ServerDay)> = runs.iter().collect();
        let mut unseen: Vec<&[usize]> = Vec::from_iter(
            runs.iter().map(|(run, _)| scope.named_by.get(run).map_or(&[][..], Vec::as_slice)),
        );
        // Most maps are named by the same runs, and so share their timelines.
        let mut timelines = HashMap::<(Vec<usize>, Span), Timelines>::default();
        for (index, map) in maps.iter_mut().enumerate() {
            let named_by = unseen.iter_mut().enumerate().filter_map(|(run, named)| {
                *named = named.strip_prefix(&[index])?;
                Some(run)
            });
            let Timelines { observed, running } = timelines
                .entry((named_by.collect(), listed_span(scope, &map.facts)))
                .or_insert_with_key(|(named_by, listed)| Timelines::of(&runs, named_by, *listed));
            if let Some((_, true)) = priced {
                map.recent_cost = map.cost.clone();
            }
            map.observed = observed.clone();
            map.hosts.retain_mut(|host| {
                place(&map_totals[host.server].0).map(|server| host.server = server).is_some()
            });
            for (server, running) in running.iter().filter_map(|it| Some((place(it.0)?, it.1))) {
                host_on(&mut map.hosts, server, &blank_host).running = running.clone();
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
        let observed = union(servers.iter().map(|server| &server.summary.observed));
        let moves = moves.unwrap_or_default();
        History { calendar: scope.calendar, window, observed, servers, maps, moves }
    }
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

fn daily_peak<'a>(rows: impl Iterator<Item = &'a Row>, is_priced: bool) -> Option<DailyPeak> {
    let (key, row) = rows.max_by_key(|(_, row)| row.totals.peak_players)?;
    let players = row.totals.peak_players;
    let mut quarters = row.quarters.entries().iter().filter(|_| is_priced);
    let from = quarters.find(|(_, figures)| figures.peak_players >= players.div_ceil(2));
    (players > 0).then(|| DailyPeak { day: key.day, players, from: from.map(|(at, _)| *at) })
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
            // Polls and stays list everyone, so they also observe the catalog's maps that nobody is on.
            let bounds = match (is_named, key.origin) {
                (true, _) => ALL_TIME,
                (false, Origin::Presence | Origin::Counts | Origin::Stays)
                    if run.observed.ms_within(listed) > 0 =>
                {
                    listed
                }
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
fn listed_span(scope: &Scope, facts: &MapFacts) -> Span {
    if facts.catalog.is_none() {
        return Span::new(Timestamp(0), Timestamp(0));
    }
    let midnight = |day| scope.calendar.span_of(day).start;
    let (added, retired) = (facts.added_on, facts.retired_on);
    Span::new(added.map_or(ALL_TIME.start, midnight), retired.map_or(ALL_TIME.end, midnight))
}

fn servers_of(
    runs: &BTreeMap<RunKey, ServerDay>,
    map_totals: &[(Arc<str>, Totals)],
) -> Vec<ServerHistory> {
    let mut servers = BTreeMap::<&Arc<str>, ServerHistory>::new();
    for (key, run) in runs {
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
