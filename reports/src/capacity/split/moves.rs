//! The maps that a plan moves, and those that weigh most.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::layout::Layout;
use super::plan::MovePlan;
use super::servers::rounded;
use crate::core::{History, Loads};

/// `from` and `to` are servers, or `server/loop` where a server names its loops.
#[derive(Clone, Debug, Serialize)]
pub struct Move {
    pub map: String,
    pub from: String,
    pub to: String,
    pub peak_load: f64,
    /// It has a boss, whose timer is not known to survive the move.
    pub boss_risk: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct HeavyMap {
    pub map: String,
    pub peak_load: f64,
    pub peak_at: DateTime<Utc>,
}

/// Heaviest first. `labels` names the plan's servers.
pub(super) fn moves(
    history: &History,
    layout: &Layout,
    plan: &MovePlan,
    labels: &[String],
) -> Vec<Move> {
    let placed = layout.problem.items.iter().zip(&layout.maps).zip(&plan.server_of);
    let moved = placed.filter(|((item, _), to)| item.home != **to);
    let mut moves = Vec::from_iter(moved.map(|((item, map), to)| Move {
        map: history.maps[*map].name.to_string(),
        from: labels[item.home].clone(),
        to: labels[*to].clone(),
        peak_load: rounded(item.load.peak().1),
        boss_risk: item.is_risky && history.maps[*map].has_boss,
    }));
    moves.sort_by(|a, b| b.peak_load.total_cmp(&a.peak_load));
    moves
}

/// Every map that has a load, heaviest first.
pub(super) fn heaviest(history: &History, loads: &Loads, layout: &Layout) -> Vec<HeavyMap> {
    let maps = layout.problem.items.iter().zip(&layout.maps).map(|(item, map)| {
        let (at, load) = item.load.peak();
        HeavyMap {
            map: history.maps[*map].name.to_string(),
            peak_load: rounded(load),
            peak_at: loads.axis[at].start().to_utc(),
        }
    });
    let mut maps = Vec::from_iter(maps);
    maps.sort_by(|a, b| b.peak_load.total_cmp(&a.peak_load));
    maps
}

/// The share of recorded journeys between maps that would change server; `None` without any.
pub(super) fn crossing_share(layout: &Layout, plan: &MovePlan) -> Option<f64> {
    let mut journeys = 0.0;
    let mut crossings = 0.0;
    for (item, server) in layout.problem.items.iter().zip(&plan.server_of) {
        for (other, count) in &item.travel {
            journeys += *count as f64;
            if plan.server_of[*other] != *server {
                crossings += *count as f64;
            }
        }
    }
    (journeys > 0.0).then(|| crossings / journeys)
}
