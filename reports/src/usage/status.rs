//! Whether each server is reporting, and what it has lost.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use maplens_summary::{Calendar, ServerDay, ServerDayKey, Timestamp, minutes};
use serde::Serialize;

use crate::History;
use crate::render::{Block, Report, Table};
use crate::units::{self, or_dash};

/// One server. But for its last report, the figures are those of the window.
#[derive(Clone, Debug, Default, Serialize)]
#[allow(missing_docs, reason = "the fields are the JSON keys, which the manual defines")]
pub struct ServerStatus {
    pub server: String,
    pub last_report_at: Option<DateTime<Utc>>,
    pub runs: usize,
    pub maps: usize,
    pub running_minutes: f64,
    pub observed_minutes: f64,
    pub dropped_events: u64,
    pub dropped_frames: u64,
    pub overflow_maps: u64,
    pub clock_dropped_minutes: f64,
    pub stray_leaves: u64,
}

/// The answer to `status`.
#[derive(Clone, Debug, Serialize)]
pub struct Status {
    /// The world that it is about.
    pub world: String,
    /// All the store's worlds.
    pub worlds: Vec<String>,
    /// Every server that has ever reported, by name.
    pub servers: Vec<ServerStatus>,
}

/// `ever` holds the server days of all time.
pub fn status(
    history: &History,
    ever: &[(ServerDayKey, ServerDay)],
    world: &str,
    worlds: Vec<String>,
) -> Status {
    let mut last_reports = BTreeMap::<&str, Option<Timestamp>>::new();
    for (key, day) in ever {
        let last = last_reports.entry(&key.run.server).or_default();
        *last = day.running.extent().map(|span| span.end).max(*last);
    }
    let servers = last_reports.into_iter().map(|(name, last_report)| {
        let silent = ServerStatus {
            server: name.to_owned(),
            last_report_at: last_report.map(Timestamp::to_utc),
            ..ServerStatus::default()
        };
        let Some(index) = history.servers.iter().position(|server| *server.name == *name) else {
            return silent;
        };
        let (server, day) = (&history.servers[index], &history.servers[index].summary);
        let hosts = history.maps.iter().flat_map(|map| &map.hosts);
        ServerStatus {
            runs: server.runs.len(),
            maps: hosts.filter(|host| host.server == index).count(),
            running_minutes: minutes(day.running.total_ms()),
            observed_minutes: minutes(day.observed.total_ms()),
            dropped_events: day.drops.events,
            dropped_frames: day.drops.frames,
            overflow_maps: day.drops.maps,
            clock_dropped_minutes: minutes(day.drops.clock_ms.try_into().unwrap_or(i64::MAX)),
            stray_leaves: day.stray_leaves,
            ..silent
        }
    });
    Status { world: world.to_owned(), worlds, servers: servers.collect() }
}

impl ServerStatus {
    fn losses(&self) -> String {
        let counts = [
            (self.dropped_events, "event", "dropped"),
            (self.dropped_frames, "frame", "dropped"),
            (self.overflow_maps, "map", "refused (overflow)"),
            (self.stray_leaves, "stray leave", "ignored"),
        ];
        let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
        let mut losses: Vec<String> = counts
            .map(|(count, noun, fate)| format!("{} {fate}", units::counted(count, noun)))
            .collect();
        if self.clock_dropped_minutes > 0.0 {
            losses.push(format!("{} to clock steps", units::minutes(self.clock_dropped_minutes)));
        }
        if losses.is_empty() { "none".to_owned() } else { losses.join(", ") }
    }
}

impl Report for Status {
    type Row = ServerStatus;

    fn rows(&mut self) -> &mut Vec<ServerStatus> {
        &mut self.servers
    }

    fn blocks(&self, calendar: Calendar) -> Vec<Block> {
        let mut summary =
            format!("World {:?} has {}.", self.world, units::counted(self.servers.len(), "server"));
        if self.worlds.len() > 1 {
            summary += &format!(" The store's worlds: {}.", self.worlds.join(", "));
        }
        let rows = self.servers.iter().map(|server| {
            [
                server.server.clone(),
                or_dash(server.last_report_at, |at| units::time(calendar, at)),
                units::count(server.runs as u64),
                units::count(server.maps as u64),
                units::minutes(server.observed_minutes),
                server.losses(),
            ]
        });
        let titles = ["Server", ">Last report", ">Runs", ">Maps", ">Observed", "Losses"];
        vec![Block::Text(summary), Table::list(titles, rows)]
    }
}
