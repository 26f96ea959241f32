//! Improves a plan that fits by one or two changes at a time.

use super::Effort;
use super::placement::Placement;

/// Takes back needless moves, and trades the rest for ones that spare bosses or travellers.
pub(super) fn polish(plan: &mut Placement, effort: &mut Effort) {
    loop {
        let before = plan.price;
        for item in 0..plan.server_of.len() {
            if plan.is_moved(item) {
                redirect(plan, item, effort);
            }
        }
        for item in 0..plan.server_of.len() {
            if plan.is_moved(item) && !effort.is_spent() {
                trade(plan, item, effort);
            }
        }
        if plan.price == before || effort.is_spent() {
            return;
        }
    }
}

/// Sends a moved item home, or to a server that it has more ties to.
fn redirect(plan: &mut Placement, item: usize, effort: &mut Effort) {
    let home = plan.problem.items[item].home;
    let ties = plan.ties(item, plan.server_of[item]);
    let closer = (0..plan.totals.len()).filter(|to| plan.ties(item, *to) > ties);
    effort.spend(plan.problem.quarters);
    let to = std::iter::once(home).chain(closer).find(|to| plan.has_room(item, *to));
    if let Some(to) = to {
        plan.shift(item, to);
    }
}

/// Sends a moved item home and another in its place, if that is cheaper.
fn trade(plan: &mut Placement, item: usize, effort: &mut Effort) {
    let items = &plan.problem.items;
    let home = items[item].home;
    let away = plan.server_of[item];
    let price = plan.price;
    plan.shift(item, home);
    let (at, load) = plan.worst(home);
    let excess = load - plan.limit;
    effort.spend(3 * plan.problem.quarters + 4 * items.len());
    let mut cheaper = Vec::new();
    for (other, candidate) in items.iter().enumerate() {
        if candidate.home == home && !plan.is_moved(other) && candidate.load.at(at) >= excess {
            plan.relabel(other, away);
            cheaper.extend((plan.price < price).then_some((plan.price, other)));
            plan.relabel(other, home);
            effort.spend(4 * candidate.travel.len());
        }
    }
    cheaper.sort_unstable();
    for (_, other) in cheaper {
        effort.spend(plan.problem.quarters);
        if plan.has_room(other, away) {
            plan.shift(other, away);
            if plan.worst(home).1 <= plan.limit {
                return;
            }
            plan.shift(other, home);
            effort.spend(3 * plan.problem.quarters);
        }
    }
    plan.shift(item, away);
}
