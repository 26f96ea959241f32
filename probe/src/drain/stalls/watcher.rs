//! Looks at the loops: seldom while all is well, and often while a round is late.

use std::mem;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use maplens_spool::{HUNG_AFTER_NS, Stall};

use super::explain::explain;
use super::looks::{Instant, Look, Looks};
use super::pending::PendingStalls;
use super::thread_times::ThreadMeter;
use crate::clock::{Anchor, Stamp};
use crate::cost::LoopNumber;
use crate::drain::pending_frame::PendingFrame;
use crate::link::Link;
use crate::loop_state::LoopState;
use crate::registry::Registry;
use crate::stall::RoundEvidence;
use crate::sync::lock;

const SHORTEST_NAP_NS: u64 = 5_000_000;
const LONGEST_NAP_NS: u64 = 50_000_000;
/// A round is looked at this many times before it becomes a stall, and is late from the first.
const LOOKS_BEFORE_A_STALL: u64 = 5;
/// A late round's time is seen in steps of this fraction of its length.
const STEPS: u64 = 50;
/// A busy machine wakes a sleeper sooner than this.
const OVERSLEPT_NS: u64 = 100_000_000;
/// The ages at which a round that goes on is written at once. After that, each `HUNG_AFTER_NS`.
const WRITE_AT_NS: [u64; 3] = [2_000_000_000, 5_000_000_000, HUNG_AFTER_NS];

/// Tells one stall from another.
#[derive(Clone, Copy, PartialEq, Eq)]
struct StallId {
    loop_number: LoopNumber,
    start: Instant,
}

/// A stall that was going on at the last look.
struct Unended {
    id: StallId,
    /// `None` between rounds.
    lane: Option<usize>,
    began: Stamp,
    age_ns: u64,
}

/// A stall that a frame has called unended.
struct Written {
    id: StallId,
    stall: Stall,
    /// Its age when it was last seen going on.
    age_ns: u64,
}

pub(crate) struct Watcher {
    link: Arc<Link>,
    origin: Stamp,
    loops: Vec<Arc<LoopState>>,
    meter: ThreadMeter,
    looks: Looks,
    looked_at: Stamp,
    nap_ns: u64,
    stopped_ns: u64,
    /// A loop has no chance to begin a round while its process is stopped.
    resumed_at: Instant,
    /// The time before this is unobserved, and is no part of any stall.
    thawed_at: Instant,
    watches_between_rounds: bool,
    ended: Vec<RoundEvidence>,
    unended: Vec<Unended>,
    written: Vec<Written>,
}

impl Watcher {
    pub fn new(link: Arc<Link>, watches_between_rounds: bool) -> Self {
        let now = link.clock.stamp();
        Self {
            origin: now,
            loops: Vec::new(),
            meter: ThreadMeter::default(),
            looks: Looks::new(),
            looked_at: now,
            nap_ns: SHORTEST_NAP_NS,
            stopped_ns: 0,
            resumed_at: Instant::MIN,
            thawed_at: Instant::MIN,
            watches_between_rounds,
            ended: Vec::new(),
            unended: Vec::new(),
            written: Vec::new(),
            link,
        }
    }

    fn instant(&self, stamp: Stamp) -> Instant {
        self.link.clock.signed_nanos_between(self.origin, stamp)
    }

    /// The registry only ever appends loops.
    fn learn_loops(&mut self, registry: &Mutex<Registry>) {
        self.loops.extend_from_slice(&lock(registry).loops[self.loops.len()..]);
    }

    /// How soon to look again.
    pub fn nap(&self) -> Duration {
        Duration::from_nanos(self.nap_ns)
    }

    /// The drain's thread has just woken, after this long.
    pub fn woke(&mut self, slept_ns: u64) {
        let overslept_ns = slept_ns.saturating_sub(self.nap_ns);
        if overslept_ns > OVERSLEPT_NS {
            self.stopped_ns += overslept_ns;
        }
        if overslept_ns > HUNG_AFTER_NS / 2 {
            self.resumed_at = self.instant(self.link.clock.stamp());
        }
    }

