//! Who is where, by the aggregator's rules, so that a file can start without those before it.

use foldhash::{HashMap, HashSet};

use maplens_spool::{EventKind, LINGER_MS, MapId, RosterEntry};

/// How many absent players' ignored marks are kept. The oldest go first.
const ABSENT_MARKS: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Presence {
    players: HashMap<u64, RosterEntry>,
    on_map: HashMap<MapId, HashSet<u64>>,
    /// With each mark, how many were set before it.
    ignored: HashMap<u64, u64>,
    marks_set: u64,
}

impl Presence {
    pub fn apply(&mut self, time: i64, event: &EventKind) {
        match *event {
            EventKind::Enter { map, player } => self.enter(map, player),
            EventKind::Leave { map, player } => self.leave(map, player, time),
            EventKind::Idle { player, idle } => {
                if let Some(entry) = self.players.get_mut(&player) {
                    entry.idle = idle && entry.left_ms.is_none();
                }
            }
            EventKind::Ignore { player, ignored: true } => {
                self.marks_set += 1;
                self.ignored.insert(player, self.marks_set);
            }
            EventKind::Ignore { player, ignored: false } => drop(self.ignored.remove(&player)),
            EventKind::Reconcile { map, ref players } => self.reconcile(map, players, time),
            EventKind::Released { map } => {
                self.reconcile(map, &[], time);
                self.on_map.remove(&map);
            }
            _ => {}
        }
    }

    fn enter(&mut self, map: MapId, player: u64) {
        if self.on_map.entry(map).or_default().insert(player) {
            let entry = RosterEntry { player, map, idle: false, left_ms: None };
            let before = self.players.insert(player, entry).filter(|before| before.map != map);
            if let Some(others) = before.and_then(|before| self.on_map.get_mut(&before.map)) {
                others.remove(&player);
            }
        }
    }

    fn leave(&mut self, map: MapId, player: u64, time: i64) {
        if self.on_map.get_mut(&map).is_some_and(|players| players.remove(&player)) {
            let entry = RosterEntry { player, map, idle: false, left_ms: Some(time) };
            self.players.insert(player, entry);
        }
    }

    /// `players` is sorted.
    fn reconcile(&mut self, map: MapId, players: &[u64], time: i64) {
        let here = self.on_map.get(&map).into_iter().flatten().copied();
        let ghosts: Vec<_> = here.filter(|player| players.binary_search(player).is_err()).collect();
        for player in ghosts {
            self.leave(map, player, time);
        }
        for &player in players {
            self.enter(map, player);
        }
    }

    /// Forgets what no later roster needs.
    pub fn prune(&mut self, now: i64) {
        let recent = |left: i64| (0..=LINGER_MS).contains(&(now - left));
        self.players.retain(|_, entry| entry.left_ms.is_none_or(recent));
        if self.ignored.len() > ABSENT_MARKS {
            let absent = self.ignored.iter().filter(|(id, _)| !self.players.contains_key(id));
            let mut absent: Vec<_> = absent.map(|(&player, &order)| (order, player)).collect();
            absent.sort_unstable();
            for (_, player) in absent.iter().rev().skip(ABSENT_MARKS) {
                self.ignored.remove(player);
            }
        }
    }

    /// The roster's players and its ignored marks, both sorted.
    pub fn roster(&self, is_live: impl Fn(MapId) -> bool) -> (Vec<RosterEntry>, Vec<u64>) {
        let named = |entry: &&RosterEntry| entry.left_ms.is_none() || is_live(entry.map);
        let mut players: Vec<_> = self.players.values().filter(named).copied().collect();
        players.sort_unstable_by_key(|entry| entry.player);
        let mut ignored: Vec<_> = self.ignored.keys().copied().collect();
        ignored.sort_unstable();
        (players, ignored)
    }

    /// Each map that has players who count, and how many.
    pub fn head_counts(&self) -> impl Iterator<Item = (MapId, u64)> {
        let counts = |player: &&u64| !self.ignored.contains_key(player);
        let maps = self.on_map.iter();
        maps.map(move |(&map, players)| (map, players.iter().filter(counts).count() as u64))
            .filter(|&(_, count)| count > 0)
    }
}
