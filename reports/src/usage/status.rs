//! Whether each server is reporting, and what it has lost.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use maplens_summary::{DAY_MS, Timestamp, minutes};
use serde::Serialize;

use super::outages::{Outage, outages};
use crate::core::{Answer, Needs, Reader, Result};

pub const NEEDS: Needs = Needs::TOTALS;

/// One server. But for its last report, the figures are those of the window.
#[derive(Clone, Debug, Default, Serialize)]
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

#[derive(Clone, Debug, Serialize)]
pub struct Status {
    pub world: String,
    pub worlds: Vec<String>,
    /// Every server that has ever reported, by name.
    pub servers: Vec<ServerStatus>,
    /// Longest first.
    pub outages: Vec<Outage>,
}

pub fn status(reader: &mut Reader, world: &str, worlds: Vec<String>) -> Result<Answer<Status>> {
    let reading = reader.read(NEEDS)?;
    let history = &reading.history;
    let outages = outages(reader, &reading)?;
    let servers =
        last_reports(reader, Timestamp(i64::MAX))?.into_iter().map(|(name, last_report)| {
            let silent = ServerStatus {
                server: name.clone(),
                last_report_at: last_report.map(Timestamp::to_utc),
                ..ServerStatus::default()
            };
            let Some(index) = history.servers.iter().position(|server| *server.name == *name)
            else {
                return silent;
            };
            let server = &history.servers[index];
            let day = &server.summary;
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
    Ok(Answer::of(
        history,
        Status { world: world.to_owned(), worlds, servers: servers.collect(), outages },
    ))
}

/// Each chosen server's last report up to an instant.
pub(crate) fn last_reports(
    reader: &mut Reader,
    until: Timestamp,
) -> Result<BTreeMap<String, Option<Timestamp>>> {
    // Anything later is a wrong clock's.
    let until = until.min(reader.now + DAY_MS);
    let mut last_reports = BTreeMap::<String, Option<Timestamp>>::new();
    for (key, day) in reader.source.server_days()? {
        if reader.query.server.as_deref().is_none_or(|name| *name == *key.run.server) {
            let last = last_reports.entry(key.run.server.to_string()).or_default();
            *last =
                day.running.extent().map(|span| span.end).filter(|end| *end <= until).max(*last);
        }
    }
    Ok(last_reports)
}
