//! What a loop's hooks share with the drain: its rings, and how far its rounds have come.
//!
//! A round that never ends cannot report itself, so the drain has to be able to see it running:
//!
//! ```text
//! the hook                                  the drain
//! begin: notes the start, sets `began`      1. reads `began`: is a round running?
//! end:   offers a stall, clears `began`     2. reads the start, and `began` again
//!                                           3. takes the stalls that were offered
//! ```
//!
//! `began` is released and acquired. So step 2 finds the start of the round that step 1 saw, unless
//! `began` has changed, and then the drain drops what it read. And a stall is never out of sight:
//! if step 1 sees that its round is over, step 3 finds it.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use maplens_spool::{WHOLE_SERVER, stall_threshold_ns};

use crate::activity::ActivityStack;
use crate::buckets::Buckets;
use crate::cell::Cell;
use crate::clock::Stamp;
use crate::cost::{Cost, CostKind, LoopNumber, UNNAMED_LOOP};
use crate::link::Link;
use crate::options::LoopOptions;
use crate::ring::Ring;
use crate::stall::{RoundEvidence, Stretch};
use crate::threads::{ThreadId, current_thread};

/// A time, or none.
#[derive(Default)]
struct SharedStamp(AtomicU64);

impl SharedStamp {
    #[inline]
    fn set(&self, stamp: Option<Stamp>) {
        self.0.store(stamp.map_or(0, |stamp| stamp.wrapping_add(1)), Release);
    }

    #[inline]
    fn get(&self) -> Option<Stamp> {
        self.0.load(Acquire).checked_sub(1)
    }
}

/// How things stood at the start of a round.
#[derive(Default)]
struct RoundStart {
    thread: AtomicU64,
    /// As [`Link::gc_pauses`] holds it.
    gc_pauses: AtomicU64,
    long_costs: AtomicU64,
}

impl RoundStart {
    #[inline]
    fn note(&self, link: &Link) {
        self.thread.store(current_thread(), Relaxed);
        self.gc_pauses.store(link.gc_pauses.load(Relaxed), Relaxed);
        self.long_costs.store(link.long_costs.count(), Relaxed);
    }
}

/// All that one recorder has to itself, for as long as it holds the ring.
pub(crate) struct Lane {
    pub ring: Ring,
    pub activities: ActivityStack,
    /// Set while the recorder is running a round of its own.
    began: SharedStamp,
    start: RoundStart,
    /// Where in the ring the present round's words start, be it this recorder's round or one that
    /// it works for.
    first_position: AtomicU64,
}

impl Lane {
    fn new() -> Self {
        Self {
            ring: Ring::new(),
            activities: ActivityStack::default(),
            began: SharedStamp::default(),
            start: RoundStart::default(),
            first_position: AtomicU64::new(0),
        }
    }

    /// When its recorder's own round began, and on which thread.
    pub fn running_round(&self) -> Option<(Stamp, ThreadId)> {
        self.began.get().map(|began| (began, self.start.thread.load(Relaxed)))
    }
}

/// A round as far as it has come.
#[derive(Clone, Copy)]
pub(crate) struct Round<'a> {
    /// The lane that [began](LoopState::begin_round) it, if any did.
    pub lane: Option<&'a Lane>,
    pub now: Stamp,
    /// By the wall clock.
    pub nanos: u64,
}

pub(crate) struct LoopState {
    pub number: LoopNumber,
    /// `None` for the unnamed loop.
    pub name: Option<String>,
    pub options: LoopOptions,
    pub stall_threshold_ns: u64,
    pub link: Arc<Link>,
    /// The rounds that went by no ring, as the ticks of [`WHOLE_SERVER`].
    pub rounds: Cell,
    pub lanes: Box<[Lane]>,
    /// When the last round ended. `None` while no next round is expected by any particular time.
    last_ended: SharedStamp,
    /// The end of the last round, which stands in for the start of one that no lane began.
    since_last: RoundStart,
    has_timed_a_round: AtomicBool,
}

impl LoopState {
    pub fn new(
        link: Arc<Link>,
        number: LoopNumber,
        name: Option<&str>,
        options: LoopOptions,
        lanes: usize,
        buckets: Buckets,
    ) -> Self {
        Self {
            number,
            name: name.map(str::to_owned),
            options,
            stall_threshold_ns: stall_threshold_ns(link.stall_after_ns, options.budget_ns),
            link,
            rounds: Cell::new(WHOLE_SERVER, buckets),
            lanes: (0..lanes).map(|_| Lane::new()).collect(),
            last_ended: SharedStamp::default(),
            since_last: RoundStart::default(),
            has_timed_a_round: AtomicBool::new(false),
        }
    }

    /// The unnamed loop has a budget too, but only maplens' settings know it.
    pub fn is_fixed_rate(&self) -> bool {
        self.options.budget_ns > 0 || self.number == UNNAMED_LOOP
    }

    #[inline]
    pub fn begin_round(&self, lane: &Lane, now: Stamp) {
        lane.start.note(&self.link);
        self.start_stretches();
        lane.began.set(Some(now));
    }

