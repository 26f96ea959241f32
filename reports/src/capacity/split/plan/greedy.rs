//! A quick first plan: take the heaviest maps off the worst quarter hour until all fit.

use std::cmp::Reverse;
use std::collections::VecDeque;

use foldhash::HashMap;

use super::placement::Placement;

/// A map that is nearly the heaviest now may relieve other quarter hours too.
const SHORTLIST: usize = 8;

/// Brings every server under the limit, or gives `None`. With `may_add`, it adds a server
/// whenever no map fits on the others.
pub(super) fn relieve(mut plan: Placement<'_>, may_add: bool) -> Option<Placement<'_>> {
    let mut peaks: Vec<f64> = (0..plan.totals.len()).map(|server| plan.worst(server).1).collect();
    for server in 0..plan.problem.servers.len() {
        while !relieve_server(&mut plan, server, &mut peaks) {
            let last_is_empty =
                peaks.len() > plan.problem.servers.len() && peaks.last() == Some(&0.0);
            if !may_add || last_is_empty {
                return None;
            }
            plan.totals.push(vec![0.0; plan.problem.quarters]);
            peaks.push(0.0);
        }
    }
    Some(plan)
}

fn relieve_server(plan: &mut Placement, server: usize, peaks: &mut [f64]) -> bool {
    let mut queues = HashMap::<usize, VecDeque<usize>>::default();
    // The other servers only fill up meanwhile, so a map that fits on none never will.
    let mut is_stuck = vec![false; plan.server_of.len()];
    loop {
        let (at, load) = plan.worst(server);
        peaks[server] = load;
        if load <= plan.limit {
            return true;
        }
        let queue = queues
            .entry(at)
            .or_insert_with(|| plan.heaviest(server, at).into_iter().map(|item| item.0).collect());
        let mut shortlist = Vec::new();
        while shortlist.len() < SHORTLIST
            && let Some(item) = queue.pop_front()
        {
            if plan.is_moved(item) || is_stuck[item] {
                continue;
            }
            match destination(plan, item, peaks) {
                Some(to) => shortlist.push((item, to, relief(plan, item, server))),
                None => is_stuck[item] = true,
            }
        }
        shortlist.iter().rev().for_each(|(item, ..)| queue.push_front(*item));
        let Some(&(item, to, _)) = shortlist.iter().min_by(|a, b| b.2.total_cmp(&a.2)) else {
            return false;
        };
        plan.shift(item, to);
        peaks[to] = plan.worst(to).1;
    }
}

/// Of the servers with room, the one that its players travel to most, else the lightest.
fn destination(plan: &Placement, item: usize, peaks: &[f64]) -> Option<usize> {
    let mut others: Vec<usize> =
        (0..peaks.len()).filter(|to| *to != plan.server_of[item]).collect();
    others.sort_by(|a, b| peaks[*a].total_cmp(&peaks[*b]));
    others.sort_by_cached_key(|to| Reverse(plan.ties(item, *to)));
    others.into_iter().find(|to| plan.has_room(item, *to))
}

/// The overload that an item's going would remove. The worst quarter hours weigh most, since they
/// set how many moves it takes.
fn relief(plan: &Placement, item: usize, server: usize) -> f64 {
    let removed = plan.problem.items[item].load.entries().map(|(at, load)| {
        let excess = (plan.totals[server][at] - plan.limit).max(0.0);
        excess.powi(4) * load.min(excess)
    });
    removed.sum()
}
