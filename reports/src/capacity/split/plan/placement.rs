//! A plan being worked on, and how plans are ranked.

use super::{PlacementProblem, SLACK};
use crate::core::highest;

/// Lower is better, field by field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Price {
    pub moves: usize,
    pub risky_moves: usize,
    /// Journeys between servers, over those of today's layout.
    pub crossings: i128,
}

/// Which server each item is on.
#[derive(Clone)]
pub(super) struct Placement<'a> {
    pub problem: &'a PlacementProblem<'a>,
    /// The most load that a server may have.
    pub limit: f64,
    pub server_of: Vec<usize>,
    /// Each server's load over time.
    pub totals: Vec<Vec<f64>>,
    pub price: Price,
}

impl<'a> Placement<'a> {
    /// Today's layout, with empty servers added to make up a number.
    pub fn today(problem: &'a PlacementProblem<'a>, servers: usize, limit: f64) -> Self {
        let server_of = problem.homes();
        let totals = problem.totals(servers, &server_of);
        Self { problem, limit: limit + SLACK, server_of, totals, price: Price::default() }
    }

    pub fn is_moved(&self, item: usize) -> bool {
        self.server_of[item] != self.problem.items[item].home
    }

    /// A server's worst quarter hour, and its load then.
    pub fn worst(&self, server: usize) -> (usize, f64) {
        highest(self.totals[server].iter().copied().enumerate())
    }

    pub fn peak(&self) -> f64 {
        (0..self.totals.len()).map(|server| self.worst(server).1).fold(0.0, f64::max)
    }

    pub fn has_room(&self, item: usize, server: usize) -> bool {
        let item = &self.problem.items[item];
        (server == item.home || self.problem.takes_maps(server))
            && item.load.fits(&self.totals[server], self.problem.slowness(server), self.limit)
    }

    /// The journeys between an item and those on a server.
    pub fn ties(&self, item: usize, server: usize) -> i128 {
        let travel = self.problem.items[item].travel.iter();
        let there = travel.filter(|(other, _)| self.server_of[*other] == server);
        there.map(|(_, journeys)| i128::from(*journeys)).sum()
    }

    /// Puts an item on a server in name only: the price follows, and the totals do not.
    pub fn relabel(&mut self, item: usize, to: usize) {
        self.price.crossings += self.ties(item, self.server_of[item]) - self.ties(item, to);
        let was_moved = usize::from(self.is_moved(item));
        self.server_of[item] = to;
        let is_moved = usize::from(self.is_moved(item));
        self.price.moves = self.price.moves + is_moved - was_moved;
        if self.problem.items[item].is_risky {
            self.price.risky_moves = self.price.risky_moves + is_moved - was_moved;
        }
    }

    pub fn shift(&mut self, item: usize, to: usize) {
        let load = &self.problem.items[item].load;
        let from = self.server_of[item];
        load.add_to(&mut self.totals[from], -self.problem.slowness(from));
        load.add_to(&mut self.totals[to], self.problem.slowness(to));
        self.relabel(item, to);
    }

    /// Whether it is cheaper than another, or as cheap with a lower peak.
    pub fn beats(&self, other: &Self) -> bool {
        self.price
            .cmp(&other.price)
            .then_with(|| (self.peak() + SLACK).total_cmp(&other.peak()))
            .is_lt()
    }

    /// The items whose home is a server and that cost anything at a time, heaviest then first.
    pub fn heaviest(&self, server: usize, at: usize) -> Vec<(usize, f64)> {
        let own = self.problem.items.iter().enumerate().filter(|(_, item)| item.home == server);
        let loads = own.map(|(index, item)| (index, item.load.at(at)));
        let mut loads: Vec<_> = loads.filter(|(_, load)| *load > 0.0).collect();
        loads.sort_by(|a, b| b.1.total_cmp(&a.1));
        loads
    }
}
