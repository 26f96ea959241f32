//! Maps, servers and their loads, with the names taken off.

use std::borrow::Cow;

use crate::core::{Series, highest};

/// Up to this many maps, a plan is worked for until it is exact.
const SMALL: usize = 40;
/// A quarter hour is held against this many heavier ones, which bounds the work of thinning.
const RIVALS: usize = 256;

/// A map that may be moved.
#[derive(Clone, Debug, Default)]
pub(crate) struct MovableMap<'a> {
    /// The server that has it now.
    pub home: usize,
    pub load: Cow<'a, Series>,
    /// It has a boss, or may have one, that a move could make respawn early.
    pub is_risky: bool,
    /// Other items, each with the journeys between the two, both ways.
    pub travel: Vec<(usize, u64)>,
}

/// A server that exists.
#[derive(Clone, Debug)]
pub(crate) struct PlanServer {
    /// The load that no move takes off it, at each position of the time axis.
    pub fixed: Vec<f64>,
    pub takes_maps: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct PlacementProblem<'a> {
    pub items: Vec<MovableMap<'a>>,
    pub servers: Vec<PlanServer>,
    pub quarters: usize,
    /// How many times as fast as the others a new server is.
    pub new_speed: f64,
}

impl PlacementProblem<'_> {
    pub fn is_small(&self) -> bool {
        self.items.len() <= SMALL
    }

    /// Servers past the last that exists are new ones.
    pub fn takes_maps(&self, server: usize) -> bool {
        self.servers.get(server).is_none_or(|server| server.takes_maps)
    }

    /// What an item's load is multiplied by on a server.
    pub fn slowness(&self, server: usize) -> f64 {
        if server < self.servers.len() { 1.0 } else { 1.0 / self.new_speed }
    }

    /// So many servers, counted in those that exist.
    pub fn capacity(&self, servers: usize) -> f64 {
        (0..servers).map(|server| 1.0 / self.slowness(server)).sum()
    }

    /// The fixed loads of so many servers.
    pub fn fixed(&self, servers: usize) -> Vec<Vec<f64>> {
        let mut fixed: Vec<_> = self.servers.iter().map(|server| server.fixed.clone()).collect();
        fixed.resize(servers, vec![0.0; self.quarters]);
        fixed
    }

    /// Each server's load with the items where `server_of` puts them.
    pub fn totals(&self, servers: usize, server_of: &[usize]) -> Vec<Vec<f64>> {
        let mut totals = self.fixed(servers);
        for (item, server) in self.items.iter().zip(server_of) {
            item.load.add_to(&mut totals[*server], self.slowness(*server));
        }
        totals
    }

    pub fn homes(&self) -> Vec<usize> {
        self.items.iter().map(|item| item.home).collect()
    }

    /// The load of the whole world at its worst.
    pub fn world_peak(&self) -> f64 {
        let mut world = vec![0.0; self.quarters];
        self.items.iter().for_each(|item| item.load.add_to(&mut world, 1.0));
        for server in &self.servers {
            world.iter_mut().zip(&server.fixed).for_each(|(total, fixed)| *total += fixed);
        }
        highest(world.into_iter().enumerate()).1
    }

    /// The same with no single load over a limit. A map too heavy for any server then fills one,
    /// and the rest can still be planned.
    pub fn capped(&self, limit: f64) -> PlacementProblem<'_> {
        let most = limit * self.new_speed.max(1.0);
        let items = self.items.iter().map(|item| {
            let load = if item.load.peak().1 > most {
                Cow::Owned(item.load.entries().map(|(at, load)| (at, load.min(most))).collect())
            } else {
                Cow::Borrowed(&*item.load)
            };
            MovableMap { load, travel: item.travel.clone(), ..*item }
        });
        let servers = self.servers.iter().map(|server| PlanServer {
            fixed: server.fixed.iter().map(|load| load.min(limit)).collect(),
            ..*server
        });
        PlacementProblem { items: items.collect(), servers: servers.collect(), ..*self }
    }

    /// A small problem without the quarter hours in which every load is at most what it is in one
    /// other. Those are no server's worst under any plan.
    pub fn thinned(&self) -> Option<PlacementProblem<'static>> {
        if !self.is_small() {
            return None;
        }
        let loads_at = |at: usize| -> Vec<f64> {
            let fixed = self.servers.iter().map(|server| server.fixed[at]);
            self.items.iter().map(|item| item.load.at(at)).chain(fixed).collect()
        };
        let mut all: Vec<(f64, Vec<f64>)> =
            (0..self.quarters).map(loads_at).map(|loads| (loads.iter().sum(), loads)).collect();
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut kept: Vec<Vec<f64>> = Vec::new();
        for (_, loads) in all {
            let covers = |rival: &Vec<f64>| rival.iter().zip(&loads).all(|(a, b)| a >= b);
            if !kept.iter().take(RIVALS).any(covers) {
                kept.push(loads);
            }
        }
        let column = |index: usize| kept.iter().map(move |loads| loads[index]);
        let items = self.items.iter().enumerate().map(|(index, item)| MovableMap {
            load: Cow::Owned(column(index).enumerate().collect()),
            travel: item.travel.clone(),
            ..*item
        });
        let servers = self.servers.iter().enumerate().map(|(index, server)| PlanServer {
            fixed: column(self.items.len() + index).collect(),
            ..*server
        });
        Some(PlacementProblem {
            items: items.collect(),
            servers: servers.collect(),
            quarters: kept.len(),
            ..*self
        })
    }
}
