//! One map's counters, gauges and tick histogram, shared between the hooks and the drain.
//!
//! A tick is one atomic write: a bucket's word holds both how many ticks fell in it and the sum of
//! their distances from its lower edge, which together give the exact total.
//!
//! Cells are used again by later maps. Each word's top bits count the cell's owners, and every
//! write is a compare-and-swap, so a thread that dozed off inside a hook cannot reach the next map.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::link::Link;
use crate::record::{Record, Ticks};
use crate::spool::{MapId, Measure, bucket_of};
use crate::sync::AtomicU64;

/// The owner of a cell that no map has.
pub(crate) const VACANT: MapId = MapId::MAX;

pub(crate) const COUNTERS: [Measure; 8] = {
    use Measure::*;
    [WorkNs, CpuNs, NpcInteractions, MobKills, PacketsIn, PacketsOut, BytesIn, BytesOut]
};
pub(crate) const GAUGES: [Measure; 3] = [Measure::Mobs, Measure::Npcs, Measure::MemoryBytes];

const VALUE_BITS: u32 = 48;
const VALUE_MAX: u64 = (1 << VALUE_BITS) - 1;
/// Up to 17 s. Longer ticks are rare enough to go by the queue.
const BUCKETS: usize = bucket_of(1 << 34) as usize;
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
    buckets: [AtomicU64; BUCKETS],
}

/// What one harvest took from a cell.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub ticks: Vec<Ticks>,
    pub longest_ns: u64,
    pub counters: [u64; COUNTERS.len()],
    pub gauges: [Option<u64>; GAUGES.len()],
}

/// How a bucket's word is divided. A wider bucket needs more bits for its distances.
#[derive(Clone, Copy)]
struct Layout {
    width_bits: u32,
    count_bits: u32,
}

impl Layout {
    #[inline]
    fn of(bucket: u16) -> Self {
        let width_bits = u32::from(bucket >> 5).saturating_sub(1);
        Self { width_bits, count_bits: (VALUE_BITS - width_bits) / 2 }
    }

    #[inline]
    fn count_max(self) -> u64 {
        (1 << self.count_bits) - 1
    }

    #[inline]
    fn one_tick(self, nanos: u64) -> u64 {
        (nanos & ((1 << self.width_bits) - 1)) << self.count_bits | 1
    }

    fn unpack(bucket: u16, value: u64) -> Ticks {
        let layout = Self::of(bucket);
        let edge = (u64::from(bucket) - u64::from(layout.width_bits << 5)) << layout.width_bits;
        let count = value & layout.count_max();
        Ticks { bucket, count, total_ns: count * edge + (value >> layout.count_bits) }
    }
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
            buckets: std::array::from_fn(zero),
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
            let value = old & VALUE_MAX;
            let new = old - value + change(value);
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

    #[inline]
    pub fn tick(&self, map: MapId, nanos: u64, weight: u32) {
        let (bucket, count) = (bucket_of(nanos), u64::from(weight));
        let Some(word) = self.buckets.get(usize::from(bucket)) else {
            return self.send_ticks(map, nanos, count);
        };
        let layout = Layout::of(bucket);
        if !(1..=layout.count_max()).contains(&count) {
            return self.send_ticks(map, nanos, count);
        }
        // Relaxed: a harvest that misses the bit leaves the tick for the next one.
        let group = 1 << (usize::from(bucket) / GROUP);
        if self.touched.load(Relaxed) & group == 0 {
            self.touched.fetch_or(group, Relaxed);
        }
        self.update(map, &self.longest_ns, |longest| longest.max(nanos));
        let added = layout.one_tick(nanos) * count;
        let fits = |value| (value & layout.count_max()) + count <= layout.count_max();
        let before = self.update(map, word, |old| if fits(old) { old + added } else { added });
        if let Some(full) = before.filter(|&value| !fits(value)) {
            self.send_full_word(map, bucket, full);
        }
    }

    #[cold]
    fn send_full_word(&self, map: MapId, bucket: u16, value: u64) {
        self.link.send(map, Record::Ticks(Layout::unpack(bucket, value)));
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
        self.update(map, word, |value| value.saturating_add(amount).min(VALUE_MAX));
    }

    #[inline]
    pub fn set(&self, map: MapId, gauge: Measure, value: u64) {
        let word = &self.gauges[gauge as usize - COUNTERS.len()];
        self.update(map, word, |_| value.min(VALUE_MAX - 1) + 1);
    }

    /// Takes all that `map` has recorded. Harvests may overlap: each tick goes to exactly one.
    pub fn harvest(&self, map: MapId) -> Tally {
        let take = |word| self.update(map, word, |_| 0).unwrap_or(0);
        let touched = self.touched.load(Relaxed);
        let mut ticks = Vec::new();
        for (group, words) in self.buckets.chunks(GROUP).enumerate() {
            if touched >> group & 1 == 0 {
                continue;
            }
            for (bucket, word) in (group * GROUP..).zip(words) {
                if word.load(Relaxed) & VALUE_MAX != 0
                    && let value @ 1.. = take(word)
                {
                    ticks.push(Layout::unpack(bucket as u16, value));
                }
            }
        }
        let gauge = |word| self.update(map, word, |value| value)?.checked_sub(1);
        Tally {
            // A maximum whose tick is still on its way waits for it.
            longest_ns: if ticks.is_empty() { 0 } else { take(&self.longest_ns) },
            ticks,
            counters: self.counters.each_ref().map(take),
            gauges: self.gauges.each_ref().map(gauge),
        }
    }

    /// Turns the owner's handles into no-ops, and takes what they recorded.
    pub fn vacate(&self) -> Tally {
        // Relaxed: `wipe` publishes it.
        self.owner.store(VACANT, Relaxed);
        let tally = self.harvest(VACANT);
        self.wipe();
        tally
    }

    fn wipe(&self) {
        let blank = (self.longest_ns.load(Relaxed) | VALUE_MAX).wrapping_add(1);
        let words = self.counters.iter().chain(&self.gauges).chain(&self.buckets);
        for word in words.chain([&self.longest_ns]) {
            word.store(blank, Release);
        }
        self.touched.store(0, Relaxed);
    }

    /// Of a vacant cell: its count of owners has wrapped round, so its words look as they once did.
    pub fn is_worn(&self) -> bool {
        self.longest_ns.load(Relaxed) >> VALUE_BITS == 0
    }

    /// Hands a vacant cell on. The registry's lock orders this before the new owner's hooks.
    pub fn assign(&self, map: MapId) {
        self.owner.store(map, Relaxed);
    }
}
