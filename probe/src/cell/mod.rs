//! One map's counters, gauges and tick histogram, shared between the hooks and the drain.
//!
//! Cells are used again by later maps. Each word's low bits count the cell's owners, and every
//! write is a compare-and-swap, so a thread that is paused inside a hook cannot reach the next map.

mod breakdown;

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use breakdown::Breakdown;

use crate::link::Link;
use crate::record::{Record, Ticks};
use crate::sync::AtomicU64;
use crate::tick_word;
use maplens_spool::{LoopShare, MapId, Measure, bucket_of};

/// The owner of a cell that no map has.
pub(crate) const VACANT: MapId = MapId::MAX;

pub(crate) const COUNTERS: [Measure; 8] = {
    use Measure::*;
    [WorkNs, CpuNs, NpcInteractions, MobKills, PacketsIn, PacketsOut, BytesIn, BytesOut]
};
pub(crate) const GAUGES: [Measure; 3] = [Measure::Mobs, Measure::Npcs, Measure::MemoryBytes];

/// The bits of each word that count the cell's owners. The other 48 are its value.
const TAG_BITS: u32 = 16;
const TAG_MASK: u64 = (1 << TAG_BITS) - 1;
const VALUE_MAX: u64 = u64::MAX >> TAG_BITS;
/// Up to 17 s. Longer ticks are rare enough to go by the queue. A model can afford only two.
const BUCKETS: usize = if cfg!(all(test, maplens_loom)) { 2 } else { bucket_of(1 << 34) as usize };
/// The buckets that share one bit of `Cell::touched`.
const GROUP: usize = 16;

// In this order, all that a tick reads but its bucket is on one cache line.
#[repr(C, align(64))]
pub(crate) struct Cell {
    owner: AtomicU64,
    /// The groups of buckets that this owner has ever used, so that a harvest skips the rest.
    touched: AtomicU64,
    longest_ns: AtomicU64,
    pub link: Arc<Link>,
    counters: [AtomicU64; COUNTERS.len()],
    /// One more than the value, or zero if there is none yet.
    gauges: [AtomicU64; GAUGES.len()],
    /// Kept as the gauges are.
    mob_memory: AtomicU64,
    buckets: [AtomicU64; BUCKETS],
    breakdown: Breakdown,
}

/// What one harvest took from a cell.
#[derive(Debug, Default)]
pub(crate) struct Harvest {
    pub ticks: Vec<Ticks>,
    pub longest_ns: u64,
    pub counters: [u64; COUNTERS.len()],
    pub gauges: [Option<u64>; GAUGES.len()],
    pub mob_memory: Option<u64>,
    /// By the index of the loop, and of the phase.
    pub shares: Vec<(usize, LoopShare)>,
    pub phases: Vec<(usize, u64)>,
}

#[inline]
fn saturating_sum(amount: u64) -> impl Fn(u64) -> u64 {
    move |value| value.saturating_add(amount).min(VALUE_MAX)
}

impl Cell {
    pub fn new(link: Arc<Link>, owner: MapId) -> Self {
        let zero = |_| AtomicU64::new(0);
        Self {
            owner: AtomicU64::new(owner),
            touched: AtomicU64::new(0),
            longest_ns: AtomicU64::new(0),
            link,
            counters: std::array::from_fn(zero),
            gauges: std::array::from_fn(zero),
            mob_memory: AtomicU64::new(0),
            buckets: std::array::from_fn(zero),
            breakdown: Breakdown::default(),
        }
    }

    #[inline]
    pub fn belongs_to(&self, map: MapId) -> bool {
        self.owner.load(Relaxed) == map
    }

