//! Branch and bound over the moves.
//!
//! While a server is over the limit at some time, one of the maps that load it then must go. Trying
//! each in turn, and holding the ones already tried where they are, meets every plan without a
//! needless move exactly once.

use super::Effort;
use super::placement::Placement;

/// What a step costs besides its passes over the time axis, in the unit of [`Effort`].
const STEP_EFFORT: usize = 100;

struct Search<'a, 'e> {
    plan: Placement<'a>,
    /// The load on each server that this branch will not take off it again.
    settled: Vec<Vec<f64>>,
    is_settled: Vec<bool>,
    /// The servers that exist or have been given a map. Empty new ones are all alike.
    in_use: usize,
    best: Option<Placement<'a>>,
    effort: &'e mut Effort,
}

/// A server over the limit.
struct Overload {
    server: usize,
    excess: f64,
    /// The maps that may still leave it, heaviest first in its worst quarter hour.
    candidates: Vec<(usize, f64)>,
}

impl Overload {
    /// The fewest moves that could end it, without the first few candidates.
    fn fewest_moves(&self, skipped: usize) -> Option<usize> {
        let mut left = self.excess;
        let last = self.candidates[skipped..].iter().position(|(_, load)| {
            left -= load;
            left <= 0.0
        });
        last.map(|index| index + 1)
    }
}

/// The best plan found from today's layout, given one to beat, and whether it is certain that none
/// has fewer moves (or, without a plan, that there is none).
pub(super) fn search<'a>(
    today: Placement<'a>,
    best: Option<Placement<'a>>,
    effort: &mut Effort,
) -> (Option<Placement<'a>>, bool) {
    let mut search = Search {
        settled: today.problem.fixed(today.totals.len()),
        is_settled: vec![false; today.server_of.len()],
        in_use: today.problem.servers.len(),
        plan: today,
        best,
        effort,
    };
    let bound: Option<usize> = search.overloads().iter().map(|over| over.fewest_moves(0)).sum();
    search.descend();
    let meets_bound = search.best.as_ref().map(|best| best.price.moves) == bound;
    let is_certain = meets_bound || !search.effort.is_spent();
    (search.best, is_certain)
}

impl Search<'_, '_> {
    fn overloads(&mut self) -> Vec<Overload> {
        let plan = &self.plan;
        let mut overloads = Vec::new();
        // A new server holds only settled maps, which fit.
        for server in 0..plan.problem.servers.len() {
            let (at, load) = plan.worst(server);
            self.effort.spend(plan.problem.quarters);
            if load > plan.limit {
                let mut candidates = plan.heaviest(server, at);
                candidates.retain(|(item, _)| !self.is_settled[*item]);
                self.effort.spend(20 * plan.server_of.len());
                overloads.push(Overload { server, excess: load - plan.limit, candidates });
            }
        }
        overloads
    }

    fn descend(&mut self) {
        self.effort.spend(STEP_EFFORT);
        let overloads = self.overloads();
        let Some((overload, others)) = overloads.split_first() else {
            return self.keep_if_best();
        };
        let Some(elsewhere) = others.iter().map(|over| over.fewest_moves(0)).sum::<Option<usize>>()
        else {
            return;
        };
        let mut tried = 0;
        let mut held = 0;
        for &(item, _) in &overload.candidates {
            let here = overload.fewest_moves(tried);
            if here.is_none_or(|here| self.is_hopeless(here + elsewhere)) {
                break;
            }
            self.is_settled[item] = true;
            tried += 1;
            self.try_moving(item);
            if !self.settle(item, overload.server) {
                break;
            }
            held += 1;
        }
        for (index, &(item, _)) in overload.candidates[..tried].iter().enumerate() {
            self.is_settled[item] = false;
            if index < held {
                self.unsettle(item, overload.server);
            }
        }
    }

    fn keep_if_best(&mut self) {
        if self.best.as_ref().is_none_or(|best| self.plan.price <= best.price) {
            self.effort.spend(2 * self.plan.totals.len() * self.plan.problem.quarters);
        }
        if self.best.as_ref().is_none_or(|best| self.plan.beats(best)) {
            self.best = Some(self.plan.clone());
        }
    }

    fn is_hopeless(&self, more_moves: usize) -> bool {
        let least = (self.plan.price.moves + more_moves, self.plan.price.risky_moves);
        self.effort.is_spent()
            || self
                .best
                .as_ref()
                .is_some_and(|best| least > (best.price.moves, best.price.risky_moves))
    }

    fn try_moving(&mut self, item: usize) {
        let home = self.plan.server_of[item];
        let in_use = self.in_use;
        for to in 0..self.plan.totals.len().min(in_use + 1) {
            let is_open = to != home && self.plan.problem.takes_maps(to);
            if is_open && !self.effort.is_spent() && self.settle(item, to) {
                self.in_use = in_use.max(to + 1);
                self.plan.shift(item, to);
                self.descend();
                self.plan.shift(item, home);
                self.in_use = in_use;
                self.unsettle(item, to);
            }
        }
    }

    /// Holds an item on a server, unless what is held there already leaves no room.
    fn settle(&mut self, item: usize, server: usize) -> bool {
        let load = &self.plan.problem.items[item].load;
        self.effort.spend(3 * load.len());
        let slowness = self.plan.problem.slowness(server);
        let fits = load.fits(&self.settled[server], slowness, self.plan.limit);
        if fits {
            load.add_to(&mut self.settled[server], slowness);
        }
        fits
    }

    fn unsettle(&mut self, item: usize, server: usize) {
        let problem = self.plan.problem;
        problem.items[item].load.add_to(&mut self.settled[server], -problem.slowness(server));
    }
}
