use std::time::Duration;

use maplens_keeper::Action::{Evict, Preload, Respawn, Unload};
use maplens_keeper::Residency::{Evicted, Loaded, Unloaded};
use maplens_keeper::{Config, Keeper};
use maplens_probe::{MapOptions, Probe};

use crate::rig::{POLICY, Rig};

#[test]
fn the_probes_own_entries_keep_a_map_until_its_last_player_has_gone() {
    let rig = Rig::new(POLICY);
    let cave = rig.map("cave", 1, Loaded);
    let town = rig.probe.register("town");
    rig.probe.ignore("gm");
    cave.enter("gm");
    cave.enter(7);
    cave.enter("7");
    cave.leave(7);
    assert_eq!(rig.after(100), []);
    town.enter("gm");
    assert_eq!(rig.after(9), []);
    assert_eq!(rig.after(1), [(1, Evict)]);
    assert_eq!(rig.after(20), [(1, Unload)]);
    assert_eq!(rig.keeper.status().loaded_maps, 0);
}

#[test]
fn a_reconcile_adds_missed_players_and_removes_ghosts() {
    let rig = Rig::new(POLICY);
    let cave = rig.map("cave", 1, Loaded);
    let marsh = rig.map("marsh", 2, Loaded);
    cave.enter(1);
    cave.enter(2);
    marsh.reconcile([2, 2]);
    cave.reconcile([0; 0]);
    assert_eq!(rig.after(10), [(1, Evict)]);
}

#[test]
fn in_shadow_mode_nothing_is_due() {
    let rig = Rig::with(POLICY, |config| config.active(false));
    rig.map("cave", 1, Loaded);
    assert_eq!(rig.after(100), []);
    assert_eq!(rig.keeper.status().loaded_maps, 1);
}

#[test]
fn shadow_mode_is_the_default() {
    let rig = Rig::new(POLICY);
    let path = |name| rig.folder.path().join(name);
    let config = maplens_probe::Config::new(path("spool"), "s2").virtual_clock(&rig.clock);
    let probe = Probe::start(config).unwrap();
    let keeper = Keeper::start(&probe, Config::new(path("policy.json"), path("state"))).unwrap();
    keeper.manage(&probe.register("cave"), 1, Loaded);
    rig.clock.advance(Duration::from_secs(100));
    assert!(keeper.next_due().is_none());
}

#[test]
fn a_refused_task_is_asked_again_a_minute_later() {
    let rig = Rig::new(POLICY);
    rig.map("cave", 1, Loaded);
    rig.clock.advance(Duration::from_secs(10));
    rig.keeper.next_due().unwrap().refuse();
    assert_eq!(rig.after(59), []);
    assert_eq!(rig.after(1), [(1, Unload)]);
}

#[test]
fn an_always_loaded_map_is_restored_before_anyone_comes() {
    let rig = Rig::new(r#"{"maps": [], "default": "AlwaysLoaded"}"#);
    rig.map("town", 1, Unloaded);
    rig.map("port", 2, Evicted);
    assert_eq!(rig.after(0), [(1, Preload), (2, Respawn)]);
}

#[test]
fn a_host_that_respawns_by_itself_only_has_to_tell_its_probe() {
    let rig = Rig::new(POLICY);
    let cave = rig.map("cave", 1, Evicted);
    cave.enter(1);
    cave.mobs_respawned(Duration::from_millis(1));
    cave.leave(1);
    assert_eq!(rig.after(10), [(1, Evict)]);
}

#[test]
fn a_boss_map_is_left_alone_whatever_the_file_says() {
    let rig = Rig::new(POLICY);
    let lair = rig.probe.register_with("lair", MapOptions::new().boss(true));
    rig.keeper.manage(&lair, 1, Loaded);
    rig.map("den", 2, Loaded).boss_killed(5, rig.clock.wall());
    assert_eq!(rig.after(1000), []);
}

#[test]
fn a_map_whose_entry_was_missed_stays_until_it_is_reconciled() {
    let rig = Rig::new(POLICY);
    let cave = rig.map("cave", 1, Loaded);
    let town = rig.probe.register("town");
    (0..1024).for_each(|_| town.enter(1));
    cave.enter(2);
    assert_eq!(rig.after(100), []);
    assert!(rig.problem().contains("reconciled"));
    cave.reconcile([0; 0]);
    assert_eq!(rig.after(10), [(1, Evict)]);
    assert_eq!(rig.problem(), "");

    let marsh = rig.map("marsh", 2, Loaded);
    (0..500).for_each(|player| town.enter(player));
    marsh.enter(500);
    assert_eq!(rig.after(100), [(1, Unload)], "one player too many");
}

#[test]
fn a_step_of_the_wall_clock_does_not_move_a_time_out() {
    for step in [|now, by| now + by, |now: std::time::SystemTime, by: Duration| now - by] {
        let rig = Rig::new(POLICY);
        rig.map("cave", 1, Loaded);
        rig.clock.set_wall(step(rig.clock.wall(), Duration::from_hours(5)));
        assert_eq!(rig.after(9), []);
        assert_eq!(rig.after(1), [(1, Evict)]);
    }
}

#[test]
fn a_released_map_gets_no_task() {
    let rig = Rig::new(POLICY);
    rig.map("cave", 1, Loaded).release();
    rig.map("marsh", 2, Loaded);
    assert_eq!(rig.after(10), [(2, Evict)]);
    assert!(!rig.keeper.manage(&rig.probe.register_instance("crypt"), 3, Loaded));
    assert_eq!(rig.keeper.status().managed_maps, 1);
}

#[test]
fn a_keeper_that_could_miss_players_does_not_start() {
    let rig = Rig::new(POLICY);
    let refusal = |probe| Keeper::start(probe, Config::new("p", "s")).err().unwrap().to_string();
    let config = maplens_probe::Config::new(rig.folder.path(), "s2").virtual_clock(&rig.clock);
    let late = Probe::start(config).unwrap();
    let noop = Probe::noop();
    late.register("cave").enter(1);
    assert!(refusal(&late).contains("before the probe's first event"));
    assert!(refusal(&rig.probe).contains("already has a keeper"));
    assert!(refusal(&noop).contains("running probe"));
}

#[test]
fn asking_what_is_due_allocates_nothing() {
    let rig = Rig::new(crate::random_hosts::FULL_POLICY);
    let maps = Vec::from_iter((0..8).map(|tag| rig.map(&format!("m{tag}"), tag, Loaded)));
    let mut tasks = 0;
    let counted = allocation_counter::measure(|| {
        for round in 0..20_000 {
            let map = &maps[round * round % 37 % 8];
            map.load_finished(Duration::ZERO, maplens_probe::LoadOutcome::Ready);
            map.enter(round);
            rig.clock.advance(Duration::from_secs(7));
            maps.iter().for_each(|map| map.reconcile([0; 0]));
            while let Some(task) = rig.keeper.next_due() {
                tasks += u32::from(task.done());
            }
        }
    });
    assert!(tasks > 1000, "{tasks}");
    assert_eq!(counted.count_total, 0);
}