    /// Changes a word's value if the cell is still `map`'s, and gives the value that it had.
    #[inline]
    fn update(&self, map: MapId, word: &AtomicU64, change: impl Fn(u64) -> u64) -> Option<u64> {
        // Acquire pairs with the release in `wipe`: whoever sees a wiped word also sees that the
        // owner changed. Whoever saw the word before that fails to swap it. Later writes to the
        // word are all swaps, which carry that release on.
        let mut old = word.load(Acquire);
        while self.belongs_to(map) {
            let value = old >> TAG_BITS;
            let new = change(value) << TAG_BITS | old & TAG_MASK;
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

    fn take(&self, map: MapId, word: &AtomicU64) -> u64 {
        self.update(map, word, |_| 0).unwrap_or(0)
    }

    #[inline]
    fn touch(&self, bit: u64) {
        // Relaxed: a harvest that misses the bit leaves those words for the next one.
        if self.touched.load(Relaxed) & bit == 0 {
            self.touched.fetch_or(bit, Relaxed);
        }
    }

    #[inline(always)]
    pub fn tick(&self, map: MapId, nanos: u64) {
        if !self.try_usual_tick(map, nanos) {
            std::hint::cold_path();
            self.ticks(map, nanos, 1);
        }
    }

    /// The usual tick, in few enough instructions to hide behind its one atomic write. False if
    /// this one is not usual, and was not recorded.
    #[inline(always)]
    pub fn try_usual_tick(&self, map: MapId, nanos: u64) -> bool {
        let Some(word) = self.buckets.get(tick_word::index(nanos)) else { return false };
        // Acquire, for the reason that `update` gives.
        let old = word.load(Acquire);
        let new = old.wrapping_add(tick_word::step(nanos) << TAG_BITS);
        tick_word::room(old >> TAG_BITS) > 0
            && self.belongs_to(map)
            && nanos <= self.longest_ns.load(Relaxed) >> TAG_BITS
            && word.compare_exchange_weak(old, new, Relaxed, Relaxed).is_ok()
    }

    /// Any ticks: weighted ones, a bucket's first or one too many, a new maximum, a lost race.
    #[inline(never)]
    pub fn ticks(&self, map: MapId, nanos: u64, weight: u32) {
        let (bucket, count) = (bucket_of(nanos), u64::from(weight));
        let word = self.buckets.get(usize::from(bucket));
        let Some(word) = word.filter(|_| (1..=tick_word::capacity(bucket)).contains(&count)) else {
            return self.send_ticks(map, nanos, count);
        };
        self.touch(1 << (usize::from(bucket) / GROUP));
        self.update(map, &self.longest_ns, |longest| longest.max(nanos));
        let fits = |value| tick_word::room(value) >= count;
        let add = |value| {
            let value = if fits(value) { value } else { tick_word::empty(bucket) };
            value.wrapping_add(tick_word::step(nanos).wrapping_mul(count))
        };
        let replaced = self.update(map, word, add).filter(|&value| !fits(value));
        if let Some(ticks) = replaced.and_then(|value| tick_word::unpack(bucket, value)) {
            self.link.send(map, Record::Ticks(ticks));
        }
    }

    #[cold]
    fn send_ticks(&self, map: MapId, nanos: u64, count: u64) {
        if count > 0 && self.belongs_to(map) {
            let (bucket, total_ns) = (bucket_of(nanos), nanos.saturating_mul(count));
            self.link.send(map, Record::Ticks(Ticks { bucket, count, total_ns }));
        }
    }

    #[inline]
    pub fn add(&self, map: MapId, counter: Measure, amount: u64) {
        let word = &self.counters[counter as usize];
        self.update(map, word, saturating_sum(amount));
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

    /// Takes all that `map` has recorded. Harvests may overlap: each tick goes to exactly one.
    pub fn harvest(&self, map: MapId) -> Harvest {
        // First, so that a loop is not credited with a tick that the buckets have yet to show.
        let mut tally = self.harvest_breakdown(map);
        let touched = self.touched.load(Relaxed);
        let mut ticks = Vec::new();
        for (group, words) in self.buckets.chunks(GROUP).enumerate() {
            if touched >> group & 1 == 0 {
                continue;
            }
            for (bucket, word) in (group * GROUP..).zip(words) {
                let bucket = bucket as u16;
                if tick_word::unpack(bucket, word.load(Relaxed) >> TAG_BITS).is_some() {
                    // Left with room, so that the bucket's next tick is a usual one.
                    let value = self.update(map, word, |_| tick_word::empty(bucket));
                    ticks.extend(value.and_then(|value| tick_word::unpack(bucket, value)));
                }
            }
        }
        let gauge = |word| self.update(map, word, |value| value)?.checked_sub(1);
        for (counter, word) in tally.counters.iter_mut().zip(&self.counters) {
            *counter += self.take(map, word);
        }
        Harvest {
            // A maximum whose tick is still on its way waits for it.
            longest_ns: if ticks.is_empty() { 0 } else { self.take(map, &self.longest_ns) },
            ticks,
            gauges: self.gauges.each_ref().map(gauge),
            mob_memory: gauge(&self.mob_memory),
            ..tally
        }
    }

    /// Turns the owner's handles into no-ops, and takes what they recorded.
    pub fn vacate(&self) -> Harvest {
        // Relaxed: `wipe` publishes it.
        self.owner.store(VACANT, Relaxed);
        let tally = self.harvest(VACANT);
        self.wipe();
        tally
    }

    fn wipe(&self) {
        let blank = self.longest_ns.load(Relaxed).wrapping_add(1) & TAG_MASK;
        let words = self.counters.iter().chain(&self.gauges).chain(&self.buckets);
        for word in words.chain(self.breakdown.words()).chain([&self.mob_memory, &self.longest_ns])
        {
            // A store would do, but loom orders only a swap against the hooks' swaps.
            word.swap(blank, Release);
        }
        self.touched.store(0, Relaxed);
    }

    /// Whether a vacant cell's count of owners has wrapped to zero, so that a very late hook of
    /// its first owner could take its words for unchanged.
    pub fn generation_wrapped(&self) -> bool {
        self.longest_ns.load(Relaxed) & TAG_MASK == 0
    }

    /// Assigns a free cell to a new map. The registry's lock orders this before that map's hooks.
    pub fn assign(&self, map: MapId) {
        self.owner.store(map, Relaxed);
    }
}