    /// The machine has slept until now.
    pub fn thaw(&mut self) {
        self.thawed_at = self.instant(self.link.clock.stamp());
    }

    /// Finds the rounds that are running, then those that have ended, and then notes what each thread
    /// is doing. In this order no stall is missed, and the notes reach past the end of each.
    pub fn look(&mut self, registry: &Mutex<Registry>) {
        self.learn_loops(registry);
        self.looked_at = self.link.clock.stamp();
        self.nap_ns = LONGEST_NAP_NS;
        self.unended.clear();
        for number in 0..self.loops.len() {
            self.find_unended(&Arc::clone(&self.loops[number]));
        }
        self.ended.extend(self.link.stalls.take_stalls());
        self.ended.sort_by_key(|round| round.until);
        if !self.ended.is_empty() {
            self.learn_loops(registry);
        }
        let look = self.note_threads();
        self.looks.add(look);
    }

    fn find_unended(&mut self, state: &LoopState) {
        let late_ns = state.stall_threshold_ns / LOOKS_BEFORE_A_STALL;
        self.nap_ns = self.nap_ns.min(late_ns.max(SHORTEST_NAP_NS));
        let lanes = state.lanes.iter().enumerate();
        let mut running =
            Vec::from_iter(lanes.filter_map(|(index, lane)| Some((index, lane.running_round()?))));
        let last_round = state.last_round();
        // If a loop's one thread has ended a later round, the host has only forgotten this one.
        if let Some((last_ended, _)) = last_round.filter(|_| state.options.threads == 1) {
            running.retain(|&(_, (began, _))| began >= last_ended);
        }

        for &(lane, (began, thread)) in &running {
            self.meter.follow(thread);
            let round = self.unended_since(state, Some(lane), began);
            if round.age_ns >= late_ns.max(state.options.budget_ns) {
                self.nap_ns = self.nap_ns.min(SHORTEST_NAP_NS.max(round.age_ns / STEPS));
            }
            if round.age_ns >= state.stall_threshold_ns {
                self.unended.push(round);
            }
        }
        if let Some((ended, thread)) = last_round {
            self.meter.follow(thread);
            let gap = self.unended_since(state, None, ended);
            let is_overdue =
                gap.age_ns >= HUNG_AFTER_NS.max(state.options.budget_ns.saturating_mul(2));
            if is_overdue
                && running.is_empty()
                && state.is_fixed_rate()
                && self.watches_between_rounds
            {
                self.unended.push(gap);
            }
        }
    }

    fn unended_since(&self, state: &LoopState, lane: Option<usize>, began: Stamp) -> Unended {
        let earliest = if lane.is_some() { self.thawed_at } else { self.resumed_at };
        let start = self.instant(began).max(earliest);
        let age_ns = (self.instant(self.looked_at) - start).try_into().unwrap_or(0);
        Unended { id: StallId { loop_number: state.number, start }, lane, began, age_ns }
    }

    fn note_threads(&mut self) -> Look {
        let mut doing = Vec::new();
        for state in &self.loops {
            let paths = state.lanes.iter().map(|lane| lane.activities.path()).enumerate();
            let busy = paths.filter(|(_, path)| !path.is_empty());
            doing.extend(busy.map(|(lane, path)| ((state.number, lane), path)));
        }
        // The system's figures say nothing of virtual time.
        let threads = if self.link.clock.is_real() { self.meter.read() } else { Vec::new() };
        Look {
            at: self.instant(self.link.clock.stamp()),
            stopped_ns: self.stopped_ns,
            threads,
            doing,
        }
    }

    fn wall_ms(&self, anchor: Anchor, instant: Instant) -> i64 {
        let since_anchor = instant.saturating_sub(self.instant(anchor.stamp));
        anchor.wall_ns.saturating_add(since_anchor).max(0) / 1_000_000
    }

