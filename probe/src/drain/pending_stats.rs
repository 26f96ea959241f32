//! The figures of one map, or of one loop's rounds, that wait for a frame.

use std::mem;

use maplens_spool::{LoopShare, MapId, MapTotals, Measure, bucket_of};

use crate::cell::{COUNTERS, CellSnapshot, GAUGES};
use crate::cost::{Cost, CostKind, LoopNumber, UNNAMED_LOOP};

#[derive(Default)]
pub(super) struct PendingStats {
    ticks: u64,
    tick_ns: u64,
    tick_max_ns: u64,
    counters: [u64; COUNTERS.len()],
    gauges: [Gauge; GAUGES.len()],
    pub mob_memory: Gauge,
    pub histogram: Histogram,
    pub shares: Vec<(LoopNumber, LoopShare)>,
    /// By the index of the phase.
    pub phase_ns: Vec<(usize, u64)>,
}

#[derive(Default)]
pub(super) struct Gauge {
    value: Option<u64>,
    written: Option<u64>,
}

impl Gauge {
    fn update(&mut self, value: Option<u64>) {
        self.value = value.or(self.value);
    }

    /// The value, if it has changed since it was last taken or is wanted `always`.
    pub fn take(&mut self, always: bool) -> Option<u64> {
        let written = mem::replace(&mut self.written, self.value);
        self.value.filter(|_| always || self.value != written)
    }
}

/// Rising words, each with a bucket in its high 16 bits and that bucket's count in the rest. These
/// are most of the drain's memory, and of what it reads for each tick.
#[derive(Default)]
pub(super) struct Histogram(Vec<u64>);

const COUNT_BITS: u32 = 48;
const COUNT_MAX: u64 = (1 << COUNT_BITS) - 1;
/// A full histogram gains this many words. Doubling would waste megabytes across a world's maps.
const GROWTH: usize = 16;

impl Histogram {
    #[inline]
    fn add(&mut self, bucket: u16, count: u64) {
        let empty = u64::from(bucket) << COUNT_BITS;
        let place = self.0.partition_point(|&word| word < empty);
        if self.0.get(place).is_none_or(|word| word & !COUNT_MAX != empty) {
            if self.0.len() == self.0.capacity() {
                self.0.reserve_exact(GROWTH);
            }
            self.0.insert(place, empty);
        }
        self.0[place] = empty | (self.0[place] & COUNT_MAX).saturating_add(count).min(COUNT_MAX);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self) -> Vec<(u16, u64)> {
        let words = mem::take(&mut self.0).into_iter();
        words.map(|word| ((word >> COUNT_BITS) as u16, word & COUNT_MAX)).collect()
    }
}

/// Lists by loop or by phase are a few entries long.
fn entry<T: Default>(list: &mut Vec<(usize, T)>, index: usize) -> &mut T {
    let place = list.iter().position(|&(found, _)| found == index).unwrap_or_else(|| {
        list.reserve_exact(1);
        list.push((index, T::default()));
        list.len() - 1
    });
    &mut list[place].1
}

impl PendingStats {
    pub fn add_snapshot(&mut self, snapshot: &CellSnapshot) {
        let mut ticks = 0;
        for &(bucket, count) in &snapshot.ticks {
            self.histogram.add(bucket, count);
            ticks += count;
        }
        self.add_to_totals(ticks, snapshot.tick_ns, snapshot.longest_tick_ns);
        for (counter, added) in self.counters.iter_mut().zip(snapshot.counters) {
            *counter = counter.saturating_add(added);
        }
        for (gauge, value) in self.gauges.iter_mut().zip(snapshot.gauges) {
            gauge.update(value);
        }
        self.mob_memory.update(snapshot.mob_memory);
        snapshot.shares.iter().for_each(|&(number, share)| self.add_share(number, share));
        snapshot.phase_ns.iter().for_each(|&(index, nanos)| self.add_to_phase(index, nanos));
    }

    /// Adds what was read from one of this loop's rings.
    #[inline]
    pub fn add_cost(&mut self, loop_number: LoopNumber, Cost { kind, nanos, .. }: Cost) {
        let nothing = LoopShare::default();
        match kind {
            CostKind::Tick => {
                self.add_tick(nanos);
                let share = LoopShare { ticks: 1, tick_ns: nanos, tick_max_ns: nanos, ..nothing };
                self.add_share(loop_number, share);
            }
            CostKind::Work(_) => {
                let work_ns = &mut self.counters[Measure::WorkNs as usize];
                *work_ns = work_ns.saturating_add(nanos);
                self.add_share(loop_number, LoopShare { work_ns: nanos, ..nothing });
            }
            CostKind::PartOfTick(_) => {}
        }
        if let Some(index) = kind.phase().index() {
            self.add_to_phase(index, nanos);
        }
    }

    #[inline]
    pub fn add_tick(&mut self, nanos: u64) {
        self.histogram.add(bucket_of(nanos), 1);
        self.add_to_totals(1, nanos, nanos);
    }

    #[inline]
    fn add_to_totals(&mut self, ticks: u64, total_ns: u64, longest_ns: u64) {
        self.ticks = self.ticks.saturating_add(ticks);
        self.tick_ns = self.tick_ns.saturating_add(total_ns);
        self.tick_max_ns = self.tick_max_ns.max(longest_ns);
    }

    #[inline]
    fn add_share(&mut self, loop_number: LoopNumber, added: LoopShare) {
        if loop_number == UNNAMED_LOOP {
            return;
        }
        let share = entry(&mut self.shares, loop_number);
        share.ticks = share.ticks.saturating_add(added.ticks);
        share.tick_ns = share.tick_ns.saturating_add(added.tick_ns);
        share.tick_max_ns = share.tick_max_ns.max(added.tick_max_ns);
        share.work_ns = share.work_ns.saturating_add(added.work_ns);
    }

    fn add_to_phase(&mut self, index: usize, nanos: u64) {
        let total = entry(&mut self.phase_ns, index);
        *total = total.saturating_add(nanos);
    }

    /// The ticks and work that wait for a frame.
    pub fn cost_ns(&self) -> u64 {
        self.tick_ns.saturating_add(self.counters[Measure::WorkNs as usize])
    }

    pub fn take_totals(&mut self, map: MapId, every_gauge: bool) -> Option<MapTotals> {
        let counters = COUNTERS.into_iter().zip(mem::take(&mut self.counters));
        let mut measures: Vec<_> = counters.filter(|&(_, added)| added > 0).collect();
        for (measure, gauge) in GAUGES.into_iter().zip(&mut self.gauges) {
            measures.extend(gauge.take(every_gauge).map(|value| (measure, value)));
        }
        (self.ticks > 0 || !measures.is_empty()).then(|| MapTotals {
            map,
            ticks: mem::take(&mut self.ticks),
            tick_ns: mem::take(&mut self.tick_ns),
            tick_max_ns: mem::take(&mut self.tick_max_ns),
            measures,
        })
    }
}
