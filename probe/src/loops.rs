//! Named loops: sequences of rounds, each with its own budget.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::cell::Cell;
use crate::clock::nanos;
use crate::cost::CostKind;
use crate::link::Link;
use crate::ring::Ring;
use crate::{Map, Phase, Recorder};
use maplens_spool::{MapId, Measure};

/// The rounds of loop number `n` are recorded as the ticks of this id plus `n`.
const FIRST_LOOP_ID: MapId = 1 << 47;

/// What is known of a loop when it is [registered](crate::Probe::register_loop).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct LoopOptions {
    pub(crate) budget_ns: u64,
    pub(crate) threads: u32,
}

impl LoopOptions {
    /// A loop that starts a round every `budget`. Its load is the share of that which it uses.
    pub fn with_budget(budget: Duration) -> Self {
        Self { budget_ns: nanos(budget), threads: 1 }
    }

    /// A loop that runs whenever there is work. Its load is the share of time that it is busy.
    pub fn event_driven() -> Self {
        Self::with_budget(Duration::ZERO)
    }

    /// How many threads work for the loop at the same time. Default: 1, which is also right for a
    /// loop that moves between a pool's threads.
    pub fn threads(self, threads: u32) -> Self {
        Self { threads: threads.max(1), ..self }
    }
}

/// What a loop's handles share with the drain.
pub(crate) struct LoopState {
    /// Its place among the probe's loops.
    pub index: usize,
    pub name: String,
    pub options: LoopOptions,
    pub link: Arc<Link>,
    pub rounds: Arc<Cell>,
    pub rings: Box<[Ring]>,
}

impl LoopState {
    pub fn new(
        link: Arc<Link>,
        index: usize,
        name: &str,
        options: LoopOptions,
        rings: usize,
    ) -> Self {
        let rounds = Arc::new(Cell::new(Arc::clone(&link), FIRST_LOOP_ID + index as u64));
        let rings = (0..rings).map(|_| Ring::new()).collect();
        Self { index, name: name.to_owned(), options, link, rounds, rings }
    }

    /// The id under which its rounds are recorded.
    pub fn id(&self) -> MapId {
        FIRST_LOOP_ID + self.index as u64
    }

    /// The index of the loop with this id, if it is a loop's.
    pub fn index_of(id: MapId) -> Option<usize> {
        id.checked_sub(FIRST_LOOP_ID).map(|index| index as usize)
    }

    pub fn record_rounds(&self, nanos: u64, weight: u32) {
        self.rounds.ticks(self.id(), nanos, weight);
    }

    /// Records straight into the map's cell, which any thread may do at any time.
    #[inline(never)]
    pub fn record_in_cell(&self, map: &Map, kind: CostKind, nanos: u64, weight: u32) {
        let Some(cell) = &map.cell else { return };
        let id = map.id();
        // Another probe's map keeps the cost, without this probe's names for it.
        let is_ours = Arc::ptr_eq(&cell.link, &self.link);
        match kind {
            CostKind::Tick => {
                cell.ticks(id, nanos, weight);
                if is_ours && weight > 0 {
                    cell.credit_ticks(id, self.index, nanos, weight);
                }
            }
            CostKind::Work(_) if !(is_ours && cell.add_loop_work(id, self.index, nanos)) => {
                cell.add(id, Measure::WorkNs, nanos);
            }
            _ => {}
        }
        if is_ours && let CostKind::Work(phase) | CostKind::PartOfTick(phase) = kind {
            cell.add_to_phase(id, phase, nanos);
        }
    }
}

/// A registered loop. Cheap to clone, and usable from any thread. The default is a no-op.
///
/// The cheapest way to record is a [`Recorder`]. The other hooks are for costs that arise outside
/// the loop's own code, and for simulations.
#[derive(Clone, Default)]
pub struct Loop(pub(crate) Option<Arc<LoopState>>);

impl Loop {
    /// A handle that records nothing.
    pub const fn noop() -> Self {
        Self(None)
    }

    /// Begins a round, which ends and is recorded when the result is dropped.
    #[inline]
    pub fn begin_round(&self) -> Recorder<'_> {
        Recorder::begin(self.0.as_deref(), true)
    }

    /// A recorder that counts no round: for each worker of a loop with several threads, and for a
    /// host that times its own rounds. It may be kept for as long as the loop runs.
    #[inline]
    pub fn recorder(&self) -> Recorder<'_> {
        Recorder::begin(self.0.as_deref(), false)
    }

    /// One round took this long, not counting its sleep.
    #[inline]
    pub fn round(&self, took: Duration) {
        self.round_weighted(took, 1);
    }

    /// One sampled round that stands for `weight` like it.
    #[inline]
    pub fn round_weighted(&self, took: Duration, weight: u32) {
        if let Some(state) = &self.0 {
            state.record_rounds(nanos(took), weight);
        }
    }

    /// [`Map::tick_weighted`], in this loop.
    #[inline]
    pub fn tick_weighted(&self, map: &Map, took: Duration, weight: u32) {
        if let Some(state) = &self.0 {
            state.record_in_cell(map, CostKind::Tick, nanos(took), weight);
        }
    }

    /// [`Map::phase_work`], in this loop.
    #[inline]
    pub fn work(&self, map: &Map, phase: Phase, took: Duration) {
        if let Some(state) = &self.0 {
            state.record_in_cell(map, CostKind::Work(phase), nanos(took), 1);
        }
    }
}

impl fmt::Debug for Loop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Loop").field(&self.0.as_ref().map(|state| &state.name)).finish()
    }
}
