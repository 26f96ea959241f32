//! The state of running servers, straight from their spools.
//!
//! It only reads, and leaves no mark, so it works beside a collector.

mod run;
mod tail;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use maplens_summary::{Drops, HOUR_MS, MapName, Timestamp};

use crate::Error;
use run::Run;
use tail::Tail;

/// Whether a server is still reporting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pulse {
    /// Its frames arrive.
    Live,
    /// Its probe was shut down.
    Stopped,
    /// Its frames ceased with no shutdown, as after a crash.
    Silent,
}

/// A map's or a server's figures over the window. `None` is a figure that was not measured.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figures {
    /// Players at the last report.
    pub players: Option<u32>,
    /// The 99th percentile tick. Histograms come every five minutes, so a new run has none yet.
    pub tick_p99_ns: Option<u64>,
    /// The longest tick.
    pub tick_max_ns: Option<u64>,
    /// Cost as a share of the tick budget, in the last report alone.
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
    /// Its figures.
    pub figures: Figures,
}

/// One process. Its window ends at its last report.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveServer {
    /// Its name.
    pub name: String,
    /// The world, where its probe names one.
    pub world: Option<String>,
    /// Whether it is still reporting.
    pub pulse: Pulse,
    /// The end of its newest frame.
    pub last_report: Timestamp,
    /// What its probe reported lost in the window.
    pub drops: Drops,
    /// The sum of its maps' players and loads, and the whole server's ticks.
    pub figures: Figures,
    /// In order of name.
    pub maps: Vec<LiveMap>,
}

/// Follows spool folders, and keeps a sliding window of each server's frames.
pub struct LiveView {
    tails: Vec<Tail>,
    window_ms: i64,
    runs: BTreeMap<u64, Run>,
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
                let run = self.runs.entry(frame.run).or_insert_with(|| Run::new(&frame));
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

    /// The servers, in order of name. `round` is the tick budget times the tick threads.
    pub fn servers(&self, now: Timestamp, round: Duration) -> Vec<LiveServer> {
        let round_ns = round.as_nanos() as f64;
        let current = self.runs.values().filter(|run| !self.is_replaced(run, 0));
        let mut servers: Vec<_> = current.map(|run| run.view(now, round_ns)).collect();
        servers.sort_by(|a, b| (&a.world, &a.name).cmp(&(&b.world, &b.name)));
        servers
    }

    fn is_replaced(&self, run: &Run, for_ms: i64) -> bool {
        self.runs.values().any(|other| other.is_restart_of(run, for_ms))
    }
}
