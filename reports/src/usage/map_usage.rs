//! One map's figures, as every list gives them.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use maplens_summary::{Timestamp, Totals, millis, minutes};
use serde::Serialize;

use crate::core::{History, MapHistory};

/// A map's figures in a window. `None` is a figure that was not measured.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MapUsage {
    pub map: String,
    pub visits: Option<u64>,
    pub unique_players: Option<u64>,
    pub player_minutes: Option<f64>,
    pub active_minutes: Option<f64>,
    pub peak_players: Option<u32>,
    pub first_visited_at: Option<DateTime<Utc>>,
    pub last_visited_at: Option<DateTime<Utc>>,
    pub observed_minutes: f64,
    pub occupied_minutes: Option<f64>,
    pub npc_interactions: Option<u64>,
    pub mob_kills: Option<u64>,
    pub packets: Option<u64>,
    pub bytes: Option<u64>,
    pub mob_count: Option<u64>,
    pub npc_count: Option<u64>,
    pub memory_bytes: Option<u64>,
    pub cpu_ms: Option<f64>,
    pub work_ms: Option<f64>,
    pub tick_count: Option<u64>,
    pub tick_total_ms: Option<f64>,
    pub tick_p50_ms: Option<f64>,
    pub tick_p99_ms: Option<f64>,
    pub tick_max_ms: Option<f64>,
    pub cost_ms: Option<f64>,
    pub mean_visit_minutes: Option<f64>,
    /// Its visits that no move to another map followed.
    pub session_ends: Option<u64>,
    /// Several servers or aliases had players at once, and together may have had more.
    pub peak_is_lower_bound: bool,
}

impl MapUsage {
    /// The history must have been read with the transitions.
    pub fn of(map: &MapHistory, history: &History) -> Self {
        let totals = &map.totals;
        let seen = map.is_seen();
        // A count of 0 is a measurement only if one of the map's servers counts such things.
        let counted = |figure: fn(&Totals) -> u64| {
            let mut servers = history.servers_of(map);
            servers.any(|server| figure(&server.map_totals) > 0).then(|| figure(totals))
        };
        let knows_visits = map.knows_visits(history);
        let timed = |nanos: u64| (nanos > 0).then(|| millis(nanos));
        let ticks = (totals.ticks.count > 0).then_some(totals.ticks);
        let percentiles = map.tick_histogram.percentiles_ns(totals.ticks.max_ns);
        let catalog = map.facts.catalog.unwrap_or_default();
        Self {
            map: map.name.to_string(),
            visits: knows_visits.then_some(totals.visits),
            unique_players: knows_visits.then(|| map.players.count()),
            player_minutes: seen.then(|| minutes(totals.player_ms)),
            active_minutes: seen.then(|| minutes(totals.active_ms)),
            peak_players: seen.then_some(totals.peak_players),
            first_visited_at: totals.first_visit.map(Timestamp::to_utc),
            last_visited_at: totals.last_visit.map(Timestamp::to_utc),
            observed_minutes: minutes(map.observed.total_ms()),
            occupied_minutes: seen.then(|| minutes(map.occupied.total_ms())),
            npc_interactions: counted(|totals| totals.npc_interactions),
            mob_kills: counted(|totals| totals.mob_kills),
            packets: counted(Totals::packets),
            bytes: counted(Totals::bytes),
            mob_count: totals.mob_count.or(catalog.mob_count.map(u64::from)),
            npc_count: totals.npc_count.or(catalog.npc_count.map(u64::from)),
            memory_bytes: totals.memory_bytes,
            cpu_ms: timed(totals.cpu_ns),
            work_ms: timed(totals.work_ns),
            tick_count: ticks.map(|ticks| ticks.count),
            tick_total_ms: ticks.map(|ticks| millis(ticks.total_ns)),
            tick_p50_ms: percentiles.map(|[median, _]| millis(median)),
            tick_p99_ms: percentiles.map(|[_, p99]| millis(p99)),
            tick_max_ms: ticks.map(|ticks| millis(ticks.max_ns)),
            cost_ms: timed(totals.cost_ns()),
            mean_visit_minutes: (knows_visits && totals.visits > 0)
                .then(|| minutes(totals.player_ms) / totals.visits as f64),
            session_ends: knows_visits.then(|| map.session_ends()),
            peak_is_lower_bound: map.peak_at_most > totals.peak_players,
        }
    }

    /// The share of its visits that ended a session.
    pub fn quit_share(&self) -> Option<f64> {
        Some(self.session_ends? as f64 / self.visits? as f64).filter(|share| share.is_finite())
    }

    /// The share of its observed time in which anyone was on it.
    pub fn occupancy(&self) -> Option<f64> {
        Some(self.occupied_minutes? / self.observed_minutes).filter(|share| share.is_finite())
    }
}

/// A named part of a map's cost.
#[derive(Clone, Debug, Serialize)]
pub struct Phase {
    pub phase: String,
    pub cost_ms: f64,
}

impl Phase {
    /// The costliest first.
    pub(crate) fn all_of(map: &MapHistory) -> Vec<Self> {
        let phase =
            |(name, ns): (&Arc<str>, &u64)| Self { phase: name.to_string(), cost_ms: millis(*ns) };
        let mut phases: Vec<Self> = map.phases.iter().map(phase).collect();
        phases.sort_by(|a, b| b.cost_ms.total_cmp(&a.cost_ms));
        phases
    }
}
