//! Builds frames from what has been taken in, and hands them to the writer.

use std::collections::BTreeMap;
use std::mem;

use super::intake::{Intake, Posting};
use super::ledger::Ledger;
use super::presence::Presence;
use super::writer::Writer;
use crate::clock::Clock;
use crate::{Config, Health};
use maplens_spool::{Decision, Drops, Event, EventKind, Frame, Roster, WHOLE_SERVER};

/// How often rosters and histograms are written. It divides a quarter hour.
const SUMMARY_MS: i64 = 300_000;

/// Why a frame ends where it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cut {
    /// A quarter hour ends or a loss begins, and the flush goes on.
    Passing,
    /// The content version changes.
    Version,
    /// The flush ends, and the next frame will start here.
    Flush,
    /// The wall clock stepped, so the next frame will not start here.
    Break,
    /// The probe shuts down.
    Last,
}

pub(super) struct Framer {
    pub ledger: Ledger,
    presence: Presence,
    writer: Writer,
    /// What every frame repeats, and the next sequence number.
    blank: Frame,
    /// Where the next frame starts.
    pub cursor_ms: i64,
    roster_due_ms: i64,
    /// Not yet in a frame on the disk.
    pub unreported: Drops,
    pub health: Health,
}

impl Framer {
    pub fn new(config: &Config, run: u64, ledger: Ledger, start_ms: i64) -> Self {
        let blank = Frame {
            run,
            world: config.world.clone(),
            server: config.server.clone(),
            key_fingerprint: config.player_key.fingerprint(),
            owns_presence: config.owns_presence,
            ..Frame::default()
        };
        Self {
            ledger,
            presence: Presence::default(),
            writer: Writer::new(config.spool.clone(), config.max_spool_bytes),
            blank,
            cursor_ms: start_ms,
            roster_due_ms: start_ms,
            unreported: Drops::default(),
            health: Health::default(),
        }
    }

    /// Writes the frame from the cursor to `end_ms`.
    pub fn write(&mut self, intake: &mut Intake, end_ms: i64, cut: Cut) {
        let start_ms = self.cursor_ms;
        let is_break = matches!(cut, Cut::Break | Cut::Last);
        // The events of one instant share a frame, so those of `end_ms` wait for the next.
        let before_ms = if is_break { i64::MAX } else { end_ms };

        let mut has_figures = false;
        let version = loop {
            let due = |(time, posting): &mut (i64, Posting)| match posting {
                Posting::Harvest(..) => *time <= before_ms || cut == Cut::Version,
                Posting::Version(_) => cut == Cut::Version,
            };
            match intake.postings.pop_front_if(due) {
                Some((_, Posting::Harvest(map, tally))) => {
                    has_figures |= !tally.ticks.is_empty() || tally.counters.iter().any(|&n| n > 0);
                    self.ledger.post(map, &tally);
                }
                Some((_, Posting::Version(version))) => {
                    has_figures |= self.ledger.read_rings(&version.ring_tails);
                    break Some(version.name);
                }
                None => break None,
            }
        };
        let ends_flush = is_break || cut == Cut::Flush;
        if ends_flush {
            self.ledger.harvest();
        }
        self.blank.host.clone_from(&intake.host);
        self.blank.keeper.clone_from(&intake.keeper);
        // A simulation's own memory says nothing of the server that it stands for.
        if matches!(intake.link.clock, Clock::Real(_)) {
            let memory = memory_stats::memory_stats();
            self.blank.resident_bytes = memory.map(|memory| memory.physical_mem as u64);
        }

        // A version named before anything is recorded needs no frame for the time before it.
        if end_ms > start_ms || is_break || has_figures || self.blank.sequence > 0 {
            let new_file = self.writer.needs_new_file(start_ms);
            let mut frame = self.open_frame(new_file);
            let head = new_file.then(|| self.numbered(frame.clone()));
            while let Some((time, kind)) = intake.events.pop_front_if(|(at, _)| *at < before_ms) {
                let time = time.clamp(start_ms, end_ms);
                if self.ledger.admit(&kind) {
                    self.presence.apply(time, &kind);
                    frame.events.push(Event { offset_ms: (time - start_ms) as u32, kind });
                }
            }
            while let Some((time, decision)) =
                intake.decisions.pop_front_if(|(at, _)| *at < before_ms)
            {
                let offset_ms = (time.clamp(start_ms, end_ms) - start_ms) as u32;
                if decision.map == WHOLE_SERVER || self.ledger.info(decision.map).is_some() {
                    frame.decisions.push(Decision { offset_ms, ..decision });
                }
            }
            // A released map's account closes with this frame, so its last ticks cannot wait.
            let is_release = |event: &Event| matches!(event.kind, EventKind::Released { .. });
            if ends_flush || version.is_none() && frame.events.iter().any(is_release) {
                self.ledger.read_rings(intake.ring_tails());
            }
            let summary_ends = end_ms / SUMMARY_MS > start_ms / SUMMARY_MS;
            frame.end_ms = end_ms;
            self.ledger.settle(&mut frame, summary_ends || is_break || cut == Cut::Version);
            frame.drops.events = intake.lost_before(before_ms);
            if is_break || frame.drops.events > 0 {
                self.roster_due_ms = i64::MIN;
            }
            let frame = self.numbered(Frame { last: cut == Cut::Last, ..frame });
            self.send(head.as_ref(), frame);
        }
        self.cursor_ms = end_ms;
        if let Some(version) = version {
            self.blank.content_version = version;
            // Each version's figures start with every gauge.
            self.roster_due_ms = i64::MIN;
        }
    }

