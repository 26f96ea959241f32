//! Chooses which maps to move: vector bin packing, with a dimension for each quarter hour.
//!
//! Plans rank by servers, then moves, moves of boss maps, journeys between servers, and peak load.
//!
//! A greedy plan (heaviest maps first) is improved by trades and then by branch and bound, within a
//! fixed amount of work, so the same data always gives the same plan. On small worlds the search
//! ends and the plan is the best there is. `is_optimal` says whether the numbers of servers and
//! moves are proven least.

mod greedy;
mod placement;
mod polish;
mod problem;
mod search;

use placement::Placement;
pub(super) use problem::{MovableMap, PlacementProblem, PlanServer};

/// A load that equals a limit fits, whatever rounding its sum has met.
pub(super) const SLACK: f64 = 1e-9;

/// What one stage of planning may spend: some tenths of a second.
const STAGE_EFFORT: usize = 100_000_000;

/// Work left, in loads looked at. Unlike a clock, it gives the same plan on every machine.
struct Effort(usize);

impl Effort {
    fn spend(&mut self, amount: usize) {
        self.0 = self.0.saturating_sub(amount);
    }

    fn is_spent(&self) -> bool {
        self.0 == 0
    }
}

pub(super) struct MovePlan {
    /// For each item. Servers past those that exist are new.
    pub server_of: Vec<usize>,
    pub servers: usize,
    /// It is certain that no plan has fewer servers, or as many and fewer moves.
    pub is_optimal: bool,
}

impl MovePlan {
    fn of(placement: Placement, is_optimal: bool) -> Self {
        Self { servers: placement.totals.len(), server_of: placement.server_of, is_optimal }
    }
}

/// The plan that brings every server to a limit, on the fewest servers or on a given number. Where
/// that number is too small, it is the plan with the lowest peak.
pub(super) fn plan(problem: &PlacementProblem, limit: f64, servers: Option<usize>) -> MovePlan {
    let thinned = problem.thinned();
    let problem = thinned.as_ref().unwrap_or(problem);
    let capped = problem.capped(limit);
    let Some(servers) = servers else { return on_fewest_servers(&capped, limit) };
    let servers = servers.max(problem.servers.len());
    match fit(&capped, servers, limit, None, &mut Effort(STAGE_EFFORT)) {
        (Some(placement), is_certain) => MovePlan::of(placement, is_certain),
        (None, _) => with_lowest_peak(problem, servers, limit),
    }
}

/// The best placement found on so many servers, and whether that outcome is certain.
fn fit<'a>(
    problem: &'a PlacementProblem,
    servers: usize,
    limit: f64,
    known: Option<Placement<'a>>,
    effort: &mut Effort,
) -> (Option<Placement<'a>>, bool) {
    if problem.world_peak() > problem.capacity(servers) * (limit + SLACK) {
        return (None, true);
    }
    let today = Placement::today(problem, servers, limit);
    let first = greedy::relieve(today.clone(), false).into_iter().chain(known);
    let mut first = first.min_by_key(|placement| placement.price);
    if let Some(first) = &mut first {
        polish::polish(first, &mut Effort(effort.0));
    }
    search::search(today, first, effort)
}

fn on_fewest_servers(problem: &PlacementProblem, limit: f64) -> MovePlan {
    let lacking = problem.world_peak() / (limit + SLACK) - problem.servers.len() as f64;
    let least = problem.servers.len() + (lacking / problem.new_speed).ceil() as usize;
    let today = Placement::today(problem, least, limit);
    let Some(mut best) = greedy::relieve(today.clone(), true) else {
        return MovePlan::of(today, false);
    };
    let mut effort = Effort(STAGE_EFFORT);
    let mut is_fewest = true;
    while best.totals.len() > least {
        let today = Placement::today(problem, best.totals.len() - 1, limit);
        let quick = greedy::relieve(today.clone(), false).map(|plan| (Some(plan), true));
        match quick.unwrap_or_else(|| search::search(today, None, &mut effort)) {
            (Some(smaller), _) => best = smaller,
            (None, is_certain) => {
                is_fewest = is_certain;
                break;
            }
        }
    }
    let servers = best.totals.len();
    let (better, is_certain) =
        fit(problem, servers, limit, Some(best.clone()), &mut Effort(STAGE_EFFORT));
    MovePlan::of(better.unwrap_or(best), is_fewest && is_certain)
}

/// The plan with the lowest peak on a number of servers.
pub(super) fn spread(problem: &PlacementProblem, servers: usize) -> MovePlan {
    with_lowest_peak(problem.thinned().as_ref().unwrap_or(problem), servers, 0.0)
}

/// Bisects between a limit that is out of reach and today's peak.
fn with_lowest_peak(problem: &PlacementProblem, servers: usize, out_of_reach: f64) -> MovePlan {
    let precision = if problem.is_small() { 1e-6 } else { 0.01 };
    let mut best = Placement::today(problem, servers, f64::INFINITY);
    let mut low = out_of_reach.max(problem.world_peak() / problem.capacity(servers));
    let mut effort = Effort(STAGE_EFFORT);
    let mut is_optimal = problem.is_small();
    let floor = problem.servers.iter().flat_map(|server| &server.fixed).fold(0.0, |a, b| b.max(a));
    low = low.max(floor);
    while best.peak() - low > precision * low + 2.0 * SLACK {
        let middle = low.midpoint(best.peak());
        let (found, is_certain) = fit(problem, servers, middle, None, &mut effort);
        is_optimal &= is_certain;
        match found {
            Some(lower) => best = lower,
            None => low = middle,
        }
    }
    MovePlan::of(best, is_optimal)
}
