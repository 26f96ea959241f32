//! Hands out work on a map, one task at a time, and takes in its outcome.

use maplens_probe::tap::Done;
use maplens_probe::{LoadOutcome, Map};
use maplens_spool::MapId;
use maplens_spool::{KeeperNote, Residency, Timestamp};

use super::State;
use crate::Action;
use maplens_policy::decide::{NO_TIME, RETRY_MS, Slot};

/// How a task ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It was carried out.
    Done,
    /// The map is as it was.
    Refused,
    /// It went wrong on the way.
    Failed,
}

/// The task that the host has for a map.
pub(super) struct RunningTask {
    pub action: Action,
    ticket: u64,
    /// What the decider chose, unless a player asked for it.
    decided: Option<Action>,
    /// By the monotonic clock.
    started: u64,
    expires_at: Timestamp,
}

pub(crate) struct Handout {
    pub map: Map,
    pub id: MapId,
    pub tag: u64,
    pub action: Action,
    pub ticket: u64,
}

/// What stands between a player and a map.
pub(crate) enum Need {
    Nothing,
    Wait,
    Task(Handout),
    NotManaged,
}

impl State {
    pub(super) fn next_due(&mut self) -> Option<Handout> {
        if !self.catch_up() || self.is_stopped {
            return None;
        }
        self.end_instant(self.now);
        let decision = self.decider.pop_due(self.now)?;
        let action = match (decision.action, decision.from) {
            (Action::Preload, Residency::Evicted) => Action::Respawn,
            (action, _) => action,
        };
        Some(self.hand_out(decision.slot, action, Some(decision.action), true))
    }

    /// Keeps a map from being evicted or unloaded. False if it is not managed.
    pub fn hold(&mut self, map: MapId) -> bool {
        self.change_holds(map, 1)
    }

    pub fn let_go(&mut self, map: MapId) {
        self.change_holds(map, -1);
    }

    fn change_holds(&mut self, map: MapId, by: i32) -> bool {
        let Some(&slot) = self.slots.get(&map) else { return false };
        self.gates[slot].holds = self.gates[slot].holds.saturating_add_signed(by);
        self.update_occupancy(slot);
        true
    }

    /// A task that `may_expire` is given up after the load time-out.
    pub fn need(&mut self, map: MapId, may_expire: bool) -> Need {
        let Some(&slot) = self.slots.get(&map) else { return Need::NotManaged };
        if let Some(task) =
            self.gates[slot].task.as_ref().filter(|task| task.expires_at <= self.now)
        {
            self.finish(map, task.ticket, Outcome::Refused);
        }
        let action = match (&self.gates[slot].task, self.gates[slot].state) {
            (Some(_), _) => return Need::Wait,
            (None, Residency::Loaded) => return Need::Nothing,
            (None, Residency::Evicted) => Action::Respawn,
            (None, Residency::Unloaded) => Action::Load,
        };
        Need::Task(self.hand_out(slot, action, None, may_expire))
    }

    fn hand_out(
        &mut self,
        slot: Slot,
        action: Action,
        decided: Option<Action>,
        may_expire: bool,
    ) -> Handout {
        self.last_ticket += 1;
        let gate = &mut self.gates[slot];
        let ticket = self.last_ticket;
        // Giving up on an unload would let a player onto a map that is being torn down.
        let expires = may_expire && action.leaves() == Residency::Loaded;
        let expires_at = if expires { self.now + self.load_timeout_ms } else { NO_TIME };
        gate.task =
            Some(RunningTask { action, ticket, decided, started: self.tap.stamp(), expires_at });
        if matches!(action, Action::Load | Action::Preload) {
            self.tap.record(gate.id, Done::LoadStarted);
        }
        let handout = Handout { map: gate.map.clone(), id: gate.id, tag: gate.tag, action, ticket };
        self.keep_in_step(slot, self.now);
        handout
    }

    pub(super) fn finish(&mut self, map: MapId, ticket: u64, outcome: Outcome) -> bool {
        let Some(&slot) = self.slots.get(&map) else { return false };
        let gate = &mut self.gates[slot];
        let Some(task) = gate.task.take_if(|task| task.ticket == ticket) else { return false };
        let is_removal = task.action.leaves() != Residency::Loaded;
        // A removal that went wrong may have left half a map, which the next player must not meet.
        let is_done = outcome == Outcome::Done || is_removal && outcome == Outcome::Failed;
        let is_reported = gate.state == task.action.leaves();
        let took = self.tap.elapsed(task.started);
        let done = match (task.action, outcome) {
            (Action::Load | Action::Preload, outcome) => Some(Done::LoadFinished(
                took,
                match outcome {
                    Outcome::Done => LoadOutcome::Ready,
                    Outcome::Refused => LoadOutcome::Interrupted,
                    Outcome::Failed => LoadOutcome::Failed,
                },
            )),
            _ if !is_done => None,
            (Action::Respawn, _) => Some(Done::MobsRespawned(took)),
            (Action::Evict, _) => Some(Done::MobsEvicted),
            (Action::Unload, _) => Some(Done::Unloaded),
        };
        // The host may have told the probe itself.
        if let Some(done) = done.filter(|_| !is_reported) {
            self.tap.record(map, done);
        }
        if is_done {
            gate.state = task.action.leaves();
            if let Some(decided) = task.decided {
                self.record(map, KeeperNote::Decided(decided));
            }
        }
        self.keep_in_step(slot, if is_done { self.now } else { self.now + RETRY_MS });
        true
    }
}
