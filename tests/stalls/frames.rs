//! A spool that is written frame by frame, for stalls that only a real clock and thread would make.

use std::fs::{self, File};
use std::io::Write;

use chrono::Utc;
use maplens_spool::{
    self as spool, Frame, MapInfo, MapTotals, Roster, RosterEntry, Stall, StallCause, StallReport,
    WHOLE_SERVER,
};

use crate::sandbox::Sandbox;

pub const MS: u64 = 1_000_000;
const FRAME_MS: i64 = 10_000;
const PLAYERS: u64 = 50;

/// The server `map-1`, with 50 players in `prontera`.
pub struct Server {
    file: File,
    sequence: u64,
    /// When its next frame begins.
    pub now_ms: i64,
}

fn prontera() -> MapInfo {
    MapInfo { id: 1, name: "prontera".into(), is_instance: false, has_boss: false }
}

impl Server {
    /// Ten minutes ahead of the clock, so that it stays live however slowly the test runs.
    pub fn live(sandbox: &Sandbox) -> Self {
        Self::starting_at(sandbox, Utc::now().timestamp_millis() + 600_000)
    }

    pub fn starting_at(sandbox: &Sandbox, at_ms: i64) -> Self {
        // No frame may cross a quarter hour.
        let now_ms = at_ms - at_ms % FRAME_MS;
        fs::create_dir_all(sandbox.path("spool")).unwrap();
        let path = sandbox.path("spool").join(spool::file_name(now_ms, 7, 0));
        Self { file: File::create(path).unwrap(), sequence: 0, now_ms }
    }

    /// A stall that begins with the next frame, blocked in a script's query.
    pub fn slow_query(&self, ms: u64) -> Stall {
        let query = StallCause {
            map: Some(prontera()),
            phase: Some("scripts".into()),
            activity: Some("Bank::OnTalk > SELECT SLEEP(?)".into()),
            nanos: (ms - 5) * MS,
        };
        Stall {
            start_ms: self.now_ms,
            duration_ns: ms * MS,
            ended: true,
            players: Some(PLAYERS),
            cpu_ns: Some(5 * MS),
            waiting_for_cpu_ns: Some(0),
            blocked_ns: Some((ms - 5) * MS),
            causes: vec![query],
            ..Stall::default()
        }
    }

    /// Ten seconds of rounds of 20 ms, and some that stalled.
    pub fn run(&mut self, stalls: &[Stall]) {
        self.report(StallReport { stalls: stalls.to_vec(), ..StallReport::default() });
    }

    pub fn report(&mut self, report: StallReport) {
        let lengths = report.stalls.iter().map(|stall| stall.duration_ns);
        let rounds = MapTotals {
            map: WHOLE_SERVER,
            ticks: 100,
            tick_ns: 100 * 20 * MS,
            tick_max_ns: lengths.max().unwrap_or(20 * MS),
            measures: Vec::new(),
        };
        let map = MapTotals { map: 1, tick_max_ns: 20 * MS, ..rounds.clone() };
        self.write(vec![rounds, map], report);
    }

    /// So many frames in which a query does not return. Gives the last report of it.
    pub fn hang(&mut self, frames: u64) -> Stall {
        let reports = Vec::from_iter((1..=frames).map(|frame| self.slow_query(frame * 10_000)));
        for report in &reports {
            let stalls = vec![Stall { ended: false, ..report.clone() }];
            self.write(Vec::new(), StallReport { stalls, ..StallReport::default() });
        }
        reports.last().unwrap().clone()
    }

    fn write(&mut self, totals: Vec<MapTotals>, report: StallReport) {
        let entry = |player| RosterEntry { player, map: 1, idle: false, left_ms: None };
        let roster = Roster { players: (1..=PLAYERS).map(entry).collect(), ..Roster::default() };
        let frame = Frame {
            run: 7,
            sequence: self.sequence,
            server: "map-1".into(),
            owns_presence: true,
            start_ms: self.now_ms,
            end_ms: self.now_ms + FRAME_MS,
            maps: vec![prontera()],
            roster: (self.sequence == 0).then_some(roster),
            totals,
            stalls: Some(report),
            ..Frame::default()
        };
        let mut bytes = Vec::new();
        spool::encode(&frame, &mut bytes).unwrap();
        self.file.write_all(&bytes).unwrap();
        self.sequence += 1;
        self.now_ms += FRAME_MS;
    }
}
