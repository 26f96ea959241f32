//! Builds frames from what has been taken in, and hands them to the writer.

use std::collections::BTreeMap;
use std::mem;

use maplens_spool::{Decision, Drops, Event, EventKind, Frame, Roster, Stall, WHOLE_SERVER};

use super::intake::{Intake, QueuedStats};
use super::pending_frame::PendingFrame;
use super::presence::Presence;
use super::stalls::PendingStalls;
use super::writer::Writer;
use crate::clock::nanos;
use crate::config::Config;
use crate::health::Health;

/// How often rosters and histograms are written. It divides a quarter hour.
const SUMMARY_MS: i64 = 300_000;

/// Why a frame ends where it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameEnd {
    /// A quarter hour ends or a loss begins, and the flush goes on.
    Passing,
    /// The content version changes.
    Version,
    /// The flush ends, and the next frame will start here.
    Flush,
    /// The wall clock stepped, so the next frame will not start here.
    Break,
    /// The run ends.
    Last,
}

pub(super) struct FrameBuilder {
    pub pending: PendingFrame,
    pub stalls: PendingStalls,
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

impl FrameBuilder {
    pub fn new(config: &Config, run: u64, pending: PendingFrame, start_ms: i64) -> Self {
        let blank = Frame {
            run,
            world: config.world.clone(),
            server: config.server.clone(),
            key_fingerprint: config.player_key.fingerprint(),
            owns_presence: config.owns_presence,
            process_per_map: config.process_per_map,
            ..Frame::default()
        };
        Self {
            pending,
            stalls: PendingStalls::new(config.stall_after.map(nanos)),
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
    pub fn write(&mut self, intake: &mut Intake, end_ms: i64, ending: FrameEnd) {
        let start_ms = self.cursor_ms;
        let is_break = matches!(ending, FrameEnd::Break | FrameEnd::Last);
        // The events of one instant share a frame, so those of `end_ms` wait for the next.
        let before_ms = if is_break { i64::MAX } else { end_ms };
        let (has_figures, version) = self.take_queued_stats(intake, before_ms, ending);
        let ends_flush = is_break || ending == FrameEnd::Flush;
        if ends_flush {
            self.pending.read_cells();
        }
        self.blank.host.clone_from(&intake.host);
        self.blank.keeper.clone_from(&intake.keeper);
        // A simulation's own memory says nothing of the server that it stands for.
        if intake.link.clock.is_real() {
            let memory = memory_stats::memory_stats();
            self.blank.resident_bytes = memory.map(|memory| memory.physical_mem as u64);
        }

        // A version named before anything is recorded needs no frame for the time before it.
        if end_ms > start_ms || is_break || has_figures || self.blank.sequence > 0 {
            let new_file = self.writer.needs_new_file(start_ms);
            let mut frame = self.open_frame(new_file);
            let head = new_file.then(|| self.numbered(frame.clone()));
            frame.end_ms = end_ms;
            frame.stalls = self.stalls.take_report(before_ms, ends_flush);
            self.take_events(intake, &mut frame, before_ms);
            self.take_decisions(intake, &mut frame, before_ms);
            // A released map is forgotten with this frame, so its last ticks cannot wait.
            let is_release = |event: &Event| matches!(event.kind, EventKind::Released { .. });
            if ends_flush || version.is_none() && frame.events.iter().any(is_release) {
                self.pending.read_rings(intake.ring_tails());
            }
            let summary_ends = end_ms / SUMMARY_MS > start_ms / SUMMARY_MS;
            self.pending
                .move_into(&mut frame, summary_ends || is_break || ending == FrameEnd::Version);
            frame.drops.events = intake.lost_before(before_ms);
            if is_break || frame.drops.events > 0 {
                self.roster_due_ms = i64::MIN;
            }
            let frame = self.numbered(Frame { last: ending == FrameEnd::Last, ..frame });
            self.send(head.as_ref(), frame);
        }
        self.cursor_ms = end_ms;
        if let Some(version) = version {
            self.blank.content_version = version;
            // Each version's figures start with every gauge.
            self.roster_due_ms = i64::MIN;
        }
    }

    /// Gives whether any of it was a cost or a count, and the version that ends the frame.
    fn take_queued_stats(
        &mut self,
        intake: &mut Intake,
        before_ms: i64,
        ending: FrameEnd,
    ) -> (bool, Option<String>) {
        let is_due = |(time, queued): &mut (i64, QueuedStats)| match queued {
            QueuedStats::Snapshot(..) => *time <= before_ms || ending == FrameEnd::Version,
            QueuedStats::Version(_) => ending == FrameEnd::Version,
        };
        let mut has_figures = false;
        while let Some((_, queued)) = intake.stats.pop_front_if(is_due) {
            match queued {
                QueuedStats::Snapshot(owner, snapshot) => {
                    has_figures |=
                        !snapshot.ticks.is_empty() || snapshot.counters.iter().any(|&sum| sum > 0);
                    self.pending.add_snapshot(owner, &snapshot);
                }
                QueuedStats::Version(version) => {
                    has_figures |= self.pending.read_rings(&version.ring_tails);
                    return (has_figures, Some(version.name));
                }
            }
        }
        (has_figures, None)
    }

    /// On the way, each of the frame's stalls gets the count of players at its start.
    fn take_events(&mut self, intake: &mut Intake, frame: &mut Frame, before_ms: i64) {
        let stalls = frame.stalls.iter_mut().flat_map(|report| &mut report.stalls);
        let mut stalls = stalls.filter(|_| frame.owns_presence).peekable();
        let count_players = |stall: &mut Stall, presence: &Presence| {
            stall.players = Some(presence.head_counts().map(|(_, count)| count).sum());
        };
        while let Some((time, kind)) = intake.events.pop_front_if(|(at, _)| *at < before_ms) {
            let time = time.clamp(frame.start_ms, frame.end_ms);
            // A stall from before the frame counts those who were there as the frame began.
            while let Some(stall) =
                stalls.next_if(|stall| stall.start_ms.max(frame.start_ms) < time)
            {
                count_players(stall, &self.presence);
            }
            if self.pending.apply_event(&kind) {
                self.presence.apply(time, &kind);
                frame.events.push(Event { offset_ms: (time - frame.start_ms) as u32, kind });
            }
        }
        stalls.for_each(|stall| count_players(stall, &self.presence));
    }

    fn take_decisions(&self, intake: &mut Intake, frame: &mut Frame, before_ms: i64) {
        while let Some((time, decision)) = intake.decisions.pop_front_if(|(at, _)| *at < before_ms)
        {
            let offset_ms = (time.clamp(frame.start_ms, frame.end_ms) - frame.start_ms) as u32;
            if decision.map == WHOLE_SERVER || self.pending.info(decision.map).is_some() {
                frame.decisions.push(Decision { offset_ms, ..decision });
            }
        }
    }

    /// The frames of a run never go back in time, so those after a step back belong to another.
    pub fn begin_new_run(&mut self) {
        self.blank.run = getrandom::u64().unwrap_or(self.blank.run.wrapping_add(1));
        self.blank.sequence = 0;
        self.writer.close_file();
    }

    /// A frame of no length at the cursor, with its names and, if one is due, a roster.
    fn open_frame(&mut self, new_file: bool) -> Frame {
        let start_ms = self.cursor_ms;
        self.presence.prune(start_ms);
        let roster = (new_file || start_ms >= self.roster_due_ms).then(|| {
            self.roster_due_ms = (start_ms / SUMMARY_MS + 1) * SUMMARY_MS;
            let (players, ignored) = self.presence.roster(|map| self.pending.info(map).is_some());
            Roster { players, ignored, residency: self.pending.residency() }
        });
        let maps = self.pending.take_names(roster.is_some());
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
            if self.pending.apply_event(&kind) {
                self.presence.apply(time, &kind);
            }
        }
        while let Some((_, queued)) = intake.stats.pop_front_if(|(at, _)| *at < before_ms) {
            if let QueuedStats::Version(version) = queued {
                self.pending.read_rings(&version.ring_tails);
                self.blank.content_version = version.name;
            }
        }
        intake.decisions.retain(|&(at, _)| at >= before_ms);
        if with_totals {
            self.pending.read_rings(intake.ring_tails());
            self.pending.read_cells();
        }
        let mut discarded =
            Frame { start_ms: self.cursor_ms, end_ms: self.cursor_ms, ..Frame::default() };
        self.pending.move_into(&mut discarded, true);
        self.pending.take_names(false);
        self.presence.prune(before_ms.min(self.cursor_ms));
    }

    pub fn players_by_map(&self) -> Vec<(String, u64)> {
        let mut by_name = BTreeMap::<&str, u64>::new();
        for (map, count) in self.presence.head_counts() {
            if let Some(info) = self.pending.info(map) {
                *by_name.entry(&info.name).or_default() += count;
            }
        }
        by_name.into_iter().map(|(name, count)| (name.to_owned(), count)).collect()
    }
}
