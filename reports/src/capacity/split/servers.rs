//! Each server's and each loop's load, before and after the moves.

use chrono::{DateTime, Utc};
use maplens_summary::loop_label;
use serde::Serialize;

use super::headroom::{self, PlayerRange};
use super::trend::{Trend, trend};
use crate::core::{History, LoopLoad, unaccounted_overruns};

/// A server, or one of its loops. A server's figures are those of its worst loop, and `None` if it
/// reports no cost.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ServerPlan {
    pub server: String,
    pub r#loop: Option<String>,
    pub is_new: bool,
    pub is_gateway: bool,
    /// Its worst quarter hour as measured; 0 for a new server.
    pub peak_load_before: Option<f64>,
    pub peak_before_at: Option<DateTime<Utc>>,
    /// Its worst quarter hour, had it run the maps that the plan gives it all along.
    pub peak_load_after: Option<f64>,
    pub peak_after_at: Option<DateTime<Utc>>,
    /// The target less `peak_load_after`.
    pub headroom: Option<f64>,
    /// Its mean players in its worst quarter hour as measured.
    pub players_at_peak: Option<f64>,
    /// The players that would take it to the target; `None` if the data cannot say.
    pub players_at_target: Option<PlayerRange>,
    /// The rounds that took longer than the budget.
    pub overruns: Option<u64>,
    pub trend: Option<Trend>,
    /// Its overruns are mostly time that no map accounts for.
    pub moving_will_not_help: bool,
    /// Empty unless the server names its loops.
    pub loops: Vec<ServerPlan>,
}

pub(super) fn as_measured(server: &LoopLoad, history: &History, target: f64) -> ServerPlan {
    let (peak, players_at_target) = (server.peak(), headroom::players_at(target, server));
    let overruns = server.quarters.iter().filter_map(|quarter| quarter.overruns);
    ServerPlan {
        server: history.servers[server.server].name.to_string(),
        r#loop: server.name.as_deref().map(str::to_owned),
        is_gateway: history.servers[server.server].is_gateway,
        peak_load_before: peak.map(|peak| rounded(peak.load)),
        peak_before_at: peak.map(|peak| peak.quarter.start().to_utc()),
        // A loop of maps that the plan leaves out has stopped, and its maps have gone to others.
        peak_load_after: peak.map(|peak| if server.runs_maps { 0.0 } else { rounded(peak.load) }),
        peak_after_at: peak.filter(|_| !server.runs_maps).map(|peak| peak.quarter.start().to_utc()),
        headroom: peak.filter(|_| !server.runs_maps).map(|peak| rounded(target - peak.load)),
        players_at_peak: peak.and_then(|peak| peak.players),
        players_at_target,
        trend: trend(server, history.calendar, players_at_target),
        overruns: overruns.reduce(u64::saturating_add),
        moving_will_not_help: unaccounted_overruns(server.quarters.iter()).is_some(),
        ..ServerPlan::default()
    }
}

/// Gathers loops under their servers.
pub(super) fn by_server(loops: &[ServerPlan]) -> Vec<ServerPlan> {
    let servers = loops.chunk_by(|a, b| a.server == b.server).map(|loops| {
        let worst = |load: fn(&ServerPlan) -> Option<f64>| {
            loops.iter().reduce(|worst, next| if load(next) > load(worst) { next } else { worst })
        };
        let before = worst(|it| it.peak_load_before).unwrap_or(&loops[0]);
        let after = worst(|it| it.peak_load_after).unwrap_or(&loops[0]);
        ServerPlan {
            peak_load_after: after.peak_load_after,
            peak_after_at: after.peak_after_at,
            headroom: after.headroom,
            overruns: loops.iter().filter_map(|it| it.overruns).reduce(u64::saturating_add),
            moving_will_not_help: loops.iter().any(|it| it.moving_will_not_help),
            loops: if loops.iter().any(|it| it.r#loop.is_some()) {
                loops.to_vec()
            } else {
                Vec::new()
            },
            ..before.clone()
        }
    });
    servers.collect()
}

impl ServerPlan {
    pub fn label(&self) -> String {
        loop_label(&self.server, self.r#loop.as_deref())
    }
}

/// Drops the noise of summing, so that 0.4 + 0.3 is not shown as over 0.7.
pub(super) fn rounded(load: f64) -> f64 {
    (load * 1e12).round() / 1e12 + 0.0
}
