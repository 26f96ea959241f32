//! An audit's findings.

use std::fmt::{self, Display, Formatter};

use chrono::DateTime;
use chrono_tz::Tz;
use maplens_summary::LoadOutcome;

use crate::core::units::{self, counted};
use crate::core::{Block, Present, Style, Table, TableBuilder, serialize_as_text};
use crate::health::audit::{Audit, Cause, EarlyRespawn, Fault, Finding, FindingKind};
use crate::usage::sentences::losses;

serialize_as_text!(Fault);

/// To the second, since faults come in quick succession.
fn moment(at: &DateTime<Tz>) -> String {
    at.format("%Y-%m-%d %H:%M:%S").to_string()
}

fn lasting(millis: &i64) -> String {
    if *millis == 0 { "0 s".to_owned() } else { units::millis(*millis as f64) }
}

impl Display for Fault {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&match self {
            Self::EarlyRespawn(respawn) => early_respawn(respawn),
            Self::LiveTwice { servers: [first, second], by_ticks, lasted_ms, until } => {
                let live = if *by_ticks { "Going by its ticks, live" } else { "Live" };
                let lasted = lasting(lasted_ms);
                let until = moment(until);
                format!("{live} on both {first} and {second} for {lasted}, until {until}.")
            }
            Self::UnloadedWithPlayers(players) => {
                format!("Unloaded with {} on it.", counted(*players, "player"))
            }
            Self::UnloadedTwice => "Unloaded again, with no load since the last unload.".into(),
            Self::UnloadedUnused => {
                "Unloaded, but this run had not loaded it, ticked it or had a player on it.".into()
            }
            Self::LoadWhileLoading { earlier_ms } => {
                format!("A load began while one begun {} earlier had not ended.", lasting(earlier_ms))
            }
            Self::LoadWhileLoaded { since } => {
                let since = since.map_or(String::new(), |at| format!(" since {}", moment(&at)));
                format!("A load ended while the map was loaded{since}, with no unload between.")
            }
            Self::LoadBeforeLastEnded { overlap_ms } => {
                format!("A load began {} before the last one ended.", lasting(overlap_ms))
            }
            Self::BadLoad { outcome, on_instance, took_ms, slow_ms } => {
                let load = if *on_instance { "An instance's load" } else { "A load" };
                let took = units::millis(*took_ms);
                let after = if *took_ms > 0.0 { format!(" after {took}") } else { String::new() };
                match outcome {
                    LoadOutcome::Failed => format!("{load} failed{after}."),
                    LoadOutcome::Interrupted => format!("{load} was interrupted{after}."),
                    LoadOutcome::Ready => format!("{load} took {took}; over {} is slow.", lasting(slow_ms)),
                }
            }
            Self::LoadNeverEnded { waited_ms } => {
                let waited = lasting(waited_ms);
                format!("A load began, and had not ended when the run last reported, {waited} later.")
            }
            Self::LoadOvertaken => "A load began and never ended; a later one did.".into(),
            Self::InstancesLeft { unclosed, loaded } => format!(
                "{} never closed, of {loaded} that this run loaded.",
                if *unclosed == 1 { "1 instance was".into() } else { format!("{unclosed} instances were") },
            ),
            Self::EnteredUnready { early_ms: Some(early_ms) } => {
                format!("A player entered {} before the map was ready.", lasting(early_ms))
            }
            Self::EnteredUnready { .. } => "A player entered while the map was unloaded.".into(),
            Self::Thrash { reloads, within_ms } => {
                format!("Unloaded and loaded again {reloads} times in {}.", lasting(within_ms))
            }
            Self::Ghosts(players) => format!(
                "A reconcile removed {}: players who had left, with no leave reported.",
                counted(*players, "ghost")
            ),
            Self::Dropped { lost, by } => format!(
                "By {}, the probe had lost data: {}. Other findings of that time may stem from this.",
                moment(by),
                losses(*lost).unwrap_or_default(),
            ),
        })
    }
}

