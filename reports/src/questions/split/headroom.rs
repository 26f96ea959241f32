//! How many players would take a server to its target load.

use serde::Serialize;

use crate::model::LoopLoad;

/// A line through fewer quarter hours has no error to speak of.
const LEAST_QUARTERS: usize = 4;
/// Costs seldom stay on a line, so the range widens by this share of the way still to go.
const MARGIN: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct PlayerRange {
    pub low: u64,
    pub high: u64,
}

/// The range spans two ways to grow: along the least-squares line of load on players, with its 95%
/// interval, and as the crowd of the worst quarter hour. `None` unless load clearly follows players.
pub(super) fn players_at(target: f64, server: &LoopLoad) -> Option<PlayerRange> {
    let peak = server.peak().filter(|peak| peak.load <= target)?;
    let points = server.quarters.iter().filter_map(|at| Some((at.players?, at.load)));
    let points: Vec<(f64, f64)> = points.collect();
    if points.len() < LEAST_QUARTERS {
        return None;
    }
    let sum = |term: &dyn Fn(f64, f64) -> f64| points.iter().map(|p| term(p.0, p.1)).sum::<f64>();
    let count = points.len() as f64;
    let (players, load) = (sum(&|x, _| x) / count, sum(&|_, y| y) / count);
    let spread = sum(&|x, _| (x - players).powi(2));
    let slope = sum(&|x, y| (x - players) * (y - load)) / spread;
    let freedom = count - 2.0;
    let residue = sum(&|x, y| (y - load - slope * (x - players)).powi(2));
    // Student's t at 97.5%, by the first terms of its Cornish-Fisher expansion.
    let t = 1.96 + 2.37 / freedom + 2.82 / freedom.powi(2) + 2.56 / freedom.powi(3);
    let error = t * (residue / freedom / spread).sqrt();
    // Beyond rounding, the players must vary and the load must rise with them.
    if spread / count < 1e-6 || (slope - error) * (spread / count).sqrt() < 1e-9 * load.max(1e-9) {
        return None;
    }
    let along = |slope: f64| players + (target - load) / slope;
    let (mut low, mut high) = (along(slope + error), along(slope - error));
    let empty = (load - slope * players).max(0.0);
    if let Some(crowd) = peak.players.filter(|crowd| *crowd > 0.0 && peak.load > empty) {
        let grown = crowd * (target - empty) / (peak.load - empty);
        (low, high) = (low.min(grown), high.max(grown));
    }
    let seen = points.iter().map(|point| point.0).fold(0.0, f64::max);
    let margin = |estimate: f64| MARGIN * (estimate - seen).max(0.0);
    Some(PlayerRange {
        low: (low - margin(low)).floor() as u64,
        high: (high + margin(high)).ceil() as u64,
    })
}
