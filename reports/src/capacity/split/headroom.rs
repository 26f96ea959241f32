//! How many players would take a server to its target load.

use serde::Serialize;

use super::line::RisingLine;
use crate::core::LoopLoad;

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
    let line = RisingLine::through(&points)?;
    let [mut low, mut high] = line.reaches(target);
    let empty = (line.mean_y - line.slope * line.mean_x).max(0.0);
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
