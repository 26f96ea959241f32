//! Follows what the host has told its probe, and lets time pass.

use maplens_probe::tap::Fact;
use maplens_spool::{HOUR_MS, KeeperNote, Residency, Timestamp};
use maplens_spool::{MapId, WHOLE_SERVER};

use super::State;
use super::players::{Full, PresenceChange};
use crate::Action;
use maplens_policy::decide::{NO_TIME, Slot};

/// After a longer stall, older sweeps are skipped, so that no round has to make up for them.
const LONGEST_CATCH_UP_MS: i64 = HOUR_MS;

impl State {
    /// False if a thread is still writing an event, which hides any behind it.
    pub(super) fn catch_up(&mut self) -> bool {
        let end = self.tap.end();
        while let Some((time_ms, map, fact)) = self.tap.pop_before(end) {
            self.reach(Timestamp(time_ms));
            self.apply(map, fact);
        }
        let (now_ms, step_ms) = self.tap.read_clock();
        self.reach(Timestamp(now_ms));
        if step_ms != 0 {
            self.decider.shift(step_ms);
            self.now = self.now + step_ms;
            self.next_sweep = self.first_sweep_from(self.now);
        }
        if self.tap.take_misses() {
            for slot in 0..self.gates.len() {
                if self.tap.missed(self.gates[slot].id) {
                    self.doubt(self.gates[slot].id);
                }
            }
        }
        self.record_version();
        self.tap.position() >= end
    }

    /// Ends every instant before `time`.
    fn reach(&mut self, time: Timestamp) {
        if time > self.now {
            self.end_instant(time - 1);
            self.now = time;
        }
    }

    /// Makes the sweeps up to `last` and, in shadow mode, the decisions.
    pub(super) fn end_instant(&mut self, last: Timestamp) {
        if last - self.next_sweep > LONGEST_CATCH_UP_MS {
            self.next_sweep = self.first_sweep_from(last - LONGEST_CATCH_UP_MS);
        }
        while self.next_sweep <= last {
            self.decide_in_shadow(self.next_sweep - 1);
            self.decider.sweep(self.next_sweep);
            self.next_sweep = self.first_sweep_from(self.next_sweep + 1);
        }
        self.decide_in_shadow(last);
    }

    pub(super) fn first_sweep_from(&self, time: Timestamp) -> Timestamp {
        self.decider.sweep_ms().map_or(NO_TIME, |sweep_ms| time.round_up(sweep_ms))
    }

    fn decide_in_shadow(&mut self, last: Timestamp) {
        while !self.is_active
            && let Some(decision) = self.decider.pop_due(last)
        {
            self.record(self.gates[decision.slot].id, KeeperNote::Decided(decision.action));
        }
    }

    fn apply(&mut self, map: MapId, fact: Fact) {
        match fact {
            Fact::Enter(player) => self.enter(player, map),
            Fact::Leave(player) => {
                if let Some(change) = self.players.leave(player, map, self.now) {
                    self.count(change);
                }
            }
            Fact::Ignore(player, is_ignored) => {
                if let Some(change) = self.players.set_ignored(player, is_ignored, self.now) {
                    self.count(change);
                }
            }
            Fact::Listed(player) => {
                self.enter(player, map);
                self.players.call(player);
            }
            Fact::EndOfList => self.close_roll_call(map),
            Fact::Loaded => self.host_reports(map, Residency::Loaded),
            Fact::Evicted => self.host_reports(map, Residency::Evicted),
            Fact::Unloaded => self.host_reports(map, Residency::Unloaded),
            Fact::Boss => {
                if let Some(&slot) = self.slots.get(&map) {
                    self.decider.guard_boss(slot);
                }
            }
        }
    }

    fn enter(&mut self, player: u64, map: MapId) {
        match self.players.enter(player, map, self.now) {
            Ok(changes) => changes.into_iter().flatten().for_each(|change| self.count(change)),
            Err(Full) => self.doubt(map),
        }
    }

    fn close_roll_call(&mut self, map: MapId) {
        let slot = self.slots.get(&map).copied();
        let there = slot.map(|slot| self.gates[slot].occupants);
        let change = self.players.close_roll_call(map, there, self.now);
        let Some(slot) = slot else { return };
        let position = self.tap.position();
        self.gates[slot].unsure_before.take_if(|before| position > *before);
        self.count(change);
        // Releasing a map ends with an empty roll call.
        if !self.gates[slot].map.is_live() {
            self.slots.remove(&map);
            self.decider.remove(slot);
        }
    }

    /// Somebody may be on the map unseen.
    fn doubt(&mut self, map: MapId) {
        if let Some(&slot) = self.slots.get(&map) {
            self.gates[slot].unsure_before = Some(self.tap.end());
            self.update_occupancy(slot);
        }
    }

    pub(super) fn count(&mut self, change: PresenceChange) {
        let Some(&slot) = self.slots.get(&change.map) else { return };
        let gate = &mut self.gates[slot];
        gate.occupants = gate.occupants.saturating_add_signed(change.occupants);
        self.decider.count_players(slot, change.visits, change.players);
        self.update_occupancy(slot);
    }

    pub(super) fn update_occupancy(&mut self, slot: Slot) {
        let gate = &mut self.gates[slot];
        let is_occupied = gate.occupants > 0 || gate.holds > 0 || gate.unsure_before.is_some();
        if is_occupied == std::mem::replace(&mut gate.is_occupied, is_occupied) {
            return;
        }
        if !is_occupied {
            self.decider.vacate(slot, self.now);
            // The load that the decider took for granted may have failed.
            self.keep_in_step(slot, self.now);
        } else if let Some(waited_for) = self.decider.occupy(slot, self.now) {
            self.record(self.gates[slot].id, KeeperNote::Decided(waited_for.action));
        }
    }

    /// The host did something to a map that no task asked for.
    fn host_reports(&mut self, map: MapId, state: Residency) {
        let Some(&slot) = self.slots.get(&map) else { return };
        let before = std::mem::replace(&mut self.gates[slot].state, state);
        if self.is_active && before != state && state == Residency::Loaded {
            self.decider.restart_timeouts(slot, self.now);
        }
        self.keep_in_step(slot, self.now);
    }

    /// Tells an active decider how a map really is. A map with a task gets no other.
    pub(super) fn keep_in_step(&mut self, slot: Slot, not_before: Timestamp) {
        let gate = &self.gates[slot];
        if self.is_active {
            let doing = gate.task.as_ref().map(|task| task.action);
            let not_before = if doing.is_some() { NO_TIME } else { not_before };
            let state = doing.map_or(gate.state, Action::leaves);
            self.decider.correct(slot, state, not_before, self.now);
        }
    }

    /// At each switch, and again each quarter hour, so that every stored day knows its policy.
    pub(super) fn record_version(&mut self) {
        let quarter = Some(self.now.quarter());
        if std::mem::replace(&mut self.version_recorded_in, quarter) != quarter {
            self.record(WHOLE_SERVER, KeeperNote::PolicyInForce);
        }
    }

    /// What the host's own time-outs decide without any policy is no policy's doing.
    pub(super) fn record(&self, map: MapId, note: KeeperNote) {
        if let Some(version) = self.version.filter(|_| !self.is_stopped) {
            self.tap.record_decision(map, note.to_byte(!self.is_active), version.0);
        }
    }
}
