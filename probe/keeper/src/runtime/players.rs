//! Who is where, by the same rules as the stored figures, in a table that never grows.

use foldhash::HashMap;
use maplens_spool::MapId;
use maplens_spool::{SAME_VISIT_MS, Timestamp};

/// A full table is searched for absent players no more often than this.
const PURGE_INTERVAL_MS: i64 = 1000;

#[derive(Clone, Copy, Default)]
struct TrackedPlayer {
    /// Where they last entered.
    map: MapId,
    left_at: Timestamp,
    is_present: bool,
    is_ignored: bool,
    /// The last roll call that named them.
    roll_call: u32,
}

/// A change in one map's players.
#[derive(Clone, Copy)]
pub(super) struct PresenceChange {
    pub map: MapId,
    /// Ignored players included.
    pub occupants: i32,
    /// Of those who count.
    pub players: i32,
    pub visits: u32,
}

impl TrackedPlayer {
    fn change(&self, by: i32, is_visit: bool) -> PresenceChange {
        let counts = !self.is_ignored;
        let players = by * i32::from(counts);
        let visits = u32::from(is_visit && counts);
        PresenceChange { map: self.map, occupants: by, players, visits }
    }

    fn leave(&mut self, now: Timestamp) -> PresenceChange {
        self.is_present = false;
        self.left_at = now;
        self.change(-1, false)
    }
}

/// There is no room for another player.
pub(super) struct Full;

pub(super) struct Players {
    table: HashMap<u64, TrackedPlayer>,
    max_players: usize,
    next_purge: Timestamp,
    roll_call: u32,
    /// How many players the open roll call has named.
    named: u32,
}

impl Players {
    pub fn new(max_players: usize) -> Self {
        // A table that is never over half full makes room in place.
        let table = HashMap::with_capacity_and_hasher(2 * max_players + 2, Default::default());
        Self { table, max_players, next_purge: Timestamp(i64::MIN), roll_call: 1, named: 0 }
    }

    fn find_or_add(&mut self, id: u64, now: Timestamp) -> Result<&mut TrackedPlayer, Full> {
        if self.table.len() >= self.max_players && !self.table.contains_key(&id) {
            if now >= self.next_purge {
                self.purge(now);
            }
            if self.table.len() >= self.max_players {
                self.next_purge = self.next_purge.max(now + PURGE_INTERVAL_MS);
                return Err(Full);
            }
        }
        Ok(self.table.entry(id).or_default())
    }

    fn purge(&mut self, now: Timestamp) {
        let is_recent = |player: &TrackedPlayer| now - player.left_at <= SAME_VISIT_MS;
        self.table.retain(|_, player| player.is_present || player.is_ignored || is_recent(player));
        if self.table.len() >= self.max_players {
            self.table.retain(|_, player| player.is_present);
        }
    }

    /// Gives the changes to the map that they left, and to this one.
    pub fn enter(
        &mut self,
        id: u64,
        map: MapId,
        now: Timestamp,
    ) -> Result<[Option<PresenceChange>; 2], Full> {
        let player = self.find_or_add(id, now)?;
        if player.is_present && player.map == map {
            return Ok([None, None]);
        }
        let is_visit = player.map != map || now - player.left_at > SAME_VISIT_MS;
        let left = player.is_present.then(|| player.leave(now));
        player.map = map;
        player.is_present = true;
        Ok([left, Some(player.change(1, is_visit))])
    }

    pub fn leave(&mut self, id: u64, map: MapId, now: Timestamp) -> Option<PresenceChange> {
        let player = self.table.get_mut(&id)?;
        (player.is_present && player.map == map).then(|| player.leave(now))
    }

    pub fn set_ignored(
        &mut self,
        id: u64,
        is_ignored: bool,
        now: Timestamp,
    ) -> Option<PresenceChange> {
        let player = self.find_or_add(id, now).ok()?;
        let was_ignored = std::mem::replace(&mut player.is_ignored, is_ignored);
        let players = i32::from(was_ignored) - i32::from(is_ignored);
        player.is_present.then_some(PresenceChange {
            map: player.map,
            occupants: 0,
            players,
            visits: 0,
        })
    }

    /// Names a player, who has entered, in the open roll call.
    pub fn call(&mut self, id: u64) {
        if let Some(player) =
            self.table.get_mut(&id).filter(|player| player.roll_call != self.roll_call)
        {
            player.roll_call = self.roll_call;
            self.named += 1;
        }
    }

    /// Makes those on `map` whom the roll call did not name leave. Knowing how many are there
    /// spares the search in the usual case, where nobody is to go.
    pub fn close_roll_call(
        &mut self,
        map: MapId,
        there: Option<u32>,
        now: Timestamp,
    ) -> PresenceChange {
        let mut change = PresenceChange { map, occupants: 0, players: 0, visits: 0 };
        if there.is_some_and(|there| there > self.named) {
            for player in self.table.values_mut() {
                if player.is_present && player.map == map && player.roll_call != self.roll_call {
                    change.players += player.leave(now).players;
                    change.occupants -= 1;
                }
            }
        }
        self.drop_roll_call();
        change
    }

    pub fn drop_roll_call(&mut self) {
        self.roll_call = self.roll_call.wrapping_add(1).max(1);
        self.named = 0;
    }

    /// Everyone on a map, as if they had just been put there.
    pub fn on(&self, map: MapId) -> PresenceChange {
        let there = self.table.values().filter(|player| player.is_present && player.map == map);
        there.fold(PresenceChange { map, occupants: 0, players: 0, visits: 0 }, |sum, player| {
            PresenceChange {
                occupants: sum.occupants + 1,
                players: sum.players + i32::from(!player.is_ignored),
                ..sum
            }
        })
    }
}
