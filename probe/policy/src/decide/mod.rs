//! The decisions, as a pure function of a policy, entries, leaves and time.
//!
//! The keeper and `maplens backtest` both run this code, so a prediction cannot drift from a host.
//! It is shared with the `maplens` command, and is not a stable API.
//!
//! A caller goes through time in order. For each instant it takes the decisions that were
//! [due](Decider::pop_due) before it, reports what happened in it, and then
//! [sweeps](Decider::sweep) if a sweep falls on it. So an entry beats a time-out of its instant.

mod abilities;
mod earliest;
mod forecaster;
mod map;

use std::sync::Arc;

pub use abilities::Abilities;
use earliest::Earliest;
use foldhash::HashMap;
pub use forecaster::{Crowds, Forecaster, LinkedMap, Outlook};
use map::MapState;
use maplens_spool::{Action, MINUTE_MS, MapName, Residency, Timestamp};

use crate::{Forecast, PolicyFile};

/// A map's place in a [`Decider`].
pub type Slot = usize;

/// The time of something that never happens.
pub const NO_TIME: Timestamp = Timestamp(i64::MAX);
/// How long a step waits after the host refused it, or the cap left no room for it.
pub const RETRY_MS: i64 = MINUTE_MS;
/// Under a cap, a map that just reaches `keep_rate` ranks with one whose time-out has this to run.
const WORTH_AT_KEEP_RATE_MS: f32 = 5.0 * MINUTE_MS as f32;

/// A step that is taken as done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub at: Timestamp,
    pub slot: Slot,
    pub action: Action,
    /// The map's state before it.
    pub from: Residency,
}

/// Decides for the maps of one server. Only `new`, `add` and `set_policy` allocate.
#[derive(Debug)]
pub struct Decider {
    /// Until one is set, it has no advice for any map.
    policy: Arc<PolicyFile>,
    forecasts: HashMap<String, LinkedMap>,
    abilities: Abilities,
    /// The host's own cap. The lower of this and the policy's holds.
    host_cap: Option<u32>,
    cap: Option<usize>,
    now: Timestamp,
    maps: Vec<MapState>,
    /// `None` for a free slot.
    names: Vec<Option<MapName>>,
    slots: HashMap<MapName, Slot>,
    free_slots: Vec<Slot>,
    loaded: usize,
    next_steps: Earliest,
    /// The empty maps that the cap may unload. Kept only while there is a cap.
    spare: Earliest,
    forecaster: Forecaster,
    /// Maps have come or gone since the forecast's sources were looked up.
    needs_linking: bool,
    /// The maps whose outlook changed in this sweep.
    changed: Vec<Slot>,
}

impl Decider {
    pub fn new(abilities: Abilities, max_loaded: Option<u32>) -> Self {
        Self {
            policy: Arc::default(),
            forecasts: HashMap::default(),
            abilities,
            host_cap: max_loaded,
            cap: max_loaded.map(|cap| cap as usize),
            now: Timestamp(i64::MIN),
            maps: Vec::new(),
            names: Vec::new(),
            slots: HashMap::default(),
            free_slots: Vec::new(),
            loaded: 0,
            next_steps: Earliest::default(),
            spare: Earliest::default(),
            forecaster: Forecaster::default(),
            needs_linking: false,
            changed: Vec::new(),
        }
    }

    /// Switches at once. Time-outs still run from when each map was emptied.
    pub fn set_policy(&mut self, policy: Arc<PolicyFile>, now: Timestamp) {
        self.now = self.now.max(now);
        self.forecasts = policy.forecast.iter().flat_map(LinkedMap::all).collect();
        let cap = self.host_cap.into_iter().chain(policy.max_loaded).min();
        self.cap = cap.map(|cap| cap as usize);
        if self.sweep_ms().is_none() {
            self.forecaster.begin();
        }
        self.policy = policy;
        (0..self.maps.len()).for_each(|slot| self.apply_policy(slot));
    }

    /// The host has changed its own time-outs, or another host's maps come next.
    pub fn set_abilities(&mut self, abilities: Abilities) {
        if std::mem::replace(&mut self.abilities, abilities) != abilities {
            (0..self.maps.len()).for_each(|slot| self.apply_policy(slot));
        }
    }

    pub fn abilities(&self) -> Abilities {
        self.abilities
    }

