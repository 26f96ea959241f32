//! A first plan for tight fits: each move is the one that most evens out the servers.
//!
//! Taking the heaviest maps first can fill a server in one quarter hour, which then shuts it to
//! every other map. Here a move is also charged for the quarter hours that it fills.

use std::collections::BTreeSet;

use super::placement::Placement;
use super::{Effort, STAGE_EFFORT};

/// The heaviest maps of the worst quarter hour that are weighed for each move.
const SHORTLIST: usize = 8;
/// A map with this share of a server to itself makes its own peak worth watching.
const LARGE: f64 = 0.02;

/// Brings every server under the limit, or gives `None`.
pub(super) fn balance(mut plan: Placement<'_>) -> Option<Placement<'_>> {
    let mut effort = Effort(STAGE_EFFORT);
    // Moves are weighed only in the quarter hours that have been some server's or large map's worst.
    let peaks = plan.problem.items.iter().map(|item| item.load.peak());
    let mut watched: BTreeSet<usize> =
        peaks.filter(|(_, load)| *load > LARGE * plan.limit).map(|(at, _)| at).collect();
    for server in 0..plan.problem.servers.len() {
        loop {
            let (at, load) = plan.worst(server);
            if load <= plan.limit {
                break;
            }
            watched.insert(at);
            effort.spend(20 * plan.server_of.len());
            let candidates = plan.heaviest(server, at).into_iter().map(|(item, _)| item);
            let moves = candidates.filter(|item| !plan.is_moved(*item)).filter_map(|item| {
                effort.spend(watched.len() * plan.totals.len());
                (!effort.is_spent()).then(|| best_move(&plan, item, &watched))?
            });
            let (item, to, _) = moves.take(SHORTLIST).min_by(|a, b| b.2.total_cmp(&a.2))?;
            plan.shift(item, to);
            watched.insert(plan.worst(to).0);
        }
    }
    Some(plan)
}

/// An item, the server with room that it strains least, and the strain that the move removes.
fn best_move(
    plan: &Placement,
    item: usize,
    watched: &BTreeSet<usize>,
) -> Option<(usize, usize, f64)> {
    let load = &plan.problem.items[item].load;
    let loads: Vec<(usize, f64)> = watched.iter().map(|at| (*at, load.at(*at))).collect();
    // So steep that a server's strain is nearly all from its worst quarter hours.
    let strain = |total: f64| (total / plan.limit).powi(16);
    let change = |server: usize, sign: f64| -> f64 {
        let totals = &plan.totals[server];
        loads.iter().map(|(at, load)| strain(totals[*at] + sign * load) - strain(totals[*at])).sum()
    };
    let from = plan.server_of[item];
    let relief = -change(from, -1.0);
    let others = (0..plan.totals.len()).filter(|to| *to != from);
    let mut moves: Vec<_> = others.map(|to| (to, change(to, 1.0))).collect();
    moves.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (to, added) =
        moves.into_iter().find(|(to, added)| *added < relief && plan.has_room(item, *to))?;
    Some((item, to, relief - added))
}
