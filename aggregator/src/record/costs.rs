//! One recorded loop's ticks, work and rounds.
//!
//! A log's stall is caused by the rows of weight 1 that end within it. The probe notes when a plain
//! cost ended, so those go straight to it. But it takes every activity and phase since the last
//! round for a part of the next, and it cannot tell a sample of work. So those are held back until
//! it is known which round they belong to.

use std::time::Duration;

use maplens_probe::{Activity, Loop, LoopOptions, Map, Phase, Probe, raw};
use maplens_spool::stall_threshold_ns;
use maplens_summary::{Budget, LoopName, Timestamp};

/// A host may report only its slow rounds. One that has reported this many with no longer pause
/// between them reports them all, so if they cease, it is hung.
const STEADY_ROUNDS: u32 = 10;
const LONGEST_STEADY_PAUSE_MS: i64 = 2000;
/// The probe counts an activity's runs one by one, so a larger sample counts as so many longer runs.
const MOST_SAMPLED_RUNS: u32 = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PendingCostKind {
    Tick,
    Work,
}

/// `weight` ticks or pieces of work, each of the same length.
pub(super) struct PendingCost {
    pub end: Timestamp,
    pub kind: PendingCostKind,
    /// A no-op for work on no map.
    pub map: Map,
    pub phase: Phase,
    pub activity: Option<Activity>,
    pub took: Duration,
    pub weight: u32,
}

impl PendingCost {
    /// How many runs of its activity the probe will be told of.
    pub(super) fn runs(&self) -> u32 {
        self.activity.map_or(0, |_| self.weight.min(MOST_SAMPLED_RUNS))
    }

    fn is_sampled_work(&self) -> bool {
        self.kind == PendingCostKind::Work && self.weight > 1
    }
}

struct PendingRound {
    end: Timestamp,
    took: Duration,
    weight: u32,
}

pub(super) struct LoopCosts {
    handle: Loop,
    stall_after: Duration,
    /// Only the whole server's loop can be told to be hung. A zone's may simply have closed.
    is_whole_server: bool,
    held: Vec<PendingCost>,
    /// A round that ended in this instant. More of its costs may follow.
    ending: Option<PendingRound>,
    last_round_end: Timestamp,
    steady_rounds: u32,
}

impl LoopCosts {
    /// `None` if the probe has no room for another loop.
    pub(super) fn new(probe: &Probe, name: &LoopName, budget: Budget) -> Option<Self> {
        let options = LoopOptions::with_budget(Duration::from_nanos(budget.round_ns));
        let handle = match name {
            Some(name) => probe.register_loop(name, options.threads(budget.threads)),
            None => raw::unnamed_loop(probe),
        };
        raw::loop_address(&handle)?;
        let budget_ns = if name.is_some() { budget.round_ns } else { 0 };
        Some(Self {
            handle,
            stall_after: Duration::from_nanos(stall_threshold_ns(None, budget_ns)),
            is_whole_server: name.is_none(),
            held: Vec::new(),
            ending: None,
            last_round_end: Timestamp::default(),
            steady_rounds: 0,
        })
    }

    pub(super) fn add(&mut self, cost: PendingCost) {
        match cost.kind {
            PendingCostKind::Tick => self.handle.tick_weighted(&cost.map, cost.took, cost.weight),
            PendingCostKind::Work if cost.is_sampled_work() => {}
            PendingCostKind::Work => self.handle.work(&cost.map, cost.phase, cost.took),
        }
        if cost.activity.is_some() || cost.phase != Phase::NONE || cost.is_sampled_work() {
            self.held.push(cost);
        }
    }

    pub(super) fn add_round(&mut self, end: Timestamp, took: Duration, weight: u32) {
        self.end_round();
        self.ending = Some(PendingRound { end, took, weight });
    }

    /// Reports the round of this instant, once the instant is over.
    pub(super) fn end_round(&mut self) {
        let Some(PendingRound { end, took, weight }) = self.ending.take() else { return };
        let start = end - took.as_millis() as i64;
        let is_stall = weight == 1 && took >= self.stall_after;
        self.release(|cost| !is_stall || (cost.weight == 1 && cost.end > start));
        self.handle.round_weighted(took, weight);

        let goes_on = weight == 1 && start - self.last_round_end <= LONGEST_STEADY_PAUSE_MS;
        self.steady_rounds = if goes_on { self.steady_rounds.saturating_add(1) } else { 0 };
        self.last_round_end = end;
        self.pause_unless_steady();
    }

    /// Hands over all that is held, for a flush.
    pub(super) fn release_all(&mut self) {
        self.end_round();
        if !self.held.is_empty() {
            self.release(|_| true);
            self.pause_unless_steady();
        }
    }

    /// A pause also keeps what was released so far out of the next round.
    fn pause_unless_steady(&self) {
        if !self.is_whole_server || self.steady_rounds < STEADY_ROUNDS {
            self.handle.pause();
        }
    }

    fn release(&mut self, is_due: impl Fn(&PendingCost) -> bool) {
        let mut recorder = self.handle.recorder();
        for cost in self.held.extract_if(.., |cost| is_due(cost)) {
            let total = cost.took.saturating_mul(cost.weight);
            if let Some(activity) = cost.activity {
                for _ in 0..cost.runs() {
                    recorder.enter(activity, &cost.map, cost.phase).finish(total / cost.runs());
                }
            }
            if cost.kind == PendingCostKind::Tick {
                recorder.phase(&cost.map, cost.phase, total);
            } else if cost.is_sampled_work() {
                recorder.work(&cost.map, cost.phase, total);
            }
        }
    }
}
