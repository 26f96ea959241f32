//! Each server's and each loop's load, before and after the moves.

use chrono::{DateTime, Utc};
use maplens_summary::loop_label;
use serde::Serialize;

use super::headroom::PlayerLimit;
use super::memory::Memory;
use super::trend::Trend;
use crate::core::{History, LoopLoad, unaccounted_overruns};

/// A worst quarter hour with under this share of the largest crowd says little of that crowd.
const THIN_CROWD: f64 = 0.9;
const LEAST_PLAYED_QUARTERS: usize = 4;

/// Both ends are the same figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct PlayerRange {
    pub low: u64,
    pub high: u64,
}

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
    /// Its mean players in its worst quarter hour.
    pub players_at_peak: Option<f64>,
    /// The most times the measured players that it can take, with the maps where they are now.
    pub max_scale_players: Option<f64>,
    /// The measured crowd that this is told in.
    pub players_now: Option<f64>,
    /// The one times the other.
    pub players_at_target: Option<PlayerRange>,
    /// The rounds that took longer than the budget.
    pub overruns: Option<u64>,
    pub trend: Option<Trend>,
    /// Its overruns are mostly time that no map accounts for.
    pub moving_will_not_help: bool,
    /// With all its maps loaded; a server's is that of all its loops.
    pub memory_before: Option<Memory>,
    pub memory_after: Option<Memory>,
    /// Of `memory_after`, at the stated price.
    pub memory_cost_per_month: Option<f64>,
    /// Empty unless the server names its loops.
    pub loops: Vec<ServerPlan>,
}

impl ServerPlan {
    /// A loop as it is without a plan.
    pub(super) fn of(of_loop: &LoopLoad, history: &History, target: f64) -> Self {
        let peak = of_loop.peak();
        let unplanned = peak.filter(|_| !of_loop.runs_maps);
        let overruns = of_loop.quarters.iter().filter_map(|quarter| quarter.overruns);
        Self {
            server: history.servers[of_loop.server].name.to_string(),
            r#loop: of_loop.name.as_deref().map(str::to_owned),
            is_gateway: history.servers[of_loop.server].is_gateway,
            peak_load_before: peak.map(|peak| rounded(peak.load)),
            peak_before_at: peak.map(|peak| peak.quarter.start().to_utc()),
            // A loop of maps that the plan leaves out has stopped, and its maps have gone to others.
            peak_load_after: peak.map(|_| unplanned.map_or(0.0, |peak| rounded(peak.load))),
            peak_after_at: unplanned.map(|peak| peak.quarter.start().to_utc()),
            headroom: unplanned.map(|peak| rounded(target - peak.load)),
            players_at_peak: peak.and_then(|peak| peak.players),
            overruns: overruns.reduce(u64::saturating_add),
            moving_will_not_help: unaccounted_overruns(of_loop.quarters.iter()).is_some(),
            ..Self::default()
        }
    }

    pub(super) fn set_limit(&mut self, limit: Option<PlayerLimit>, players_now: Option<f64>) {
        self.max_scale_players = limit.map(|limit| rounded(limit.scale));
        self.players_now = players_now;
        self.players_at_target = self.max_scale_players.zip(players_now).map(|(scale, players)| {
            let most = (scale * players + 1e-6).floor() as u64;
            PlayerRange { low: most, high: most }
        });
    }

    pub fn label(&self) -> String {
        loop_label(&self.server, self.r#loop.as_deref())
    }
}

/// The mean players of a loop's worst quarter hour, or of its fullest where few were on in the worst.
/// `None` if it had too few to tell what one costs.
pub(super) fn crowd_of(of_loop: &LoopLoad) -> Option<f64> {
    let crowds = of_loop.quarters.iter().filter_map(|quarter| quarter.players);
    if crowds.clone().filter(|players| *players >= 1.0).count() < LEAST_PLAYED_QUARTERS {
        return None;
    }
    let largest = crowds.fold(0.0, f64::max);
    let at_worst = of_loop.peak()?.players;
    Some(at_worst.filter(|players| *players >= THIN_CROWD * largest).unwrap_or(largest))
}

/// Gathers loops under their servers.
pub(super) fn by_server(loops: &[ServerPlan]) -> Vec<ServerPlan> {
    let servers = loops.chunk_by(|a, b| a.server == b.server).map(|loops| {
        let highest = |figure: fn(&ServerPlan) -> Option<f64>| {
            let higher = |held, next| if figure(next) > figure(held) { next } else { held };
            loops.iter().fold(&loops[0], higher)
        };
        let before = highest(|of_loop| of_loop.peak_load_before);
        let after = highest(|of_loop| of_loop.peak_load_after);
        let fullest = highest(|of_loop| of_loop.max_scale_players.map(|scale| -scale));
        let memory = |of: fn(&ServerPlan) -> Option<Memory>| {
            loops.iter().filter_map(of).reduce(Memory::plus)
        };
        let costs = loops.iter().filter_map(|of_loop| of_loop.memory_cost_per_month);
        let overruns = loops.iter().filter_map(|of_loop| of_loop.overruns);
        let names_loops = loops.iter().any(|of_loop| of_loop.r#loop.is_some());
        ServerPlan {
            peak_load_after: after.peak_load_after,
            peak_after_at: after.peak_after_at,
            headroom: after.headroom,
            max_scale_players: fullest.max_scale_players,
            players_now: fullest.players_now,
            players_at_target: fullest.players_at_target,
            trend: fullest.trend,
            overruns: overruns.reduce(u64::saturating_add),
            moving_will_not_help: loops.iter().any(|of_loop| of_loop.moving_will_not_help),
            memory_before: memory(|of_loop| of_loop.memory_before),
            memory_after: memory(|of_loop| of_loop.memory_after),
            memory_cost_per_month: costs.reduce(|sum, cost| sum + cost),
            loops: if names_loops { loops.to_vec() } else { Vec::new() },
            ..before.clone()
        }
    });
    servers.collect()
}

/// Drops the noise of summing, so that 0.4 + 0.3 is not shown as over 0.7.
pub(super) fn rounded(load: f64) -> f64 {
    (load * 1e12).round() / 1e12 + 0.0
}
