//! A map's cost by loop and by phase, as far as it was recorded without a ring.

use std::sync::atomic::Ordering::Relaxed;

use super::{Cell, Harvest, saturating_sum};
use crate::Phase;
use crate::cost::MAX_PHASES;
use crate::sync::AtomicU64;
use maplens_spool::{LoopShare, MapId, Measure};

/// How many loops a cell can tell apart. The cost of any more goes to the unnamed loop.
const LOOPS: usize = if cfg!(all(test, maplens_loom)) { 1 } else { 4 };
/// In `Cell::touched`, above the bits of the buckets' groups.
const TOUCHED: u64 = 1 << 63;

#[derive(Default)]
struct LoopWords {
    /// One more than the loop's index, or zero while these words are free.
    taken_by: AtomicU64,
    /// The cell's buckets count these ticks too.
    ticks: AtomicU64,
    tick_ns: AtomicU64,
    tick_max_ns: AtomicU64,
    /// Counted only here.
    work_ns: AtomicU64,
}

#[derive(Default)]
pub(super) struct Breakdown {
    loops: [LoopWords; LOOPS],
    phases: [AtomicU64; MAX_PHASES],
}

impl Breakdown {
    pub fn words(&self) -> impl Iterator<Item = &AtomicU64> {
        let loops = self.loops.iter();
        loops
            .flat_map(|it| [&it.taken_by, &it.ticks, &it.tick_ns, &it.tick_max_ns, &it.work_ns])
            .chain(&self.phases)
    }
}

impl Cell {
    fn words_of_loop(&self, map: MapId, index: usize) -> Option<&LoopWords> {
        self.touch(TOUCHED);
        let number = index as u64 + 1;
        let take_if_free = |taken_by| if taken_by == 0 { number } else { taken_by };
        self.breakdown.loops.iter().find(|words| {
            self.update(map, &words.taken_by, take_if_free).map(take_if_free) == Some(number)
        })
    }

    /// Notes which loop ran ticks that have just been recorded.
    pub fn credit_ticks(&self, map: MapId, loop_index: usize, nanos: u64, weight: u32) {
        if let Some(words) = self.words_of_loop(map, loop_index) {
            self.update(map, &words.ticks, saturating_sum(weight.into()));
            self.update(map, &words.tick_ns, saturating_sum(nanos.saturating_mul(weight.into())));
            self.update(map, &words.tick_max_ns, |longest| longest.max(saturating_sum(nanos)(0)));
        }
    }

    /// False if the cell has no room for this loop, and the work was not recorded.
    pub fn add_loop_work(&self, map: MapId, loop_index: usize, nanos: u64) -> bool {
        let words = self.words_of_loop(map, loop_index);
        words.and_then(|words| self.update(map, &words.work_ns, saturating_sum(nanos))).is_some()
    }

    #[inline]
    pub fn add_to_phase(&self, map: MapId, phase: Phase, nanos: u64) {
        if let Some(word) = phase.index().and_then(|index| self.breakdown.phases.get(index)) {
            self.touch(TOUCHED);
            self.update(map, word, saturating_sum(nanos));
        }
    }

    /// A tally with only the breakdown, and the loops' work.
    pub(super) fn harvest_breakdown(&self, map: MapId) -> Harvest {
        let mut tally = Harvest::default();
        if self.touched.load(Relaxed) & TOUCHED == 0 {
            return tally;
        }
        let take = |word| self.take(map, word);
        for words in &self.breakdown.loops {
            let number = self.update(map, &words.taken_by, |number| number);
            let Some(index) = number.and_then(|number| number.checked_sub(1)) else { continue };
            let [ticks, tick_ns, tick_max_ns, work_ns] =
                [&words.ticks, &words.tick_ns, &words.tick_max_ns, &words.work_ns].map(take);
            if ticks | tick_ns | tick_max_ns | work_ns != 0 {
                tally.counters[Measure::WorkNs as usize] += work_ns;
                let share = LoopShare { map, ticks, tick_ns, tick_max_ns, work_ns };
                tally.shares.push((index as usize, share));
            }
        }
        let phases = self.breakdown.phases.iter().map(take).enumerate();
        tally.phases.extend(phases.filter(|&(_, nanos)| nanos > 0));
        tally
    }
}
