//! One map's counters, gauges and tick histogram, which any thread may write and the drain takes.
//!
//! A cell is never freed, since a C host's stale handles point at it. When its map is released it
//! passes to a later map, and a hook that overlaps the release must not reach that one. So every
//! word of a cell counts the releases that it has been through:
//!
//! ```text
//!  63                          16 15          0
//! ┌──────────────────────────────┬─────────────┐
//! │            value             │ generation  │
//! └──────────────────────────────┴─────────────┘
//! ```
//!
//! A hook (1) reads the word, (2) checks that its map still owns the cell, and (3) swaps in the new
//! value if the word is as it read it. A release (A) clears the owner, (B) takes the values, and
//! (C) sets each word to zero in the next generation. A hook can be paused anywhere in that:
//!
//! - If 1 comes after C, then 2 sees A, since C releases and 1 acquires. The hook gives up.
//! - If 1 comes before C and 3 after it, the generation differs, so 3 fails and the hook starts over.
//! - If 3 comes before C, the value goes to B or is wiped. Either way the next map never sees it.
//!
//! After 65,536 releases a generation comes round again. The registry then rests the cell for longer
//! than any hook lasts.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use maplens_spool::{LoopShare, MapId, Measure};

use crate::buckets::Buckets;
use crate::cost::{Cost, CostKind, LoopNumber, MAX_PHASES, UNNAMED_LOOP};
use crate::sync::AtomicU64;

/// The owner of a cell that no map has.
const VACANT: MapId = MapId::MAX;

pub(crate) const COUNTERS: [Measure; 8] = {
    use Measure::*;
    [WorkNs, CpuNs, NpcInteractions, MobKills, PacketsIn, PacketsOut, BytesIn, BytesOut]
};
pub(crate) const GAUGES: [Measure; 3] = [Measure::Mobs, Measure::Npcs, Measure::MemoryBytes];

const GENERATION_BITS: u32 = 16;
const GENERATION_MASK: u64 = (1 << GENERATION_BITS) - 1;
const VALUE_MAX: u64 = u64::MAX >> GENERATION_BITS;

/// How many named loops a cell can tell apart. The cost of any more goes to the unnamed loop.
const LOOPS: usize = if cfg!(all(test, maplens_loom)) { 1 } else { 4 };

// Aligned, so that threads which work on different maps share no cache line.
#[repr(C, align(64))]
pub(crate) struct Cell {
    owner: AtomicU64,
    tick_ns: AtomicU64,
    longest_tick_ns: AtomicU64,
    /// How many ticks fell in each.
    buckets: Buckets,
    counters: [AtomicU64; COUNTERS.len()],
    /// One more than the value, or zero if there is none yet.
    gauges: [AtomicU64; GAUGES.len()],
    /// Kept as the gauges are.
    mob_memory: AtomicU64,
    loops: [LoopWords; LOOPS],
    phase_ns: [AtomicU64; MAX_PHASES],
}

/// One named loop's part of a map's cost.
#[derive(Default)]
struct LoopWords {
    /// The loop's number, or the unnamed loop's while these words are free.
    taken_by: AtomicU64,
    /// The cell's own words count these ticks too.
    ticks: AtomicU64,
    tick_ns: AtomicU64,
    tick_max_ns: AtomicU64,
    /// Counted only here.
    work_ns: AtomicU64,
}

/// What was taken from a cell at one time.
#[derive(Debug, Default)]
pub(crate) struct CellSnapshot {
    /// Rising buckets, with how many ticks fell in each.
    pub ticks: Vec<(u16, u64)>,
    pub tick_ns: u64,
    pub longest_tick_ns: u64,
    pub counters: [u64; COUNTERS.len()],
    pub gauges: [Option<u64>; GAUGES.len()],
    pub mob_memory: Option<u64>,
    pub shares: Vec<(LoopNumber, LoopShare)>,
    /// By the index of the phase.
    pub phase_ns: Vec<(usize, u64)>,
}

#[inline]
fn plus(amount: u64) -> impl Fn(u64) -> u64 {
    move |value| value.saturating_add(amount).min(VALUE_MAX)
}

