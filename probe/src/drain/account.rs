//! The figures of one map, or of one loop's rounds, that wait for a frame.

use std::mem;
use std::sync::Arc;

use crate::cell::{COUNTERS, Cell, GAUGES, Harvest};
use crate::cost::{Cost, CostKind};
use crate::record::Ticks;
use maplens_spool::{LoopShare, MapId, MapInfo, MapTotals, Measure, Residency, bucket_of};

pub(super) struct Account {
    /// `None` for a loop.
    pub info: Option<MapInfo>,
    pub cell: Arc<Cell>,
    pub residency: Option<Residency>,
    pub released: bool,
    ticks: u64,
    tick_ns: u64,
    tick_max_ns: u64,
    counters: [u64; COUNTERS.len()],
    gauges: [Gauge; GAUGES.len()],
    pub mob_memory: Gauge,
    pub histogram: Histogram,
    /// By the index of the loop, and of the phase.
    pub shares: Vec<(usize, LoopShare)>,
    pub phases: Vec<(usize, u64)>,
}

#[derive(Default)]
pub(super) struct Gauge {
    value: Option<u64>,
    written: Option<u64>,
}

impl Gauge {
    fn post(&mut self, value: Option<u64>) {
        self.value = value.or(self.value);
    }

    /// The value, if it has changed since it was last taken or is wanted `always`.
    pub fn take(&mut self, always: bool) -> Option<u64> {
        let written = mem::replace(&mut self.written, self.value);
        self.value.filter(|_| always || self.value != written)
    }
}

/// Rising words, each a bucket above its count. These are most of the drain's memory, and of what
/// it reads for each tick.
#[derive(Default)]
pub(super) struct Histogram(Vec<u64>);

const COUNT_BITS: u32 = 48;
const COUNT_MAX: u64 = (1 << COUNT_BITS) - 1;

impl Histogram {
    /// A full one grows by `growth`: doubling would waste megabytes across a world's maps.
    #[inline]
    fn add(&mut self, bucket: u16, count: u64, growth: usize) {
        let empty = u64::from(bucket) << COUNT_BITS;
        let place = self.0.partition_point(|&word| word < empty);
        if self.0.get(place).is_none_or(|word| word & !COUNT_MAX != empty) {
            if self.0.len() == self.0.capacity() {
                self.0.reserve_exact(growth);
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

impl Account {
    pub fn new(cell: Arc<Cell>) -> Self {
        Self {
            info: None,
            cell,
            residency: None,
            released: false,
            ticks: 0,
            tick_ns: 0,
            tick_max_ns: 0,
            counters: Default::default(),
            gauges: Default::default(),
            mob_memory: Gauge::default(),
            histogram: Histogram::default(),
            shares: Vec::new(),
            phases: Vec::new(),
        }
    }

    /// Adds what was taken from the cell.
    pub fn post(&mut self, tally: &Harvest) {
        self.tick_max_ns = self.tick_max_ns.max(tally.longest_ns);
        for ticks in &tally.ticks {
            // Ticks that came by the queue, or just behind their maximum, are at least their mean.
            self.add_ticks(*ticks, ticks.total_ns / ticks.count, tally.ticks.len().min(32));
        }
        for (counter, added) in self.counters.iter_mut().zip(tally.counters) {
            *counter = counter.saturating_add(added);
        }
        for (gauge, value) in self.gauges.iter_mut().zip(tally.gauges) {
            gauge.post(value);
        }
        self.mob_memory.post(tally.mob_memory);
        tally.shares.iter().for_each(|&(index, share)| self.add_share(index, share));
        tally.phases.iter().for_each(|&(index, nanos)| self.add_to_phase(index, nanos));
    }

    /// Adds what was read from a ring of the loop with this index.
    #[inline]
    pub fn post_cost(&mut self, loop_index: usize, Cost { kind, nanos, .. }: Cost) {
        let nothing = LoopShare::default();
        match kind {
            CostKind::Tick => {
                self.post_tick(nanos);
                let share = LoopShare { ticks: 1, tick_ns: nanos, tick_max_ns: nanos, ..nothing };
                self.add_share(loop_index, share);
            }
            CostKind::Work(_) => {
                let work_ns = &mut self.counters[Measure::WorkNs as usize];
                *work_ns = work_ns.saturating_add(nanos);
                self.add_share(loop_index, LoopShare { work_ns: nanos, ..nothing });
            }
            CostKind::PartOfTick(_) => {}
        }
        if let CostKind::Work(phase) | CostKind::PartOfTick(phase) = kind
            && let Some(index) = phase.index()
        {
            self.add_to_phase(index, nanos);
        }
    }

    #[inline]
    pub fn post_tick(&mut self, nanos: u64) {
        self.add_ticks(Ticks { bucket: bucket_of(nanos), count: 1, total_ns: nanos }, nanos, 16);
    }

    #[inline]
    fn add_ticks(&mut self, ticks: Ticks, longest_ns: u64, growth: usize) {
        self.ticks = self.ticks.saturating_add(ticks.count);
        self.tick_ns = self.tick_ns.saturating_add(ticks.total_ns);
        self.tick_max_ns = self.tick_max_ns.max(longest_ns);
        self.histogram.add(ticks.bucket, ticks.count, growth);
    }

    #[inline]
    fn add_share(&mut self, loop_index: usize, added: LoopShare) {
        let share = entry(&mut self.shares, loop_index);
        share.ticks = share.ticks.saturating_add(added.ticks);
        share.tick_ns = share.tick_ns.saturating_add(added.tick_ns);
        share.tick_max_ns = share.tick_max_ns.max(added.tick_max_ns);
        share.work_ns = share.work_ns.saturating_add(added.work_ns);
    }

    fn add_to_phase(&mut self, index: usize, nanos: u64) {
        let total = entry(&mut self.phases, index);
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