    /// Starts deciding for a map, which is empty. Slots are given from 0 up, and used again.
    /// Time begins anew with the only map, so that maps can be replayed one after another.
    pub fn add(
        &mut self,
        name: &MapName,
        has_boss: bool,
        state: Residency,
        now: Timestamp,
    ) -> Slot {
        self.now = if self.slots.is_empty() { now } else { self.now.max(now) };
        let map = MapState::new(has_boss, state, now);
        let slot = self.free_slots.pop().unwrap_or(self.maps.len());
        if let Some(free) = self.maps.get_mut(slot) {
            *free = map;
            self.names[slot] = Some(name.clone());
        } else {
            self.maps.push(map);
            self.names.push(Some(name.clone()));
            let slots = self.maps.len();
            self.next_steps.make_room(slots);
            self.spare.make_room(slots);
            self.forecaster.make_room(slots);
            self.free_slots.reserve(slots);
            self.changed.reserve(slots);
        }
        self.slots.insert(name.clone(), slot);
        self.loaded += usize::from(state != Residency::Unloaded);
        self.apply_policy(slot);
        slot
    }

    pub fn remove(&mut self, slot: Slot) {
        let Some(name) = self.names[slot].take() else { return };
        self.slots.remove(&name);
        self.correct(slot, Residency::Unloaded, NO_TIME, self.now);
        self.forecaster.clear(slot);
        self.free_slots.push(slot);
        self.needs_linking = true;
    }

    fn apply_policy(&mut self, slot: Slot) {
        let Some(name) = &self.names[slot] else { return };
        let map = &mut self.maps[slot];
        let has_boss = self.policy.has_boss(name);
        map.follow(self.policy.rule_of(name), has_boss, self.policy.timezone, self.abilities);
        if let Some(forecast) = self.forecasts.get(name.key()).filter(|_| map.may_unload()) {
            map.is_forecast = true;
            map.min_idle_ms = forecast.min_idle_ms;
            map.kept_until = map.idle_since + map.min_idle_ms;
        }
        self.forecaster.unlink(slot);
        self.needs_linking = true;
        self.reschedule(slot);
    }

    /// The map has a boss after all.
    pub fn guard_boss(&mut self, slot: Slot) {
        self.maps[slot].guard_boss(self.abilities);
        self.reschedule(slot);
    }

    /// Somebody, ignored or not, came to an empty map. Gives what they had to wait for.
    #[inline]
    pub fn occupy(&mut self, slot: Slot, now: Timestamp) -> Option<Decision> {
        self.now = self.now.max(now);
        let from = self.maps[slot].residency;
        let waited_for = self.change(slot, MapState::occupy);
        self.forecaster.set_occupied(slot, true);
        waited_for.map(|action| Decision { at: self.now, slot, action, from })
    }

    /// The last player left.
    #[inline]
    pub fn vacate(&mut self, slot: Slot, now: Timestamp) {
        self.now = self.now.max(now);
        self.change(slot, |map| {
            map.vacate(now);
            map.forecast_worth = now + WORTH_AT_KEEP_RATE_MS as i64;
        });
        self.forecaster.set_occupied(slot, false);
    }

    /// For the forecast: visits that began, and the change in the number of players who count.
    #[inline]
    pub fn count_players(&mut self, slot: Slot, arrivals: u32, change: i32) {
        self.forecaster.crowds.count(slot, arrivals, change);
    }

    /// States what became of a map, where that is not what was decided, and holds its next step
    /// back until `not_before`.
    pub fn correct(&mut self, slot: Slot, state: Residency, not_before: Timestamp, now: Timestamp) {
        self.now = self.now.max(now);
        self.change(slot, |map| {
            map.set_residency(state);
            map.not_before = not_before;
        });
    }

    /// The host loaded an empty map of its own accord, so its time-outs start again.
    pub fn restart_timeouts(&mut self, slot: Slot, now: Timestamp) {
        let map = &mut self.maps[slot];
        map.idle_since = now;
        map.kept_until = now + map.min_idle_ms;
        self.reschedule(slot);
    }

    /// The clock was stepped. Time-outs keep the time that they had left.
    pub fn shift(&mut self, by_ms: i64) {
        let shifted = |time: Timestamp| if time == NO_TIME { time } else { time + by_ms };
        self.now = shifted(self.now);
        self.forecaster.shift(by_ms);
        for slot in 0..self.maps.len() {
            let MapState {
                idle_since, not_before, forecast_due, forecast_worth, kept_until, ..
            } = &mut self.maps[slot];
            for time in [idle_since, not_before, forecast_due, forecast_worth, kept_until] {
                *time = shifted(*time);
            }
            self.reschedule(slot);
        }
    }

    /// The time between sweeps, if the policy has a forecast.
    pub fn sweep_ms(&self) -> Option<i64> {
        Some(i64::from(self.policy.forecast.as_ref()?.sweep_s) * 1000)
    }