    /// A frame of no length at the cursor, with its names and, if one is due, a roster.
    fn open_frame(&mut self, new_file: bool) -> Frame {
        let start_ms = self.cursor_ms;
        self.presence.prune(start_ms);
        let roster = (new_file || start_ms >= self.roster_due_ms).then(|| {
            self.roster_due_ms = (start_ms / SUMMARY_MS + 1) * SUMMARY_MS;
            let (players, ignored) = self.presence.roster(|map| self.ledger.info(map).is_some());
            Roster { players, ignored, residency: self.ledger.residency() }
        });
        let maps = self.ledger.take_names(roster.is_some());
        Frame { start_ms, end_ms: start_ms, maps, roster, ..self.blank.clone() }
    }

    fn numbered(&mut self, frame: Frame) -> Frame {
        self.blank.sequence += 1;
        Frame { sequence: self.blank.sequence - 1, ..frame }
    }

    fn send(&mut self, head: Option<&Frame>, mut frame: Frame) {
        frame.drops = Drops { events: frame.drops.events, ..self.unreported };
        let result = self.writer.append(head, &mut frame);
        let deleted = mem::take(&mut self.writer.frames_deleted);
        match result {
            Ok(bytes) => {
                self.unreported = Drops::default();
                self.health.frames_written += 1 + u64::from(head.is_some());
                self.health.bytes_written += bytes;
                self.health.dropped_frames += deleted;
                self.health.write_error = None;
            }
            Err(error) => {
                self.unreported.frames += 1;
                self.health.dropped_frames += deleted + 1;
                self.health.write_error = Some(error.to_string());
            }
        }
    }

    /// Keeps up with what happened before `before_ms`, but writes none of it.
    pub fn discard(&mut self, intake: &mut Intake, before_ms: i64, with_totals: bool) {
        while let Some((time, kind)) = intake.events.pop_front_if(|(at, _)| *at < before_ms) {
            if self.ledger.admit(&kind) {
                self.presence.apply(time, &kind);
            }
        }
        while let Some((_, posting)) = intake.postings.pop_front_if(|(at, _)| *at < before_ms) {
            if let Posting::Version(version) = posting {
                self.ledger.read_rings(&version.ring_tails);
                self.blank.content_version = version.name;
            }
        }
        intake.decisions.retain(|&(at, _)| at >= before_ms);
        if with_totals {
            self.ledger.read_rings(intake.ring_tails());
            self.ledger.harvest();
        }
        let (start_ms, end_ms) = (self.cursor_ms, self.cursor_ms);
        self.ledger.settle(&mut Frame { start_ms, end_ms, ..Frame::default() }, true);
        self.ledger.take_names(false);
        self.presence.prune(before_ms.min(self.cursor_ms));
    }

    pub fn players_by_map(&self) -> Vec<(String, u64)> {
        let mut by_name = BTreeMap::<&str, u64>::new();
        for (map, count) in self.presence.head_counts() {
            if let Some(info) = self.ledger.info(map) {
                *by_name.entry(&info.name).or_default() += count;
            }
        }
        by_name.into_iter().map(|(name, count)| (name.to_owned(), count)).collect()
    }
}
