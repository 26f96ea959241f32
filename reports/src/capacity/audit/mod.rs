//! Faults in the lives of maps' runtimes.

mod bosses;
mod double_runtime;
mod hosting;
mod telemetry;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use chrono::{DateTime, Utc};
use maplens_summary::{BossEvent, Calendar, Timestamp};
use serde::{Serialize, Serializer};

use super::loads::Loads;
use crate::History;
use crate::history::Scope;
use crate::render::{Block, Report, Table};
use crate::units::{self, or_dash};

/// What counts as a fault.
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

/// The kinds of fault, gravest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum FindingKind {
    /// A boss appeared before the time that its last kill set.
    #[default]
    BossEarlyRespawn,
    /// One normal map was live on two servers at once.
    DoubleRuntime,
    /// A map was unloaded with players on it.
    UnloadWhileOccupied,
    /// A map that was not loaded was unloaded.
    UnloadNotLoaded,
    /// A map was loaded while it was loading, or loaded already.
    OverlappingLoad,
    /// A load failed.
    FailedLoad,
    /// A load was interrupted, or never ended.
    UnfinishedLoad,
    /// Players were on a map that was not ready.
    AdmittedBeforeReady,
    /// A load took too long.
    SlowLoad,
    /// A map was unloaded and loaded again, over and over.
    ReloadThrash,
    /// A reconcile removed players who were not really there.
    GhostsRemoved,
    /// A probe gave up some of its data.
    DroppedTelemetry,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::BossEarlyRespawn => "boss_early_respawn",
            Self::DoubleRuntime => "double_runtime",
            Self::UnloadWhileOccupied => "unload_while_occupied",
            Self::UnloadNotLoaded => "unload_not_loaded",
            Self::OverlappingLoad => "overlapping_load",
            Self::FailedLoad => "failed_load",
            Self::UnfinishedLoad => "unfinished_load",
            Self::AdmittedBeforeReady => "admitted_before_ready",
            Self::SlowLoad => "slow_load",
            Self::ReloadThrash => "reload_thrash",
            Self::GhostsRemoved => "ghosts_removed",
            Self::DroppedTelemetry => "dropped_telemetry",
        })
    }
}

impl Serialize for FindingKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One fault.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Finding {
    /// What kind.
    pub kind: FindingKind,
    /// Where; `None` for a fault of a whole server.
    pub map: Option<String>,
    /// The server on which it showed.
    pub server: String,
    /// The other one, where two had a part in it.
    pub other_server: Option<String>,
    /// When it happened, or began.
    pub at: DateTime<Utc>,
    /// What happened, and what led up to it.
    pub detail: String,
}

/// The answer to `audit`.
#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    /// How many loads, evictions, unloads and boss events there were to check.
    pub events_checked: usize,
    /// The gravest kind first, and each kind in time order.
    pub findings: Vec<Finding>,
}

/// Checks a history that was read with its quarter hours and lifecycle. The boss events are those
/// of all time up to the window's end, since a kill before it still sets a deadline.
pub fn audit(
    history: &History,
    loads: &Loads,
    scope: &Scope,
    boss_events: &[BossEvent],
    options: &AuditOptions,
) -> Audit {
    let mut findings = bosses::early_respawns(history, scope, boss_events);
    findings.extend(double_runtime::find(history, loads));
    findings.extend(hosting::faults(history, loads, options));
    findings.extend(telemetry::drops(history));
    findings.sort_by_key(|finding| (finding.kind, finding.at));
    let hosts = history.maps.iter().flat_map(|map| &map.hosts);
    let span = history.span();
    let events_checked = hosts.map(|host| host.lifecycle.events.len()).sum::<usize>()
        + boss_events.iter().filter(|event| span.contains(event.at)).count();
    Audit { events_checked, findings }
}

/// An instant to the second, since faults come in quick succession.
fn moment(calendar: Calendar, at: Timestamp) -> String {
    calendar.local(at).format("%Y-%m-%d %H:%M:%S").to_string()
}

fn lasting(millis: i64) -> String {
    if millis == 0 { "0 s".to_owned() } else { units::millis(millis as f64) }
}

impl Audit {
    /// The outcome, as a sentence.
    pub fn summary(&self) -> String {
        let mut counts = BTreeMap::<FindingKind, u64>::new();
        for finding in &self.findings {
            *counts.entry(finding.kind).or_default() += 1;
        }
        let counts = counts.iter().map(|(kind, count)| format!("{} {kind}", units::count(*count)));
        match (self.findings.len(), self.events_checked) {
            (0, 0) => "No findings, and little to check: no load, unload or boss event was \
                       reported."
                .to_owned(),
            (0, events) => format!("No findings in {}.", units::counted(events, "event")),
            (found, _) => {
                let counts = counts.collect::<Vec<_>>().join(", ");
                format!("{}: {counts}.", units::counted(found, "finding"))
            }
        }
    }
}

impl Report for Audit {
    type Row = Finding;

    fn rows(&mut self) -> &mut Vec<Finding> {
        &mut self.findings
    }

    fn blocks(&self, calendar: Calendar) -> Vec<Block> {
        let mut blocks = vec![Block::Text(self.summary())];
        // A table to each kind, so that a common kind cannot crowd out a rare one.
        for findings in self.findings.chunk_by(|a, b| a.kind == b.kind) {
            let rows = findings.iter().map(|finding| {
                [
                    moment(calendar, finding.at.into()),
                    or_dash(finding.map.clone(), |map| map),
                    finding.server.clone(),
                    finding.detail.clone(),
                ]
            });
            blocks.push(Block::Heading(findings[0].kind.to_string()));
            blocks.push(Table::list(["When", "Map", "Server", "What happened"], rows));
        }
        blocks
    }
}
