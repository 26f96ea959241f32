//! The state of running servers, straight from their spools.
//!
//! It only reads, and leaves no mark, so it works beside a collector.

mod lateness;
mod run;
mod slice;
mod tail;

use std::collections::BTreeMap;
use std::path::PathBuf;

use chrono::{DateTime, Utc};
use maplens_summary::{Budget, Drops, HOUR_MS, ListedStall, LoopName, MapName, Timestamp};
use serde::Serialize;

use crate::{DEFAULT_WORLD, Error};
pub use lateness::Lateness;
use run::LiveRun;
use tail::Tail;

/// Whether a server is still reporting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Pulse {
    /// Its frames arrive.
    #[default]
    Live,
    /// Its frames arrive, and say that a loop is hung.
    Hung,
    /// Its probe was shut down.
    Stopped,
    /// Its frames ceased with no shutdown, as after a crash.
    Silent,
}

impl Pulse {
    pub fn is_reporting(self) -> bool {
        matches!(self, Self::Live | Self::Hung)
    }
}

/// A map's or a server's figures over the window. `None` is a figure that was not measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Figures {
    /// Players at the last report.
    pub players: Option<u32>,
    /// The 99th percentile tick. Histograms come every five minutes, so a new run has none yet.
    pub tick_p99_ms: Option<f64>,
    /// The longest tick.
    pub tick_max_ms: Option<f64>,
    /// The load in the last report alone.
    pub load_now: Option<f64>,
    /// The same over the window.
    pub load: Option<f64>,
}

/// A map on which anything happened in the window.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveMap {
    /// Its name; for instances, their template's.
    pub name: MapName,
    /// The most players at once.
    pub peak_players: Option<u32>,
    /// Seconds of its ticks and work, in all loops, for each second of the window.
    pub cost_cores: Option<f64>,
    pub figures: Figures,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LiveLoop {
    /// `None` for all that the server does outside its named loops.
    pub r#loop: Option<String>,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(flatten)]
    pub lateness: Lateness,
}

/// One process. Its window ends at its last report.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct LiveServer {
    pub server: String,
    /// The world, where its probe names one.
    #[serde(skip)]
    pub world: Option<String>,
    pub state: Pulse,
    pub last_report_at: DateTime<Utc>,
    /// All its players, the ticks of all its loops, and the load of its worst loop.
    #[serde(flatten)]
    pub figures: Figures,
    /// Of all its loops.
    #[serde(flatten)]
    pub lateness: Lateness,
    /// The latest first.
    pub stalls: Vec<ListedStall>,
    /// Each timed loop's, since the view first read the run. For counters.
    #[serde(skip)]
    pub lateness_so_far: BTreeMap<LoopName, Lateness>,
    /// How much of the window its reports cover.
    #[serde(skip)]
    pub reported_ms: i64,
    /// Why its keeper could not follow its policy, at the last report.
    #[serde(skip)]
    pub policy_problem: Option<String>,
    /// What its probe reported lost in the window.
    pub drops: Drops,
    /// Empty unless it names its loops.
    pub loops: Vec<LiveLoop>,
    /// In order of name.
    #[serde(skip)]
    pub maps: Vec<LiveMap>,
}

/// Follows spool folders, and keeps a sliding window of each server's frames.
pub struct LiveView {
    tails: Vec<Tail>,
    window_ms: i64,
    runs: BTreeMap<u64, LiveRun>,
}

impl LiveView {
    /// Reads nothing yet.
    pub fn new(spools: &[PathBuf], window_ms: i64) -> Self {
        let tails = spools.iter().map(|folder| Tail::new(folder.clone(), window_ms)).collect();
        Self { tails, window_ms, runs: BTreeMap::new() }
    }

    /// Takes in the frames written since the last call. A folder that fails does not hold up the
    /// others.
    pub fn refresh(&mut self) -> Result<(), Error> {
        let mut outcome = Ok(());
        for tail in &mut self.tails {
            outcome = outcome.and(tail.read(|frame, file_end| {
                let run = self.runs.entry(frame.run).or_insert_with(|| LiveRun::new(&frame));
                run.take(frame, file_end, self.window_ms);
            }));
        }
        // Not at once: it may be a twin of the same name that has yet to flush.
        let forgotten = self.runs.iter().filter(|(_, run)| self.is_replaced(run, HOUR_MS));
        for id in forgotten.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.runs.remove(&id);
        }
        outcome
    }

    /// The servers, in order of name. `budget` is that of a loop which declares none.
    pub fn servers(&self, now: Timestamp, budget: Budget) -> Vec<LiveServer> {
        let current = self.runs.values().filter(|run| !self.is_replaced(run, 0));
        let mut servers: Vec<_> = current.map(|run| run.view(now, budget)).collect();
        // Of a server that ended long before the others, only a crash is still news.
        let newest = servers.iter().map(|server| server.last_report_at.min(now.to_utc())).max();
        let long_ago = Timestamp::from(newest.unwrap_or_default()) - self.window_ms - HOUR_MS;
        let is_old = |server: &LiveServer| server.last_report_at < long_ago.to_utc();
        servers.retain(|server| !is_old(server) || server.state != Pulse::Stopped);
        servers.iter_mut().filter(|server| is_old(server)).for_each(|server| server.maps.clear());
        servers.sort_by(|a, b| (&a.world, &a.server).cmp(&(&b.world, &b.server)));
        servers
    }

    /// Those of one world, or of all. A probe that names no world is in whichever is asked for.
    pub fn servers_in(
        &self,
        world: Option<&str>,
        now: Timestamp,
        budget: Budget,
    ) -> Vec<LiveServer> {
        let mut servers = self.servers(now, budget);
        if let Some(world) = world {
            servers.retain_mut(|server| server.world.get_or_insert_with(|| world.into()) == world);
        }
        servers
    }

    /// Those of one world or of one name. Servers of several worlds are named `world/server`.
    pub fn chosen_servers(
        &self,
        now: Timestamp,
        budget: Budget,
        world: Option<&str>,
        name: Option<&str>,
    ) -> Vec<LiveServer> {
        let mut servers = self.servers_in(world, now, budget);
        servers.retain(|server| name.is_none_or(|name| name == server.server));
        if servers.iter().any(|server| server.world != servers[0].world) {
            for server in &mut servers {
                let world = server.world.as_deref().unwrap_or(DEFAULT_WORLD);
                server.server = format!("{world}/{}", server.server);
            }
        }
        servers
    }

    fn is_replaced(&self, run: &LiveRun, for_ms: i64) -> bool {
        self.runs.values().any(|other| other.is_restart_of(run, for_ms))
    }
}
