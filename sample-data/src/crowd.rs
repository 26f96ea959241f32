//! The players: they log in, walk, hunt, vend, fight the siege and log out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::attendance::Turnstile;
use crate::bosses::SimulatedBosses;
use crate::host::SimulatedHost;
use crate::itinerary::{Itinerary, stay};
use crate::schedule::{self, HOUR, MINUTE, Millis, SECOND};
use crate::world::{CAPITAL, MapIndex, MapKind, MapPlan, log_normal, route};

const ACCOUNTS_PER_PEAK_PLAYER: usize = 6;
/// Above every player's id.
const GAME_MASTERS: [u64; 3] = [u64::MAX, u64::MAX - 1, u64::MAX - 2];

/// All that players act on.
pub(crate) struct Scene<'a> {
    pub host: &'a SimulatedHost,
    pub maps: &'a [MapPlan],
    pub itinerary: &'a mut Itinerary,
    pub bosses: &'a mut SimulatedBosses,
    pub turnstiles: &'a mut [Turnstile],
    pub rng: &'a mut ChaCha8Rng,
}

#[derive(Clone, Default)]
struct SimulatedPlayer {
    /// `None` while logged out.
    map: Option<MapIndex>,
    /// Last first.
    route: Vec<MapIndex>,
    is_idle: bool,
    /// When the session ends, or ended.
    until: Millis,
}

pub(crate) struct SimulatedCrowd {
    peak: u32,
    players: Vec<SimulatedPlayer>,
    online: u32,
    /// When each online player next acts.
    turns: BinaryHeap<Reverse<(Millis, usize)>>,
}

fn is_in_a_guild(id: usize) -> bool {
    id.is_multiple_of(3)
}

impl SimulatedCrowd {
    pub fn new(peak: u32) -> Self {
        let players = vec![SimulatedPlayer::default(); peak as usize * ACCOUNTS_PER_PEAK_PLAYER];
        Self { peak, players, online: 0, turns: BinaryHeap::new() }
    }

    fn wanted(&self, now: Millis) -> u32 {
        (f64::from(self.peak) * schedule::demand(now)).round() as u32
    }

    /// Game masters stand in the capital all day.
    pub fn admit_game_masters(host: &SimulatedHost) {
        for id in GAME_MASTERS {
            host.probe.ignore(id);
            host.maps[CAPITAL].enter(id);
        }
    }

    /// Has players log in during the coming minute. After a restart they take a while to return.
    pub fn log_in(&mut self, now: Millis, rng: &mut impl Rng) {
        let missing = self.wanted(now).saturating_sub(self.online);
        for _ in 0..missing.min(self.peak.div_ceil(12)) {
            // Squaring makes a few play daily and many seldom.
            let id = (rng.random::<f64>().powi(2) * self.players.len() as f64) as usize;
            let player = &mut self.players[id];
            if player.map.is_none() && player.until + MINUTE < now {
                player.until = now + MINUTE + (HOUR as f64 * 2.0 * log_normal(0.6, rng)) as Millis;
                self.online += 1;
                self.turns.push(Reverse((now + rng.random_range(0..MINUTE), id)));
            }
        }
    }

    /// The next player to act, if one does before `end`, and when.
    pub fn next_turn(&mut self, end: Millis) -> Option<(Millis, usize)> {
        self.turns.peek().filter(|Reverse((time, _))| *time < end)?;
        self.turns.pop().map(|Reverse(turn)| turn)
    }

