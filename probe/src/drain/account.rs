//! The figures of one map, or of one loop's rounds, that wait for a frame.

use std::mem;
use std::sync::Arc;

use crate::cell::{COUNTERS, Cell, GAUGES, Tally};
use crate::cost::{Cost, CostKind};
use crate::record::Ticks;
use crate::spool::{LoopShare, MapId, MapInfo, MapTotals, Measure, Residency, bucket_of};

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
    pub histogram: Vec<(u16, u64)>,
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
            histogram: Vec::new(),
            shares: Vec::new(),
            phases: Vec::new(),
        }
    }

    /// Adds what was taken from the cell.
    pub fn post(&mut self, tally: &Tally) {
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

    /// A full histogram grows by `growth`: doubling would waste megabytes across a world's maps.
    #[inline]
    fn add_ticks(&mut self, ticks: Ticks, longest_ns: u64, growth: usize) {
        self.ticks = self.ticks.saturating_add(ticks.count);
        self.tick_ns = self.tick_ns.saturating_add(ticks.total_ns);
        self.tick_max_ns = self.tick_max_ns.max(longest_ns);
        match self.histogram.binary_search_by_key(&ticks.bucket, |&(bucket, _)| bucket) {
            Ok(found) => self.histogram[found].1 += ticks.count,
            Err(place) => {
                if self.histogram.len() == self.histogram.capacity() {
                    self.histogram.reserve_exact(growth);
                }
                self.histogram.insert(place, (ticks.bucket, ticks.count));
            }
        }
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
