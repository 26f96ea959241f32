//! The drain's view of each live map, and the figures that wait for a frame.

use std::mem;
use std::sync::Arc;

use foldhash::HashMap;

use crate::cell::{COUNTERS, Cell, GAUGES, Tally};
use crate::spool::{
    EventKind, Frame, LoadOutcome, MapId, MapInfo, MapTotals, Residency, TickBuckets, WHOLE_SERVER,
};

struct Account {
    /// `None` for the whole server.
    info: Option<MapInfo>,
    cell: Arc<Cell>,
    residency: Option<Residency>,
    released: bool,
    ticks: u64,
    tick_ns: u64,
    tick_max_ns: u64,
    counters: [u64; COUNTERS.len()],
    gauges: [Option<u64>; GAUGES.len()],
    gauges_written: [Option<u64>; GAUGES.len()],
    histogram: Vec<(u16, u64)>,
}

impl Account {
    fn new(cell: Arc<Cell>) -> Self {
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
            gauges_written: Default::default(),
            histogram: Vec::new(),
        }
    }

    fn post(&mut self, tally: &Tally) {
        self.tick_max_ns = self.tick_max_ns.max(tally.longest_ns);
        for ticks in &tally.ticks {
            self.ticks = self.ticks.saturating_add(ticks.count);
            self.tick_ns = self.tick_ns.saturating_add(ticks.total_ns);
            // Ticks that came by the queue, or just behind their maximum, are at least their mean.
            self.tick_max_ns = self.tick_max_ns.max(ticks.total_ns / ticks.count);
            match self.histogram.binary_search_by_key(&ticks.bucket, |&(bucket, _)| bucket) {
                Ok(found) => self.histogram[found].1 += ticks.count,
                Err(place) => {
                    // Doubling would leave megabytes unused across a world's maps.
                    if self.histogram.len() == self.histogram.capacity() {
                        self.histogram.reserve_exact(tally.ticks.len().min(32));
                    }
                    self.histogram.insert(place, (ticks.bucket, ticks.count));
                }
            }
        }
        for (counter, added) in self.counters.iter_mut().zip(tally.counters) {
            *counter = counter.saturating_add(added);
        }
        for (gauge, value) in self.gauges.iter_mut().zip(tally.gauges) {
            *gauge = value.or(*gauge);
        }
    }

    fn take_totals(&mut self, map: MapId, every_gauge: bool) -> Option<MapTotals> {
        let counters = COUNTERS.into_iter().zip(mem::take(&mut self.counters));
        let mut measures: Vec<_> = counters.filter(|&(_, added)| added > 0).collect();
        let written = mem::replace(&mut self.gauges_written, self.gauges);
        for ((gauge, value), written) in GAUGES.into_iter().zip(self.gauges).zip(written) {
            let due = every_gauge || value != written;
            measures.extend(value.filter(|_| due).map(|value| (gauge, value)));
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

pub(super) struct Ledger {
    accounts: HashMap<MapId, Account>,
    /// Registered since the last frame, and during it.
    newest: Vec<MapInfo>,
    newer: Vec<MapInfo>,
}

impl Ledger {
    pub fn new(whole_server: Arc<Cell>) -> Self {
        let accounts = [(WHOLE_SERVER, Account::new(whole_server))].into_iter().collect();
        Self { accounts, newest: Vec::new(), newer: Vec::new() }
    }

    pub fn open(&mut self, info: MapInfo, cell: Arc<Cell>) {
        self.newest.push(info.clone());
        let account = self.accounts.entry(info.id).or_insert_with(|| Account::new(cell));
        account.info = Some(info);
    }

    pub fn live_maps(&self) -> u64 {
        self.accounts.len() as u64 - 1
    }

    pub fn info(&self, map: MapId) -> Option<&MapInfo> {
        self.accounts.get(&map)?.info.as_ref()
    }

    /// Notes what an event says of its map. False for one that lost a race with the release.
    pub fn admit(&mut self, event: &EventKind) -> bool {
        use EventKind::*;
        let (map, residency) = match *event {
            Idle { .. } | Ignore { .. } => return true,
            LoadFinished { map, outcome: LoadOutcome::Ready, .. } | MobsRespawned { map, .. } => {
                (map, Some(Residency::Loaded))
            }
            MobsEvicted { map } => (map, Some(Residency::Evicted)),
            Unloaded { map } => (map, Some(Residency::Unloaded)),
            Enter { map, .. }
            | Leave { map, .. }
            | Reconcile { map, .. }
            | LoadStarted { map }
            | LoadFinished { map, .. }
            | BossKilled { map, .. }
            | BossSpawned { map, .. }
            | Released { map } => (map, None),
        };
        let Some(account) = self.accounts.get_mut(&map).filter(|account| !account.released) else {
            return false;
        };
        account.residency = residency.or(account.residency);
        account.released = matches!(event, Released { .. });
        true
    }

    pub fn post(&mut self, map: MapId, tally: &Tally) {
        if let Some(account) = self.accounts.get_mut(&map) {
            account.post(tally);
        }
    }

    pub fn harvest(&mut self) {
        for (&map, account) in &mut self.accounts {
            account.post(&account.cell.harvest(map));
        }
    }

    /// The maps that the next frame names.
    pub fn take_names(&mut self, every_map: bool) -> Vec<MapInfo> {
        let mut maps = mem::replace(&mut self.newer, mem::take(&mut self.newest));
        maps.extend_from_slice(&self.newer);
        if every_map {
            maps.extend(self.accounts.values().filter_map(|account| account.info.clone()));
        }
        // A map registered again with a boss is named once, with the boss.
        maps.sort_unstable_by_key(|info| (info.id, !info.has_boss));
        maps.dedup_by_key(|info| info.id);
        maps
    }

    pub fn residency(&self) -> Vec<(MapId, Residency)> {
        let known = self.accounts.iter().filter_map(|(&map, it)| Some((map, it.residency?)));
        let mut known: Vec<_> = known.collect();
        known.sort_unstable_by_key(|&(map, _)| map);
        known
    }

    /// Moves the waiting figures into a frame, and closes the accounts of released maps.
    pub fn settle(&mut self, frame: &mut Frame, with_histograms: bool) {
        self.accounts.retain(|&map, account| {
            frame.totals.extend(account.take_totals(map, frame.roster.is_some()));
            if (with_histograms || account.released) && !account.histogram.is_empty() {
                let counts = mem::take(&mut account.histogram);
                frame.histograms.push(TickBuckets { map, counts });
            }
            !account.released
        });
        frame.totals.sort_unstable_by_key(|totals| totals.map);
        frame.histograms.sort_unstable_by_key(|buckets| buckets.map);
    }
}
