//! Decides for one map, where no cap and no forecast ties it to the others.

use chrono_tz::Tz;
use maplens_spool::{Action, Residency, Timestamp};

use super::Abilities;
use super::map::MapState;
use crate::Rule;

/// Takes the steps that a [`Decider`](super::Decider) would, without its queue of all maps. That
/// lets a year of time-outs be replayed a map at a time.
#[derive(Debug)]
pub struct MapDecider {
    map: MapState,
    now: Timestamp,
}

impl MapDecider {
    pub fn new(
        (rule, zone): (&Rule, Tz),
        abilities: Abilities,
        has_boss: bool,
        state: Residency,
        now: Timestamp,
    ) -> Self {
        let mut map = MapState::new(has_boss, state, now);
        map.follow(rule, zone, abilities);
        Self { map, now }
    }

    /// Gives what the player had to wait for.
    #[inline]
    pub fn occupy(&mut self, now: Timestamp) -> Option<Action> {
        self.now = now;
        self.map.occupy()
    }

    #[inline]
    pub fn vacate(&mut self, now: Timestamp) {
        self.now = now;
        self.map.vacate(now);
    }

    #[inline]
    pub fn pop_due(&mut self, until: Timestamp) -> Option<(Timestamp, Action)> {
        let (at, action) = Some(self.map.next_step(self.now)).filter(|(at, _)| *at <= until)?;
        self.now = at;
        self.map.take(action, at);
        Some((at, action))
    }
}
