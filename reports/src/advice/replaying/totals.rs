//! Adds up one map's figures from what happens to it.

use maplens_summary::{Action, Residency, Timestamp};

use super::Replay;
use super::walk::ReplayEvent;
use crate::advice::world::weights::has_no_mobs;
use crate::core::MapHistory;

/// A map came into memory or left it, wholly or in part.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StateChange {
    /// The map's place among those replayed.
    pub map: usize,
    pub at: Timestamp,
    pub from: Residency,
    pub to: Residency,
    /// `None` where observation starts or stops, outside which a map counts as unloaded.
    pub action: Option<Action>,
}

pub(super) struct ReplayTotals<'a> {
    pub replay: Replay,
    /// The state in which each observed stretch finds it.
    pub first_state: Residency,
    pub map: &'a MapHistory,
    /// Its place among the maps replayed.
    pub place: usize,
    /// On a host that only evicts, spawning is what loading is elsewhere.
    only_evicts: bool,
    /// Nobody waits for mobs that there are not.
    has_mobs: bool,
    state: Residency,
    is_occupied: bool,
    was_visited: bool,
    /// Of the observed stretch.
    started_at: Timestamp,
    since: Timestamp,
}

impl<'a> ReplayTotals<'a> {
    pub fn new(
        map: &'a MapHistory,
        place: usize,
        first_state: Residency,
        only_evicts: bool,
    ) -> Self {
        Self {
            replay: Replay::default(),
            first_state,
            map,
            place,
            only_evicts,
            has_mobs: !has_no_mobs(map),
            state: Residency::Unloaded,
            is_occupied: false,
            was_visited: false,
            started_at: Timestamp::default(),
            since: Timestamp::default(),
        }
    }

    /// An entry comes after the load that it causes.
    #[inline]
    pub fn event(
        &mut self,
        at: Timestamp,
        event: ReplayEvent,
        on_change: &mut impl FnMut(StateChange),
    ) {
        self.pass(at);
        self.is_occupied = event == ReplayEvent::Occupy;
        self.was_visited = event != ReplayEvent::Start;
        match event {
            ReplayEvent::Start => {
                self.started_at = at;
                self.change(at, self.first_state, None, on_change);
            }
            ReplayEvent::Stop => self.change(at, Residency::Unloaded, None, on_change),
            ReplayEvent::Occupy | ReplayEvent::Vacate => {}
        }
    }

    #[inline]
    pub fn decided(
        &mut self,
        at: Timestamp,
        action: Action,
        on_change: &mut impl FnMut(StateChange),
    ) {
        self.pass(at);
        let is_respawn = action == Action::Respawn && self.has_mobs;
        let is_wait = action == Action::Load || is_respawn && self.only_evicts;
        let replay = &mut self.replay;
        match action {
            _ if is_wait && !self.was_visited => replay.first_loads += 1,
            Action::Load => replay.cold_loads += 1,
            Action::Respawn => replay.respawns += u64::from(is_respawn),
            Action::Preload => replay.preloads += 1,
            Action::Evict | Action::Unload => {}
        }
        if is_wait {
            let party = self.map.party_at(at);
            replay.players_waiting += party;
            replay.players_found += if at == self.started_at { party } else { 0 };
        }
        self.change(at, action.leaves(), Some(action), on_change);
    }

    #[inline]
    fn change(
        &mut self,
        at: Timestamp,
        to: Residency,
        action: Option<Action>,
        on_change: &mut impl FnMut(StateChange),
    ) {
        let from = std::mem::replace(&mut self.state, to);
        if from != to {
            on_change(StateChange { map: self.place, at, from, to, action });
        }
    }

    #[inline]
    fn pass(&mut self, at: Timestamp) {
        let ms = at - std::mem::replace(&mut self.since, at);
        let replay = &mut self.replay;
        match self.state {
            Residency::Unloaded => {}
            _ if self.is_occupied => replay.occupied_ms += ms,
            Residency::Evicted => replay.idle_ms += ms,
            Residency::Loaded => {
                replay.idle_ms += ms;
                replay.idle_with_mobs_ms += ms;
            }
        }
    }
}
