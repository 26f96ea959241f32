//! The roster equals a plain replay of the rules.

use std::collections::{BTreeMap, BTreeSet};

use maplens_spool::RosterEntry;
use proptest::prelude::*;

use crate::rig::{Rig, START_MS, hash, seeded};

#[derive(Clone, Debug)]
enum Step {
    Enter(usize, u64),
    Leave(usize, u64),
    Idle(u64, bool),
    Ignore(u64, bool),
    Reconcile(usize, Vec<u64>),
    Reopen(usize),
    Flush,
}

fn step() -> impl Strategy<Value = Step> {
    let map = || 0..3usize;
    let player = || 0..5u64;
    prop_oneof![
        4 => (map(), player()).prop_map(|(map, player)| Step::Enter(map, player)),
        3 => (map(), player()).prop_map(|(map, player)| Step::Leave(map, player)),
        3 => (player(), any::<bool>()).prop_map(|(player, on)| Step::Idle(player, on)),
        1 => (player(), any::<bool>()).prop_map(|(player, on)| Step::Ignore(player, on)),
        1 => (map(), prop::collection::vec(player(), 0..4)).prop_map(|listed| Step::Reconcile(listed.0, listed.1)),
        1 => map().prop_map(Step::Reopen),
        1 => Just(Step::Flush),
    ]
}

#[derive(Default)]
struct Replay {
    players: BTreeMap<u64, RosterEntry>,
    ignored: BTreeSet<u64>,
    now_ms: i64,
}

impl Replay {
    fn enter(&mut self, map: u64, player: u64) {
        let stays = |entry: &&RosterEntry| entry.map == map && entry.left_ms.is_none();
        let idle = self.players.get(&player).filter(stays).is_some_and(|entry| entry.idle);
        self.players.insert(player, RosterEntry { player, map, idle, left_ms: None });
    }

    fn leave(&mut self, map: u64, goes: impl Fn(u64) -> bool) {
        for entry in self.players.values_mut() {
            if entry.map == map && entry.left_ms.is_none() && goes(entry.player) {
                (entry.idle, entry.left_ms) = (false, Some(self.now_ms));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_roster_follows_the_rules(steps in prop::collection::vec((step(), 0..10u64), 0..60)) {
        let rig = Rig::new();
        let mut maps = [1, 2, 3].map(|id| (id, rig.probe.register_instance("cave")));
        let lead_in = 3_599 - steps.iter().map(|step| step.1).sum::<u64>();
        rig.pass(lead_in);
        let mut replay = Replay { now_ms: START_MS + lead_in as i64 * 1000, ..Replay::default() };
        for (step, seconds) in steps {
            rig.pass(seconds);
            replay.now_ms += seconds as i64 * 1000;
            match step {
                Step::Enter(map, player) => {
                    maps[map].1.enter(player);
                    replay.enter(maps[map].0, hash(player));
                }
                Step::Leave(map, player) => {
                    maps[map].1.leave(&player.to_string());
                    replay.leave(maps[map].0, |other| other == hash(player));
                }
                Step::Idle(player, on) => {
                    if on { rig.probe.idle(player) } else { rig.probe.active(player) }
                    let present = replay.players.get_mut(&hash(player)).filter(|entry| entry.left_ms.is_none());
                    present.into_iter().for_each(|entry| entry.idle = on);
                }
                Step::Ignore(player, true) => {
                    rig.probe.ignore(player);
                    replay.ignored.insert(hash(player));
                }
                Step::Ignore(player, false) => {
                    rig.probe.unignore(player);
                    replay.ignored.remove(&hash(player));
                }
                Step::Reconcile(map, players) => {
                    maps[map].1.reconcile(&players);
                    replay.leave(maps[map].0, |other| !players.iter().any(|listed| hash(listed) == other));
                    players.iter().for_each(|player| replay.enter(maps[map].0, hash(player)));
                }
                Step::Reopen(map) => {
                    maps[map].1.release();
                    maps[map].1.enter(99);
                    replay.players.retain(|_, entry| entry.map != maps[map].0);
                    let id = maps.iter().map(|map| map.0).max().unwrap() + 1;
                    maps[map] = (id, rig.probe.register_instance("cave"));
                }
                Step::Flush => rig.probe.flush(),
            }
        }
        // The steps end a second before the hour, where a new file starts.
        rig.flush_after(2);
        let roster = rig.frames().pop().unwrap().roster.unwrap();
        let recent = |it: &RosterEntry| it.left_ms.is_none_or(|left| left >= START_MS + 3_540_000);
        prop_assert_eq!(roster.players, replay.players.into_values().filter(recent).collect::<Vec<_>>());
        prop_assert_eq!(roster.ignored, Vec::from_iter(replay.ignored));
    }
}

#[test]
fn a_reconcile_that_panics_half_way_changes_nothing_and_blocks_nothing() {
    let rig = Rig::new();
    let map = rig.probe.register("town");
    let players = (1..4).inspect(|&player| assert!(player < 3));
    let call = std::panic::AssertUnwindSafe(|| map.reconcile(players));
    assert!(std::panic::catch_unwind(call).is_err());
    map.reconcile([7]);
    rig.flush_after(1);
    assert_eq!(rig.probe.players_by_map(), [("town".to_owned(), 1)]);
}
