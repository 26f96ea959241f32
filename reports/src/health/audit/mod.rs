//! Faults in how maps are loaded and unloaded, and in their bosses' timers.
//!
//! # Hosts that report little
//!
//! - A run need not report the loads that it makes at start-up. An unload is accepted if the map
//!   has had a player or a tick in that run.
//! - A server that reports no load in the window gets no `admitted_before_ready`, and one that
//!   closes no instance no `instance_leak`.
//! - A load still in progress at a server's last report is unfinished only once it is slow.

mod bosses;
mod double_runtime;
mod fault;
mod hosting;
mod sentences;
mod telemetry;

use std::time::Duration;

use chrono::{DateTime, Utc};
pub use fault::{Cause, EarlyRespawn, Fault, FindingKind};
use maplens_summary::{Change, Parts, Timestamp};
use serde::Serialize;

use crate::core::{Answer, HostAbilities, MapHistory, Needs, Reader, Reading, Result, View};

/// A fault may involve a second server, so all are read, and then the findings are chosen.
pub const NEEDS: Needs = Needs {
    view: View::AsStored,
    parts: Parts { lifecycle: true, ..Parts::NONE },
    loads: true,
    ..Needs::TOTALS
};

#[derive(Clone, Debug)]
pub struct AuditOptions {
    /// A load that takes longer is slow.
    pub slow_load: Duration,
}

impl Default for AuditOptions {
    fn default() -> Self {
        // About as long as a player waits before taking the game for hung.
        Self { slow_load: Duration::from_secs(10) }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    /// `None` for a fault of a whole server.
    pub map: Option<String>,
    pub server: String,
    /// The second server, where two had a part in it.
    pub other_server: Option<String>,
    /// When it happened, or began.
    pub at: DateTime<Utc>,
    pub detail: Fault,
}

impl Finding {
    fn new(map: Option<&MapHistory>, server: &str, at: Timestamp, detail: Fault) -> Self {
        let map = map.map(|map| map.name.to_string());
        let server = server.to_owned();
        Self { kind: detail.kind(), map, server, other_server: None, at: at.to_utc(), detail }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    /// How many loads, evictions, unloads and boss events there were to check.
    pub events_checked: usize,
    /// The gravest kind first, and each kind in time order.
    pub findings: Vec<Finding>,
}

pub fn audit(reader: &mut Reader, options: &AuditOptions) -> Result<Answer<Audit>> {
    let Reading { scope, history, loads, .. } = &*reader.read(NEEDS)?;
    let is_chosen = reader.map_filter(history, NEEDS.view)?;
    // A kill before the window still sets a deadline.
    let boss_events = reader.source.boss_events(history.window.to)?;
    let host = HostAbilities::of(history, reader.settings);
    let mut findings = bosses::early_respawns(history, scope, &boss_events, host);
    findings.extend(double_runtime::find(history, loads));
    findings.extend(hosting::faults(history, loads, options));
    findings.extend(telemetry::drops(history));
    findings.retain(|finding| {
        let mut servers = std::iter::once(&finding.server).chain(&finding.other_server);
        finding.map.as_deref().is_none_or(&is_chosen)
            && reader.query.server.as_ref().is_none_or(|wanted| servers.any(|name| name == wanted))
    });
    findings.sort_by_key(|finding| (finding.kind, finding.at));
    let hosts = history.maps.iter().flat_map(|map| &map.hosts);
    let span = history.span();
    let events = hosts.flat_map(|host| &host.lifecycle.events);
    let events_checked = events.filter(|event| event.change != Change::InstanceReleased).count()
        + boss_events.iter().filter(|event| span.contains(event.at)).count();
    Ok(Answer::of(history, Audit { events_checked, findings }))
}