fn early_respawn(respawn: &EarlyRespawn) -> String {
    let boss = if respawn.spawn.is_empty() {
        "The boss".into()
    } else {
        format!("Boss {}", respawn.spawn)
    };
    let causes = respawn.causes.iter().map(|(cause, earlier_ms)| {
        let what = match cause {
            Cause::Started(server) => format!("{server} started"),
            Cause::Restarted(server) => format!("{server} restarted"),
            Cause::Emptied => "the last player left".into(),
            Cause::Loaded(server) => format!("{server} loaded the map"),
            Cause::Evicted(server) => format!("{server} evicted its mobs"),
            Cause::Respawned(server) => format!("{server} respawned its mobs"),
            Cause::Unloaded(server) => format!("{server} unloaded the map"),
        };
        format!("{what} ({} earlier)", lasting(earlier_ms))
    });
    let lead_up = match causes.reduce(|a, b| a + ", " + &b) {
        Some(causes) => format!("Just before: {causes}."),
        None => "The window holds no restart, unload or eviction in between.".into(),
    };
    let server = &respawn.killed_on;
    let early = lasting(&respawn.early_ms);
    let killed = moment(&respawn.killed_at);
    let due = moment(&respawn.due_at);
    let moved =
        respawn.moved_to.as_ref().map(|to| format!(" The map had moved from {server} to {to}."));
    format!(
        "{boss} respawned {early} early: killed on {server} at {killed}, it was due at {due}. {lead_up}"
    ) + &moved.unwrap_or_default()
        + if respawn.contradicts_host {
            " The advice counts on boss timers surviving that: correct boss_timers_survive, or the host."
        } else {
            ""
        }
}

fn title(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::BossEarlyRespawn => "Boss respawned early",
        FindingKind::DoubleRuntime => "Map live on two servers",
        FindingKind::UnloadWhileOccupied => "Unloaded with players on it",
        FindingKind::UnloadNotLoaded => "Unloaded when not loaded",
        FindingKind::OverlappingLoad => "Loads overlapped",
        FindingKind::FailedLoad => "Load failed",
        FindingKind::UnfinishedLoad => "Load never finished",
        FindingKind::InstanceLeak => "Instances never closed",
        FindingKind::AdmittedBeforeReady => "Player entered before the map was ready",
        FindingKind::SlowLoad => "Load was slow",
        FindingKind::ReloadThrash => "Reloaded over and over",
        FindingKind::GhostsRemoved => "Players left unreported",
        FindingKind::DroppedTelemetry => "Measurements were lost",
    }
}

impl Audit {
    fn by_kind(&self) -> impl Iterator<Item = &[Finding]> + Clone {
        self.findings.chunk_by(|a, b| a.kind == b.kind)
    }

    pub(crate) fn summary(&self) -> String {
        let counts = self.by_kind().map(|all| {
            format!("{} ({})", title(all[0].kind).to_lowercase(), units::count(all.len() as u64))
        });
        match (counts.reduce(|a, b| a + ", " + &b), self.events_checked) {
            (None, 0) => {
                "No findings, and little to check: no load, unload or boss event was reported."
                    .into()
            }
            (None, events) => format!("No findings in {}.", counted(events, "event")),
            (Some(counts), _) => format!("{}: {counts}.", counted(self.findings.len(), "finding")),
        }
    }
}

impl Present for Audit {
    type Row = Finding;

    fn rows(&mut self) -> &mut Vec<Finding> {
        &mut self.findings
    }

    fn blocks(&self, Style { calendar, top, explain }: Style) -> Vec<Block> {
        let with_details = |table: TableBuilder<&Finding>| {
            table
                .text("When", |finding| moment(&calendar.local(finding.at.into())))
                .text("Map", |finding| finding.map.clone())
                .text("Server", |finding| finding.server.clone())
                .text("What happened", |finding| finding.detail.to_string())
                .done()
        };
        let mut blocks = vec![Block::Text(self.summary())];
        if explain {
            for findings in self.by_kind() {
                let kind = findings[0].kind;
                blocks.push(Block::Heading(format!("{} ({kind})", title(kind))));
                blocks.push(with_details(Table::first(top, findings)));
            }
        } else {
            // Each kind has its share of the rows, so that a common one cannot crowd out a rare one.
            let share = top.div_ceil(self.by_kind().count().max(1));
            let first = self.by_kind().flat_map(|findings| findings.iter().take(share));
            let others = self.by_kind().flat_map(|findings| findings.iter().skip(share));
            let table = Table::first(first.clone().count(), first.chain(others));
            blocks
                .push(with_details(table.text("Fault", |finding| title(finding.kind).to_owned())));
        }
        blocks
    }
}