    pub fn act(&mut self, id: usize, scene: &mut Scene) {
        let now = scene.host.now;
        let siege = schedule::siege(now);
        self.set_idle(id, false, scene);
        if self.players[id].route.is_empty() && !self.choose_route(id, scene) {
            return;
        }
        let Some(map) = self.players[id].route.pop() else { return };
        self.go(id, Some(map), scene);

        let kind = scene.maps[map].kind;
        let mut wait = if !self.players[id].route.is_empty() {
            scene.rng.random_range(20 * SECOND..100 * SECOND)
        } else if kind == MapKind::Town && scene.rng.random_bool(0.09) {
            // Opens a stall, and walks away from the keyboard.
            self.set_idle(id, true, scene);
            scene.rng.random_range(HOUR..7 * HOUR)
        } else {
            stay(kind, scene.rng)
        };
        if is_in_a_guild(id) {
            let bell = if siege.contains(&now) { siege.end } else { siege.start };
            wait = wait.min(bell - now + scene.rng.random_range(0..4 * MINUTE));
        }
        self.turns.push(Reverse((now + wait, id)));
    }

    /// False if the player logs out instead.
    fn choose_route(&mut self, id: usize, scene: &mut Scene) -> bool {
        let now = scene.host.now;
        let is_too_many = self.online > self.wanted(now);
        let player = &mut self.players[id];
        if let Some(map) = player.map {
            scene.bosses.hunted(map, scene.host, scene.rng);
        }
        if is_in_a_guild(id) && schedule::siege(now).contains(&now) {
            player.route = vec![scene.itinerary.castle(scene.rng)];
        } else if let Some(from) = player.map {
            if is_too_many || now >= player.until {
                self.log_out(id, scene);
                return false;
            }
            let errand = scene.itinerary.take_errand(now);
            let to = errand.unwrap_or_else(|| scene.itinerary.popular_map(scene.rng));
            player.route = if to == from { vec![to] } else { route(scene.maps, from, to) };
        } else {
            player.route = vec![scene.itinerary.popular_map(scene.rng)];
        }
        true
    }

    /// A warp within one map is a leave and an enter too, but no new visit.
    fn go(&mut self, id: usize, to: Option<MapIndex>, scene: &mut Scene) {
        let from = std::mem::replace(&mut self.players[id].map, to);
        if let Some(map) = from {
            scene.host.maps[map].leave(id);
            scene.turnstiles[map].present.change(-1, scene.host.now);
        }
        if let Some(map) = to {
            scene.host.maps[map].enter(id);
            scene.turnstiles[map].present.change(1, scene.host.now);
            scene.turnstiles[map].visits += u64::from(from != to);
        }
    }

    fn set_idle(&mut self, id: usize, is_idle: bool, scene: &mut Scene) {
        let player = &mut self.players[id];
        let Some(map) = player.map.filter(|_| player.is_idle != is_idle) else { return };
        player.is_idle = is_idle;
        scene.turnstiles[map].idle.change(if is_idle { 1 } else { -1 }, scene.host.now);
        if is_idle { scene.host.probe.idle(id) } else { scene.host.probe.active(id) }
    }

    fn log_out(&mut self, id: usize, scene: &mut Scene) {
        self.set_idle(id, false, scene);
        self.go(id, None, scene);
        self.players[id].until = scene.host.now;
        self.online -= 1;
    }

    /// Logs everyone out. Errands to maps that have had no visit yet wait for someone else.
    pub fn disperse(&mut self, scene: &mut Scene) {
        while let Some(Reverse((_, id))) = self.turns.pop() {
            let route = std::mem::take(&mut self.players[id].route);
            if let Some(&map) = route.first().filter(|&&map| scene.turnstiles[map].visits == 0) {
                scene.itinerary.add_errand(scene.host.now, map);
            }
            self.log_out(id, scene);
        }
        for id in GAME_MASTERS {
            scene.host.maps[CAPITAL].leave(id);
        }
    }

    /// Tells the probe who is on each occupied map. It finds nothing to mend.
    pub fn reconcile(&self, host: &SimulatedHost) {
        let mut rolls = BTreeMap::from([(CAPITAL, GAME_MASTERS.to_vec())]);
        for (id, player) in (0..).zip(&self.players) {
            if let Some(map) = player.map {
                rolls.entry(map).or_default().push(id);
            }
        }
        for (map, players) in rolls {
            host.maps[map].reconcile(players);
        }
    }
}
