//! Today's layout: which loop has each map, and the load that would go with it. To the planner,
//! each loop that runs maps is a server.

use std::borrow::Cow;
use std::collections::BTreeMap;

use maplens_summary::{DAY_MS, Quarter, Step};

use super::plan::{MovableMap, MovePlan, PlacementProblem, PlanServer, SLACK};
use crate::core::{
    History, HostAbilities, KnownBosses, Loads, MapLoad, Series, ServerHistory, Settings,
};

pub(super) struct Layout<'a> {
    pub problem: PlacementProblem<'a>,
    /// Each item's place among the history's maps.
    pub maps: Vec<usize>,
    /// Each of the problem's servers' place among the loops.
    pub loops: Vec<usize>,
    /// The loops of servers that run with no player and no cost. They stand in for new ones.
    pub spares: Vec<usize>,
    /// How many maps brought load from a server that had them earlier.
    pub handed_over: usize,
    /// The positions of that load, by the earlier loop and the map.
    handovers: BTreeMap<(usize, usize), Vec<usize>>,
}

impl<'a> Layout<'a> {
    /// Whether every loop is within a limit, with the maps where they are.
    pub fn fits(&self, limit: f64) -> bool {
        let totals = self.problem.totals(self.loops.len(), &self.problem.homes());
        totals.iter().flatten().all(|load| *load <= limit + SLACK)
    }

    /// The plan that moves nothing.
    pub fn today(&self) -> MovePlan {
        MovePlan { server_of: self.problem.homes(), servers: self.loops.len(), is_optimal: true }
    }

    /// For each position, the item that carries what a map cost a loop. Without one, that cost
    /// stays in the loop.
    pub fn carrier(&self, of_loop: usize, map: usize) -> impl Fn(usize) -> Option<usize> {
        let item = self.maps.binary_search(&map).ok();
        let is_home = item.is_some_and(|item| self.home_loop(item) == of_loop);
        let handed = self.handovers.get(&(of_loop, map)).map_or(&[][..], Vec::as_slice);
        move |at| item.filter(|_| is_home || handed.binary_search(&at).is_ok())
    }

    /// Whether a loop gave a map away in the window, or took one.
    pub fn has_changed(&self, of_loop: usize) -> bool {
        self.handovers.keys().any(|(giver, map)| {
            let taker = self.maps.binary_search(map).map(|item| self.home_loop(item));
            *giver == of_loop || taker == Ok(of_loop)
        })
    }

    fn home_loop(&self, item: usize) -> usize {
        self.loops[self.problem.items[item].home]
    }

    pub fn of(history: &History, loads: &'a Loads, settings: &Settings, new_speed: f64) -> Self {
        let keeps_timers = HostAbilities::of(history, settings).is_safe_for_bosses(Step::Move);
        let bosses = KnownBosses::of(history, settings);
        let hostings = loads.hostings();
        let mut fixed = vec![vec![0.0; loads.axis.len()]; loads.loops.len()];
        for (fixed, server) in fixed.iter_mut().zip(&loads.loops) {
            for (at, quarter) in loads.positions(server).into_iter().zip(&server.quarters) {
                fixed[at] = quarter.other_load;
            }
        }
        let mut items = Vec::new();
        let mut handed_over = 0;
        let mut handovers = BTreeMap::new();
        for (index, hostings) in &hostings {
            let map = &history.maps[*index];
            let (home, own) = hostings[0];
            let mut load = Cow::Borrowed(&own.load);
            for (server, other) in &hostings[1..] {
                if map.facts.is_template {
                    other.load.add_to(&mut fixed[*server], 1.0);
                    continue;
                }
                let mut earlier = earlier_load(&load, other, &loads.axis, &mut fixed[*server]);
                if !earlier.is_empty() {
                    let positions = Vec::from_iter(earlier.iter().map(|(at, _)| *at));
                    handovers.insert((*server, *index), positions);
                    earlier.extend(load.entries());
                    earlier.sort_by_key(|(at, _)| *at);
                    load = Cow::Owned(earlier.into_iter().collect());
                }
            }
            handed_over += usize::from(matches!(load, Cow::Owned(_)));
            let is_risky = !keeps_timers && bosses.has_boss(map) != Some(false);
            items.push(MovableMap { home, load, is_risky, travel: Vec::new() });
        }
        let maps: Vec<usize> = hostings.into_keys().collect();
        add_travel(history, &maps, &mut items);

        let last_report = |server: usize| {
            // An event log's run may be a single instant.
            let last_tick = loads.loops[server].quarters.last().map(|last| last.quarter.start());
            history.servers[loads.loops[server].server]
                .summary
                .running
                .extent()
                .map(|span| span.end)
                .max(last_tick)
        };
        let newest = (0..fixed.len()).filter_map(last_report).max();
        let is_running = |server| last_report(server).map(|end| end + DAY_MS) >= newest;
        let is_planned = |server: &usize| {
            loads.loops[*server].runs_maps
                && !loads.loops[*server].quarters.is_empty()
                && (is_running(*server) || items.iter().any(|item| item.home == *server))
        };
        let servers: Vec<usize> = (0..fixed.len()).filter(is_planned).collect();
        let is_spare = |server: &usize| {
            let ServerHistory { summary, map_totals: used, .. } =
                &history.servers[loads.loops[*server].server];
            is_running(*server)
                && loads.loops[*server].quarters.is_empty()
                && summary.owns_presence()
                && !(used.had_players() || used.cost_ns() > 0 || used.packets() > 0)
        };
        let spares = (0..fixed.len()).filter(is_spare).collect();
        for item in &mut items {
            item.home = servers.partition_point(|server| *server < item.home);
        }
        let planned = servers.iter().map(|server| PlanServer {
            fixed: std::mem::take(&mut fixed[*server]),
            takes_maps: is_running(*server),
        });
        let problem = PlacementProblem {
            items,
            servers: planned.collect(),
            quarters: loads.axis.len(),
            new_speed,
        };
        Self { problem, maps, loops: servers, spares, handed_over, handovers }
    }
}

/// What a map cost while another server ran it. What the other did beside its owner, such as
/// handling its packets, is added to `stays`.
fn earlier_load(
    own: &Series,
    other: &MapLoad,
    axis: &[Quarter],
    stays: &mut [f64],
) -> Vec<(usize, f64)> {
    let mut earlier = Vec::new();
    for (at, load) in other.load.entries() {
        if own.at(at) == 0.0 && other.ticked.contains(axis[at].start()) {
            earlier.push((at, load));
        } else {
            stays[at] += load;
        }
    }
    earlier
}

fn add_travel(history: &History, maps: &[usize], items: &mut [MovableMap]) {
    for (to, map) in maps.iter().enumerate() {
        for (from, journeys) in history.maps[*map].transitions.iter() {
            let from = history.index_of(from).and_then(|from| maps.binary_search(&from).ok());
            if let Some(from) = from.filter(|from| *from != to) {
                items[to].travel.push((from, *journeys));
                items[from].travel.push((to, *journeys));
            }
        }
    }
}