#[inline]
fn at_least(least: u64) -> impl Fn(u64) -> u64 {
    move |value| value.max(least).min(VALUE_MAX)
}

impl Cell {
    pub fn new(owner: MapId, buckets: Buckets) -> Self {
        let zero = |_| AtomicU64::new(0);
        Self {
            owner: AtomicU64::new(owner),
            tick_ns: AtomicU64::new(0),
            longest_tick_ns: AtomicU64::new(0),
            buckets,
            counters: std::array::from_fn(zero),
            gauges: std::array::from_fn(zero),
            mob_memory: AtomicU64::new(0),
            loops: Default::default(),
            phase_ns: std::array::from_fn(zero),
        }
    }

    #[inline]
    pub fn belongs_to(&self, map: MapId) -> bool {
        self.owner.load(Relaxed) == map
    }

    /// Steps 1 to 3: changes a word's value if the cell is still `map`'s, and gives the old value.
    #[inline]
    fn update(&self, map: MapId, word: &AtomicU64, change: impl Fn(u64) -> u64) -> Option<u64> {
        // Every write to a word is a swap, and swaps pass on the release of the last wipe.
        let mut old = word.load(Acquire);
        while self.belongs_to(map) {
            let value = old >> GENERATION_BITS;
            let new = change(value) << GENERATION_BITS | old & GENERATION_MASK;
            if new == old {
                return Some(value);
            }
            match word.compare_exchange_weak(old, new, Acquire, Acquire) {
                Ok(_) => return Some(value),
                Err(found) => old = found,
            }
        }
        None
    }

    fn read(&self, map: MapId, word: &AtomicU64) -> u64 {
        self.update(map, word, |value| value).unwrap_or(0)
    }

    fn take(&self, map: MapId, word: &AtomicU64) -> u64 {
        self.update(map, word, |_| 0).unwrap_or(0)
    }

    /// Adds `weight` costs like this one.
    #[inline]
    pub fn record(&self, loop_number: LoopNumber, cost: Cost, weight: u32) {
        let Cost { map, kind, nanos } = cost;
        let count = u64::from(weight);
        let total_ns = nanos.saturating_mul(count);
        match kind {
            _ if count == 0 => return,
            CostKind::Tick => {
                self.add_ticks(map, nanos, count);
                if let Some(words) = self.words_of_loop(map, loop_number) {
                    self.update(map, &words.ticks, plus(count));
                    self.update(map, &words.tick_ns, plus(total_ns));
                    self.update(map, &words.tick_max_ns, at_least(nanos));
                }
            }
            CostKind::Work(_) => {
                let of_loop = self.words_of_loop(map, loop_number).map(|words| &words.work_ns);
                let word = of_loop.unwrap_or(&self.counters[Measure::WorkNs as usize]);
                self.update(map, word, plus(total_ns));
            }
            CostKind::PartOfTick(_) => {}
        }
        if let Some(word) = kind.phase().index().and_then(|index| self.phase_ns.get(index)) {
            self.update(map, word, plus(total_ns));
        }
    }

    /// The count comes last, and a snapshot takes it first. So a tick that races a snapshot may
    /// have its time in one frame and its count in the next, but neither is ever lost or doubled.
    #[inline]
    fn add_ticks(&self, map: MapId, nanos: u64, count: u64) {
        let Some(bucket) = self.buckets.word_for(nanos) else { return };
        self.update(map, &self.longest_tick_ns, at_least(nanos));
        self.update(map, &self.tick_ns, plus(nanos.saturating_mul(count)));
        self.update(map, bucket, plus(count));
    }

    /// `None` for the unnamed loop, and where other loops have taken all the words.
    #[inline]
    fn words_of_loop(&self, map: MapId, loop_number: LoopNumber) -> Option<&LoopWords> {
        if loop_number == UNNAMED_LOOP {
            return None;
        }
        let number = loop_number as u64;
        let take_if_free = |taker| if taker == UNNAMED_LOOP as u64 { number } else { taker };
        self.loops.iter().find(|words| {
            self.update(map, &words.taken_by, take_if_free).map(take_if_free) == Some(number)
        })
    }

