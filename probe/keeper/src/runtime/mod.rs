//! The keeper's state, behind one lock that is never held while the disk or the host is called.
//!
//! The [`Decider`] holds each map as the policy would have it, and a [`Gate`] holds it as it really
//! is. An active keeper keeps the two in step. In shadow mode they part.

mod intake;
mod players;
mod tasks;

use std::sync::{Arc, PoisonError, TryLockError};
#[cfg(not(all(test, maplens_loom)))]
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use foldhash::HashMap;
#[cfg(all(test, maplens_loom))]
use loom::sync::{Condvar, Mutex, MutexGuard};
use maplens_policy::decide::{Abilities, Decider, NO_TIME, Slot};
use maplens_policy::{PolicyFile, Timeouts, Version};
use maplens_probe::Map;
use maplens_probe::tap::Tap;
use maplens_spool::{MapId, MapInfo, MapName, Quarter, Residency, Timestamp};
use players::Players;
pub use tasks::Outcome;
pub(crate) use tasks::{Handout, Need};

use crate::Config;

/// How often a waiting player looks whether the load that they wait for has timed out.
const RECHECK: Duration = Duration::from_millis(100);

pub(crate) struct Runtime {
    state: Mutex<State>,
    task_ended: Condvar,
}

impl Runtime {
    pub fn new(tap: Tap, abilities: Abilities, config: &Config) -> Self {
        let state = State {
            now: Timestamp(tap.probe().now_ms()),
            tap,
            decider: Decider::new(abilities, config.max_loaded),
            gates: Vec::new(),
            slots: HashMap::default(),
            players: Players::new(config.max_players),
            is_active: config.is_active,
            is_stopped: false,
            load_timeout_ms: config.load_timeout.as_millis().try_into().unwrap_or(i64::MAX),
            version: None,
            version_recorded_in: None,
            next_sweep: NO_TIME,
            last_ticket: 0,
        };
        Self { state: Mutex::new(state), task_ended: Condvar::new() }
    }

    /// The state, brought up to date.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.catch_up();
        state
    }

    /// Gives nothing while another thread has the lock: the next round will do.
    pub fn next_due(&self) -> Option<Handout> {
        match self.state.try_lock() {
            Ok(mut state) => state.next_due(),
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner().next_due(),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    /// Waits until the map is ready, or this thread has to load it.
    pub fn wait_for_turn(&self, map: MapId) -> Need {
        let mut state = self.lock();
        loop {
            match state.need(map, false) {
                Need::Wait => {}
                need => return need,
            }
            let woken = self.task_ended.wait_timeout(state, RECHECK);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
            state.catch_up();
        }
    }

    /// False if the ticket is no longer the map's.
    pub fn finish(&self, map: MapId, ticket: u64, outcome: Outcome) -> bool {
        let counts = self.lock().finish(map, ticket, outcome);
        self.task_ended.notify_all();
        counts
    }
}

/// A managed map as it really is.
struct Gate {
    map: Map,
    id: MapId,
    tag: u64,
    state: Residency,
    task: Option<tasks::RunningTask>,
    occupants: u32,
    /// Players who are being admitted.
    holds: u32,
    /// An entry was missed. The map counts as occupied until a roll call from this place in the tap.
    unsure_before: Option<u64>,
    /// As the decider was last told.
    is_occupied: bool,
}

pub(crate) struct State {
    tap: Tap,
    decider: Decider,
    /// By slot. A released map's stays until its slot is used again.
    gates: Vec<Gate>,
    slots: HashMap<MapId, Slot>,
    players: Players,
    is_active: bool,
    pub is_stopped: bool,
    load_timeout_ms: i64,
    /// The time of what is being dealt with. It never falls, except at a step of the clock.
    now: Timestamp,
    pub version: Option<Version>,
    version_recorded_in: Option<Quarter>,
    next_sweep: Timestamp,
    last_ticket: u64,
}

impl State {
    pub fn manage(
        &mut self,
        map: &Map,
        info: &MapInfo,
        name: &MapName,
        tag: u64,
        state: Residency,
    ) {
        if let Some(&slot) = self.slots.get(&info.id) {
            self.gates[slot].tag = tag;
            if info.has_boss {
                self.decider.guard_boss(slot);
            }
            return;
        }
        let slot = self.decider.add(name, info.has_boss, state, self.now);
        let gate = Gate {
            map: map.clone(),
            id: info.id,
            tag,
            state,
            task: None,
            occupants: 0,
            holds: 0,
            unsure_before: None,
            is_occupied: false,
        };
        match self.gates.get_mut(slot) {
            Some(free) => *free = gate,
            None => self.gates.push(gate),
        }
        self.slots.insert(info.id, slot);
        self.count(self.players.on(info.id));
    }

    pub fn set_policy(&mut self, policy: Arc<PolicyFile>, version: Version) {
        self.decider.set_policy(policy, self.now);
        self.next_sweep = self.first_sweep_from(self.now);
        self.version = Some(version);
        self.version_recorded_in = None;
        self.record_version();
    }

    /// They hold for each map that has no advice.
    pub fn set_own_timeouts(&mut self, own_timeouts: Timeouts) {
        self.decider.set_abilities(Abilities { own_timeouts, ..self.decider.abilities() });
    }

    /// How many maps are managed, how many of them are loaded, and how many missed an entry.
    pub fn counts(&self) -> [usize; 3] {
        let gates = self.slots.values().map(|slot| &self.gates[*slot]);
        let loaded = gates.clone().filter(|gate| gate.state != Residency::Unloaded).count();
        [self.slots.len(), loaded, gates.filter(|gate| gate.unsure_before.is_some()).count()]
    }
}
