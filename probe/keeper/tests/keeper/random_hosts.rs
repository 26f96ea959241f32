//! A host that is slow, fails and refuses at random, checked against what it really holds.

use std::time::Duration;

use maplens_keeper::{Action, Admission, Readiness, Residency, Task};
use maplens_probe::Map;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::rig::{POLICY, Rig};

/// Every kind of rule at once. The virtual clock starts on a Friday at 08:00.
pub const FULL_POLICY: &str = r#"{"max_loaded": 4,
    "default": {"evict_mobs_after_s": 10, "unload_after_s": 30},
    "maps": [{"map": "m0"}, {"map": "m1", "unload_after_s": 0},
        {"map": "m2", "policy": "Lazy",
         "preload": [{"weekday": "Friday", "time": "08:05", "duration_s": 600}]}],
    "forecast": {"sweep_s": 15, "keep_rate": 1, "preload_rate": 2, "settle_s": 60,
        "settled_share": 0.2, "return_s": 60, "mean_s": 60,
        "maps": [{"map": "m3", "weight": 1, "min_idle_s": 5, "server_rate": 0.1, "return_rate": 1,
                  "sources": [{"map": "m4", "rate": 5}, {"map": "elsewhere", "rate": 5}]}]}}"#;
const MAPS: usize = 6;
const PLAYERS: usize = 4;

struct Host {
    rig: Rig,
    rng: ChaCha8Rng,
    maps: Vec<Map>,
    states: [Residency; MAPS],
    /// Where each player is.
    places: [Option<usize>; PLAYERS],
    arriving: Vec<(usize, Admission)>,
    tasks: Vec<Task>,
    entries: u32,
}

impl Host {
    fn take(&mut self, task: Task) {
        let map = task.tag() as usize;
        let mut same_map = self.tasks.iter().filter(|other| other.tag() == task.tag());
        match task.action() {
            Action::Evict | Action::Unload => {
                assert!(!self.places.contains(&Some(map)), "an occupied map");
                assert!(self.arriving.iter().all(|(to, _)| *to != map), "a player is on the way");
                assert_ne!(self.states[map], task.action().leaves());
                assert_ne!(self.states[map], Residency::Unloaded);
            }
            Action::Respawn => assert_eq!(self.states[map], Residency::Evicted),
            Action::Load | Action::Preload => assert_eq!(self.states[map], Residency::Unloaded),
        }
        // Only a load can be given up while the host still has it.
        assert!(same_map.all(|other| other.action().leaves() == Residency::Loaded));
        self.tasks.push(task);
    }

    fn end_a_task(&mut self, may_fail: bool) {
        let task = self.tasks.swap_remove(self.rng.random_range(0..self.tasks.len()));
        let map = task.tag() as usize;
        let after = task.action().leaves();
        let is_changed = match self.rng.random_range(0..6) {
            0 if may_fail => {
                task.refuse();
                false
            }
            1 if may_fail => {
                task.fail();
                after != Residency::Loaded
            }
            _ => task.done(),
        };
        if is_changed {
            self.states[map] = after;
        }
    }

    fn go_on_admitting(&mut self, player: usize) {
        let (map, admission) = self.arriving.swap_remove(player % self.arriving.len());
        match admission.readiness() {
            Readiness::Ready => {
                assert_eq!(self.states[map], Residency::Loaded, "a dead map");
                let mut removals = self.tasks.iter().filter(|task| task.tag() == map as u64);
                assert!(removals.all(|task| task.action().leaves() == Residency::Loaded));
                self.maps[map].enter(player);
                self.places[player] = Some(map);
                self.entries += 1;
                return;
            }
            Readiness::Load(task) => self.take(task),
            Readiness::Wait => {}
            Readiness::Gone => unreachable!(),
        }
        if self.rng.random_bool(0.9) {
            self.arriving.push((map, admission));
        }
    }

    fn step(&mut self) {
        let map = self.rng.random_range(0..MAPS);
        let player = self.rng.random_range(0..PLAYERS);
        match self.rng.random_range(0..100) {
            0..8 => self.arriving.push((map, self.rig.keeper.admit(&self.maps[map]).unwrap())),
            8..35 if !self.arriving.is_empty() => self.go_on_admitting(player),
            35..45 => {
                self.places[player].take().into_iter().for_each(|at| self.maps[at].leave(player))
            }
            45..60 if !self.tasks.is_empty() => self.end_a_task(true),
            60..80 => self.rig.keeper.next_due().into_iter().for_each(|task| self.take(task)),
            80..97 => self.rig.clock.advance(Duration::from_secs(self.rng.random_range(0..20))),
            97..99 => self.maps[map].reconcile(Vec::from_iter(
                (0..PLAYERS).filter(|player| self.places[*player] == Some(map)),
            )),
            99 if player == 0 => self.rig.write_policy([POLICY, FULL_POLICY, "{"][map % 3]),
            _ => {}
        }
    }
}

#[test]
fn nobody_lands_on_a_dead_map_no_occupied_map_is_unloaded_and_no_map_is_forgotten() {
    for seed in 0..60 {
        let rig = Rig::new(FULL_POLICY);
        let states = [Residency::Unloaded; MAPS];
        let maps = (0..MAPS).map(|map| rig.map(&format!("m{map}"), map as u64, states[map]));
        let maps = maps.collect();
        let rng = ChaCha8Rng::seed_from_u64(seed);
        let (places, arriving, tasks, entries) = Default::default();
        let mut host = Host { rig, rng, maps, states, places, arriving, tasks, entries };
        (0..3000).for_each(|_| host.step());
        assert!(host.entries > 50, "seed {seed}");

        host.arriving.clear();
        while !host.tasks.is_empty() {
            host.end_a_task(false);
        }
        host.maps.iter().for_each(|map| map.reconcile([0; 0]));
        host.rig.write_policy(POLICY);
        host.rig.after(100);
        assert_eq!(host.rig.keeper.status().loaded_maps, 0, "seed {seed}");
    }
}
