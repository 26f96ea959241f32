//! Bosses, whose timers outlast a restart, so that none comes back early.

use std::collections::BTreeMap;

use rand::Rng;

use crate::host::SimulatedHost;
use crate::schedule::{HOUR, MINUTE, Millis, wall};
use crate::world::{MapIndex, MapPlan};

struct Boss {
    delay: Millis,
    /// `None` while it lives.
    due: Option<Millis>,
}

pub(crate) struct SimulatedBosses(BTreeMap<MapIndex, Boss>);

fn spawn_id(map: MapIndex) -> u64 {
    1000 + map as u64
}

impl SimulatedBosses {
    pub fn new(maps: &[MapPlan], rng: &mut impl Rng) -> Self {
        let lairs = maps.iter().enumerate().filter(|(_, map)| map.has_boss);
        let mut boss = || Boss { delay: rng.random_range(1..=8) * HOUR, due: Some(0) };
        Self(lairs.map(|(map, _)| (map, boss())).collect())
    }

    /// Those that lived when the server stopped are due as soon as it is back.
    pub fn despawn(&mut self) {
        for boss in self.0.values_mut() {
            boss.due.get_or_insert(0);
        }
    }

    pub fn spawn_due(&mut self, host: &SimulatedHost) {
        for (&map, boss) in &mut self.0 {
            if boss.due.take_if(|due| *due <= host.now).is_some() {
                host.maps[map].boss_spawned(spawn_id(map));
            }
        }
    }

    /// A player has hunted on a map, and may have killed its boss.
    pub fn hunted(&mut self, map: MapIndex, host: &SimulatedHost, rng: &mut impl Rng) {
        if let Some(boss) = self.0.get_mut(&map)
            && boss.due.is_none()
            && rng.random_bool(0.4)
        {
            let earliest = host.now + boss.delay;
            host.maps[map].boss_killed(spawn_id(map), wall(earliest));
            boss.due = Some(earliest + rng.random_range(0..10 * MINUTE));
        }
    }
}
