//! The drain's view of each live map and loop, and the figures that wait for a frame.

use std::mem;
use std::sync::Arc;

use foldhash::HashMap;

use super::account::Account;
use super::readings::Readings;
use crate::cell::{Cell, Harvest};
use crate::cost::{Cost, WHOLE_ROUND};
use crate::loops::LoopState;
use crate::registry::Registry;
use crate::ring;
use maplens_spool::{
    EventKind, Frame, LoadOutcome, LoopShare, LoopTotals, MapId, MapInfo, PhaseTotals, Residency,
    TickBuckets, WHOLE_SERVER,
};

struct LoopAccount {
    state: Arc<LoopState>,
    rounds: Account,
}

impl LoopAccount {
    fn take_totals(&mut self, with_histogram: bool) -> LoopTotals {
        let rounds = self.rounds.take_totals(self.state.id(), false).unwrap_or_default();
        LoopTotals {
            name: self.state.name.clone(),
            budget_ns: self.state.options.budget_ns,
            threads: self.state.options.threads,
            rounds: rounds.ticks,
            round_ns: rounds.tick_ns,
            round_max_ns: rounds.tick_max_ns,
            histogram: if with_histogram { self.rounds.histogram.take() } else { Vec::new() },
            maps: Vec::new(),
        }
    }
}

pub(super) struct Ledger {
    accounts: HashMap<MapId, Account>,
    loops: Vec<LoopAccount>,
    phases: Vec<String>,
    pub readings: Readings,
    /// Registered since the last frame, and during it.
    newest: Vec<MapInfo>,
    newer: Vec<MapInfo>,
}

impl Ledger {
    pub fn new(whole_server: Arc<Cell>) -> Self {
        let accounts = [(WHOLE_SERVER, Account::new(whole_server))].into_iter().collect();
        Self {
            accounts,
            loops: Vec::new(),
            phases: Vec::new(),
            readings: Readings::default(),
            newest: Vec::new(),
            newer: Vec::new(),
        }
    }

    /// Takes note of the loops and phases that are new. The registry only ever appends them.
    pub fn learn_names(&mut self, registry: &Registry) {
        self.phases.extend_from_slice(&registry.phases[self.phases.len()..]);
        for state in &registry.loops[self.loops.len()..] {
            let rounds = Account::new(Arc::clone(&state.rounds));
            self.loops.push(LoopAccount { state: Arc::clone(state), rounds });
        }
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

    pub fn post(&mut self, map: MapId, tally: &Harvest) {
        let account = match LoopState::index_of(map) {
            Some(index) => self.loops.get_mut(index).map(|it| &mut it.rounds),
            None => self.accounts.get_mut(&map),
        };
        if let Some(account) = account {
            account.post(tally);
        }
    }

    /// `tails` is in the order of `Registry::ring_tails`.
    pub fn has_half_full_ring(&self, tails: &[u64]) -> bool {
        let mut rings = self.loops.iter().flat_map(|it| &it.state.rings).zip(tails);
        rings.any(|(ring, &tail)| ring.unread(tail) >= ring::CAPACITY as u64 / 2)
    }

    /// Sorts what the rings hold before `tails` into the accounts. False if that was nothing.
    pub fn read_rings(&mut self, tails: &[u64]) -> bool {
        let (mut any, mut tails) = (false, tails.iter());
        for LoopAccount { state, rounds } in &mut self.loops {
            for (ring, &tail) in state.rings.iter().zip(&mut tails) {
                ring.read(tail, |word| {
                    let cost = Cost::unpack(word);
                    if cost.map == WHOLE_ROUND {
                        rounds.post_tick(cost.nanos);
                        any = true;
                    } else if let Some(account) = self.accounts.get_mut(&cost.map) {
                        account.post_cost(state.index, cost);
                        any = true;
                    }
                });
            }
        }
        any
    }

    pub fn harvest(&mut self) {
        for (&map, account) in &mut self.accounts {
            account.post(&account.cell.harvest(map));
        }
        for LoopAccount { state, rounds } in &mut self.loops {
            rounds.post(&state.rounds.harvest(state.id()));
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
        let has_roster = frame.roster.is_some();
        let mut loops: Vec<_> =
            self.loops.iter_mut().map(|it| it.take_totals(with_histograms)).collect();
        let named = |name: &String| PhaseTotals { name: name.clone(), maps: Vec::new() };
        let mut phases: Vec<_> = self.phases.iter().map(named).collect();
        self.accounts.retain(|&map, account| {
            if let Some(info) = &account.info {
                self.readings.add_cost(&info.name, account.cost_ns(), frame.end_ms);
            }
            frame.totals.extend(account.take_totals(map, has_roster));
            frame.mob_memory.extend(account.mob_memory.take(has_roster).map(|bytes| (map, bytes)));
            if (with_histograms || account.released) && !account.histogram.is_empty() {
                let counts = account.histogram.take();
                frame.histograms.push(TickBuckets { map, counts });
            }
            // A loop or a phase that was registered since the last poll waits for the next frame.
            account.shares.retain(|&(index, share)| {
                loops.get_mut(index).map(|it| it.maps.push(LoopShare { map, ..share })).is_none()
            });
            account.phases.retain(|&(index, nanos)| {
                phases.get_mut(index).map(|it| it.maps.push((map, nanos))).is_none()
            });
            !account.released
        });
        frame.totals.sort_unstable_by_key(|totals| totals.map);
        frame.histograms.sort_unstable_by_key(|buckets| buckets.map);
        frame.mob_memory.sort_unstable();
        loops.retain(|it| {
            has_roster || it.rounds > 0 || !it.maps.is_empty() || !it.histogram.is_empty()
        });
        loops.iter_mut().for_each(|it| it.maps.sort_unstable_by_key(|share| share.map));
        phases.retain(|it| !it.maps.is_empty());
        phases.iter_mut().for_each(|it| it.maps.sort_unstable());
        self.readings.add_loops(&loops, frame.end_ms - frame.start_ms);
        (frame.loops, frame.phases) = (loops, phases);
    }
}