    #[inline]
    pub fn add(&self, map: MapId, counter: Measure, amount: u64) {
        self.update(map, &self.counters[counter as usize], plus(amount));
    }

    #[inline]
    pub fn set(&self, map: MapId, gauge: Measure, value: u64) {
        self.set_gauge(map, &self.gauges[gauge as usize - COUNTERS.len()], value);
    }

    #[inline]
    pub fn set_mob_memory(&self, map: MapId, bytes: u64) {
        self.set_gauge(map, &self.mob_memory, bytes);
    }

    #[inline]
    fn set_gauge(&self, map: MapId, word: &AtomicU64, value: u64) {
        self.update(map, word, |_| value.min(VALUE_MAX - 1) + 1);
    }

    /// Takes all that `map` has recorded. Snapshots may overlap: each tick goes to exactly one.
    pub fn take_snapshot(&self, map: MapId) -> CellSnapshot {
        let mut snapshot = CellSnapshot::default();
        // First, so that a loop is not credited with a tick that the buckets have yet to show.
        self.take_loops_and_phases(map, &mut snapshot);
        let counts = self.buckets.words().map(|(bucket, word)| (bucket, self.take(map, word)));
        snapshot.ticks.extend(counts.filter(|&(_, count)| count > 0));
        if !snapshot.ticks.is_empty() {
            snapshot.tick_ns = self.take(map, &self.tick_ns);
            snapshot.longest_tick_ns = self.take(map, &self.longest_tick_ns);
        }
        for (counter, word) in snapshot.counters.iter_mut().zip(&self.counters) {
            *counter += self.take(map, word);
        }
        let gauge = |word| self.read(map, word).checked_sub(1);
        snapshot.gauges = self.gauges.each_ref().map(gauge);
        snapshot.mob_memory = gauge(&self.mob_memory);
        snapshot
    }

    fn take_loops_and_phases(&self, map: MapId, snapshot: &mut CellSnapshot) {
        for words in &self.loops {
            let loop_number = self.read(map, &words.taken_by) as LoopNumber;
            if loop_number == UNNAMED_LOOP {
                continue;
            }
            let share = LoopShare {
                map,
                ticks: self.take(map, &words.ticks),
                tick_ns: self.take(map, &words.tick_ns),
                tick_max_ns: self.take(map, &words.tick_max_ns),
                work_ns: self.take(map, &words.work_ns),
            };
            if share != (LoopShare { map, ..LoopShare::default() }) {
                snapshot.counters[Measure::WorkNs as usize] += share.work_ns;
                snapshot.shares.push((loop_number, share));
            }
        }
        let phases = self.phase_ns.iter().map(|word| self.take(map, word)).enumerate();
        snapshot.phase_ns.extend(phases.filter(|&(_, nanos)| nanos > 0));
    }

    /// Steps A to C: turns the owner's handles into no-ops, and takes what they recorded.
    pub fn vacate(&self) -> CellSnapshot {
        // Relaxed: the swaps below publish it.
        self.owner.store(VACANT, Relaxed);
        let snapshot = self.take_snapshot(VACANT);
        let of_loops = self.loops.iter().flat_map(|words| {
            [&words.taken_by, &words.ticks, &words.tick_ns, &words.tick_max_ns, &words.work_ns]
        });
        let words = [&self.tick_ns, &self.longest_tick_ns, &self.mob_memory]
            .into_iter()
            .chain(&self.counters)
            .chain(&self.gauges)
            .chain(&self.phase_ns)
            .chain(of_loops)
            .chain(self.buckets.words_to_wipe().map(|(_, word)| word));
        for word in words {
            // A store would do, but loom orders only a swap against the hooks' swaps.
            word.swap(word.load(Relaxed).wrapping_add(1) & GENERATION_MASK, Release);
        }
        snapshot
    }

    /// True after every 65,536th release.
    pub fn generation_wrapped(&self) -> bool {
        self.tick_ns.load(Relaxed) & GENERATION_MASK == 0
    }

    /// Assigns a vacant cell to a new map. The registry's lock orders this before that map's hooks.
    pub fn assign(&self, map: MapId) {
        self.owner.store(map, Relaxed);
    }
}