    /// Explains the stalls that had ended at the last look. True if there were any.
    pub fn report_ended(
        &mut self,
        anchor: Anchor,
        names: &PendingFrame,
        pending: &mut PendingStalls,
    ) -> bool {
        let mut any = false;
        for evidence in mem::take(&mut self.ended) {
            any |= self.report_round(&evidence, anchor, names, pending).is_some();
        }
        // The rest ended with no word from a hook, as a gap between rounds does.
        for mut written in mem::take(&mut self.written) {
            if let Some(unended) = self.unended.iter().find(|unended| unended.id == written.id) {
                written.age_ns = unended.age_ns;
                self.written.push(written);
            } else {
                let end_ms = self.wall_ms(anchor, self.instant(self.looked_at));
                let stall = Stall { ended: true, duration_ns: written.age_ns, ..written.stall };
                pending.add_ended(stall, end_ms, true);
                any = true;
            }
        }
        for state in &self.loops {
            if let Some((count, nanos)) = self.link.stalls.take_left_out(state.number) {
                pending.leave_out(state.name.clone(), count, nanos);
            }
            pending.is_measured |= state.has_timed_a_round() || !self.unended.is_empty();
        }
        any
    }

    /// `None` if too little of it was observed to be a stall.
    fn report_round(
        &mut self,
        evidence: &RoundEvidence,
        anchor: Anchor,
        names: &PendingFrame,
        pending: &mut PendingStalls,
    ) -> Option<()> {
        let loop_number = evidence.loop_number;
        let owner = Arc::clone(self.loops.get(loop_number)?);
        let end = self.instant(evidence.until);
        let start = match evidence.began {
            Some(began) => self.instant(began),
            None => end.saturating_sub_unsigned(evidence.nanos),
        };
        let id = StallId { loop_number, start: start.max(self.thawed_at) };
        if id.start != start && end < id.start.saturating_add_unsigned(owner.stall_threshold_ns) {
            return None;
        }
        // It may have ended between the two halves of the look.
        self.unended.retain(|unended| {
            unended.id != id && (unended.id.loop_number != loop_number || unended.lane.is_some())
        });
        // A host that times its own rounds tells only now that a long gap was one of them.
        let is_this = |written: &mut Written| {
            let was_gap = written.stall.between_rounds && written.id.loop_number == loop_number;
            written.id == id
                || was_gap && evidence.began.is_none() && evidence.nanos >= written.age_ns / 2
        };
        let written = self.written.extract_if(.., is_this).next();
        let start_ms = written
            .as_ref()
            .map_or(self.wall_ms(anchor, id.start), |written| written.stall.start_ms);
        let stall = explain(&owner, evidence, id.start..end, &self.looks, names);
        let stall = Stall { start_ms, ended: true, ..stall };
        pending.add_ended(stall, self.wall_ms(anchor, end), written.is_some());
        pending.is_measured = true;
        Some(())
    }

    /// Whether a round has gone on for long enough that it should be on the disk before a crash.
    pub fn wants_flush(&self) -> bool {
        self.unended.iter().any(|unended| {
            let written = self.written.iter().find(|written| written.id == unended.id);
            let written_ns = written.map_or(0, |written| written.stall.duration_ns);
            let next_ns = WRITE_AT_NS.into_iter().find(|&age_ns| age_ns > written_ns);
            unended.age_ns >= next_ns.unwrap_or(written_ns + HUNG_AFTER_NS)
        })
    }

    /// Explains the stalls that were going on at the last look, for the frame about to be written.
    pub fn report_unended(
        &mut self,
        anchor: Anchor,
        names: &PendingFrame,
        pending: &mut PendingStalls,
    ) {
        pending.unended.clear();
        for &Unended { id, lane, began, age_ns } in &self.unended {
            let owner = &self.loops[id.loop_number];
            let own_lane = lane.map(|lane| &owner.lanes[lane]);
            let Some(evidence) = owner.describe_unended(own_lane, began, self.looked_at) else {
                continue;
            };
            let earlier = self.written.extract_if(.., |written| written.id == id).next();
            let start_ms =
                earlier.map_or(self.wall_ms(anchor, id.start), |earlier| earlier.stall.start_ms);
            let during = id.start..self.instant(self.looked_at);
            let stall = explain(owner, &evidence, during, &self.looks, names);
            let stall = Stall { start_ms, between_rounds: lane.is_none(), ..stall };
            pending.unended.push(stall.clone());
            self.written.push(Written { id, stall, age_ns });
        }
    }
}