    /// What the lanes without a round of their own write from here on belongs to the next round.
    #[inline]
    fn start_stretches(&self) {
        for lane in self.lanes.iter().filter(|lane| lane.began.get().is_none()) {
            lane.first_position.store(lane.ring.tail(), Relaxed);
        }
    }

    /// Adds rounds to the loop's totals, by the route that any thread may take.
    pub fn count_rounds(&self, nanos: u64, weight: u32) {
        let round = Cost { map: WHOLE_SERVER, kind: CostKind::Tick, nanos };
        self.rounds.record(UNNAMED_LOOP, round, weight);
    }

    /// The host has timed a round that ends now, or a sample that stands for `weight` like it.
    pub fn report_round(&self, nanos: u64, weight: u32) {
        self.count_rounds(nanos, weight);
        match weight {
            0 => {}
            1 => self.end_round(Round { lane: None, now: self.link.clock.stamp(), nanos }),
            // A sample says neither when a long round was, nor when the next is due.
            _ => self.expect_next_round(None),
        }
    }

    #[inline]
    pub fn end_round(&self, round: Round) {
        if round.nanos >= self.stall_threshold_ns {
            let fill = |evidence: &mut _| self.describe_ended(round, evidence);
            self.link.stalls.offer(self.number, round.nanos, fill);
        }
        self.has_timed_a_round.store(true, Relaxed);
        // Before `began` is cleared, or the loop could seem to have done nothing since the last.
        self.expect_next_round(Some(round.now));
        if let Some(lane) = round.lane {
            lane.began.set(None);
            lane.first_position.store(lane.ring.tail(), Relaxed);
        }
    }

    /// `None` if the next round may take any time to come.
    #[inline]
    pub fn expect_next_round(&self, last_ended: Option<Stamp>) {
        self.since_last.note(&self.link);
        self.start_stretches();
        self.last_ended.set(last_ended);
    }

    /// When the last round ended, and on which thread.
    pub fn last_round(&self) -> Option<(Stamp, ThreadId)> {
        self.last_ended.get().map(|ended| (ended, self.since_last.thread.load(Relaxed)))
    }

    pub fn has_timed_a_round(&self) -> bool {
        self.has_timed_a_round.load(Relaxed)
    }

    #[cold]
    fn describe_ended(&self, round: Round, evidence: &mut RoundEvidence) {
        let began = round.lane.and_then(|lane| lane.began.get());
        self.describe(round, began, current_thread(), evidence);

        let start = round.lane.map_or(&self.since_last, |lane| &lane.start);
        let paused_before = start.gc_pauses.load(Relaxed);
        let paused_now = self.link.gc_pauses.load(Relaxed);
        evidence.gc_ns = (paused_before > 0).then(|| paused_now.saturating_sub(paused_before));

        // A host that tells of a round longer than the time since its last is not telling of now.
        let since_last_ns = |(ended, _)| self.link.clock.nanos_between(ended, round.now);
        let room_ns = self.last_round().map_or(0, since_last_ns);
        if began.is_none() && room_ns < round.nanos - round.nanos / 20 {
            evidence.thread = None;
        }
    }

    /// The round so far of the lane whose round `began` then, or with no lane the time since the
    /// last round, which ended then. `None` if that is over.
    pub fn describe_unended(
        &self,
        lane: Option<&Lane>,
        began: Stamp,
        now: Stamp,
    ) -> Option<RoundEvidence> {
        let current = || lane.map_or_else(|| self.last_round(), Lane::running_round);
        let (_, thread) = current()?;
        let nanos = self.link.clock.nanos_between(began, now);
        let mut evidence = RoundEvidence::empty();
        self.describe(Round { lane, now, nanos }, Some(began), thread, &mut evidence);
        std::sync::atomic::fence(Acquire);
        (current() == Some((began, thread))).then_some(evidence)
    }

    fn describe(
        &self,
        round: Round,
        began: Option<Stamp>,
        thread: ThreadId,
        evidence: &mut RoundEvidence,
    ) {
        let start = round.lane.map_or(&self.since_last, |lane| &lane.start);
        evidence.loop_number = self.number;
        evidence.began = began;
        evidence.until = round.now;
        evidence.nanos = round.nanos;
        evidence.gc_ns = None;
        evidence.stretches.clear();
        evidence.parts.clear();

        let mut had_other_threads = false;
        for (index, lane) in self.lanes.iter().enumerate() {
            let is_own = round.lane.is_some_and(|own| std::ptr::eq(own, lane));
            if is_own || lane.began.get().is_none() {
                let positions = lane.first_position.load(Relaxed)..lane.ring.tail();
                had_other_threads |= self.options.threads > 1 && !is_own && !positions.is_empty();
                evidence.stretches.push(Stretch { lane: index, positions });
            }
        }
        let kept_to_one_thread = start.thread.load(Relaxed) == thread && !had_other_threads;
        evidence.thread = kept_to_one_thread.then_some(thread);
        let first_note = start.long_costs.load(Relaxed);
        self.link.long_costs.add_to(evidence, first_note, &self.link.clock, thread);
    }
}