    /// Lets the forecast decide. What it asks for is due at `now`.
    pub fn sweep(&mut self, now: Timestamp) {
        self.link_forecast();
        let Some(forecast) = &self.policy.forecast else { return };
        self.now = self.now.max(now);
        let Forecast { keep_rate, preload_rate, .. } = *forecast;
        let is_capped = self.cap.is_some();
        self.forecaster.sweep(forecast, now, |slot, outlook| {
            let map = &mut self.maps[slot];
            let is_due = if map.residency == Residency::Unloaded {
                preload_rate.is_some_and(|rate| outlook.now >= rate)
            } else {
                outlook.lately < keep_rate && map.kept_until <= now && !map.is_in_window(now)
            };
            let due = if is_due && map.is_forecast { now } else { NO_TIME };
            if is_capped {
                let worth = outlook.lately / keep_rate * WORTH_AT_KEEP_RATE_MS;
                map.forecast_worth = now + worth as i64;
            }
            if due != map.forecast_due || is_capped && map.residency != Residency::Unloaded {
                map.forecast_due = due;
                self.changed.push(slot);
            }
        });
        while let Some(slot) = self.changed.pop() {
            self.reschedule(slot);
        }
    }

    fn link_forecast(&mut self) {
        if !std::mem::take(&mut self.needs_linking) {
            return;
        }
        for (slot, name) in self.names.iter().enumerate() {
            let rates = name.as_ref().and_then(|name| self.forecasts.get(name.key()));
            if let Some(rates) = rates.filter(|_| self.maps[slot].is_forecast) {
                self.forecaster.link(slot, rates, |key| self.slots.get(key).copied());
            }
        }
    }

    /// Takes the earliest decision that is due at or before `until`.
    #[inline]
    pub fn pop_due(&mut self, until: Timestamp) -> Option<Decision> {
        while self.now <= until {
            let next = self.next_steps.first().filter(|(due, _)| *due <= until);
            // An unload that is due anyway may make the cap's needless.
            if next.is_none_or(|(due, _)| due > self.now)
                && self.cap.is_some_and(|cap| self.loaded > cap)
                && let Some((_, slot)) = self.spare.first()
            {
                return Some(self.take(slot, Action::Unload));
            }
            let (due, slot) = next?;
            self.now = self.now.max(due);
            match self.maps[slot].next_step(self.now) {
                (at, _) if at > self.now => self.reschedule(slot),
                (_, Action::Preload) if self.lacks_room_for(slot) => {
                    if let Some(worse) = self.give_way_to(slot) {
                        return Some(self.take(worse, Action::Unload));
                    }
                }
                (_, action) => return Some(self.take(slot, action)),
            }
        }
        None
    }

    fn lacks_room_for(&self, slot: Slot) -> bool {
        let map = &self.maps[slot];
        let is_full = self.cap.is_some_and(|cap| self.loaded >= cap);
        is_full && map.residency == Residency::Unloaded && map.may_unload()
    }

    /// A loaded map that is less promising than this one. Without one, the preload is put off.
    fn give_way_to(&mut self, slot: Slot) -> Option<Slot> {
        let map = &mut self.maps[slot];
        let worth = map.worth_until(self.now, self.now);
        let worse = self.spare.first().filter(|(other, _)| *other < worth);
        if worse.is_none() {
            map.forecast_due = NO_TIME;
            if map.is_in_window(self.now) {
                map.not_before = self.now + RETRY_MS;
            }
            self.reschedule(slot);
        }
        worse.map(|(_, slot)| slot)
    }

    #[inline]
    fn take(&mut self, slot: Slot, action: Action) -> Decision {
        let at = self.now;
        let from = self.maps[slot].residency;
        self.change(slot, |map| map.take(action, at));
        Decision { at, slot, action, from }
    }

    /// Keeps the count of loaded maps and the queues in step with a change to one map.
    #[inline]
    fn change<T>(&mut self, slot: Slot, change: impl FnOnce(&mut MapState) -> T) -> T {
        let map = &mut self.maps[slot];
        self.loaded -= usize::from(map.residency != Residency::Unloaded);
        let result = change(map);
        self.loaded += usize::from(map.residency != Residency::Unloaded);
        self.reschedule(slot);
        result
    }

    #[inline]
    fn reschedule(&mut self, slot: Slot) {
        let map = &self.maps[slot];
        let is_held_back = map.not_before > self.now;
        let due = if is_held_back { map.not_before } else { map.next_step(self.now).0 };
        self.next_steps.set(slot, due);
        if self.cap.is_some() {
            let is_idle = !map.is_occupied && map.residency != Residency::Unloaded;
            let is_spare = is_idle && map.may_unload() && !is_held_back;
            let worth = if is_spare { map.worth_until(map.idle_since, self.now) } else { NO_TIME };
            self.spare.set(slot, worth);
        }
    }
}
