//! Where frames begin and end, and what they hold.

use std::time::Duration;

use maplens_probe::{Config, LoadOutcome, Map, MapOptions, Probe};
use maplens_spool::{EventKind, Measure, PlayerKey, Residency};

use crate::every_hook;
use crate::rig::{self, Rig, START_MS, hash, sum};

const MS: Duration = Duration::from_millis(1);

#[test]
fn every_hook_reaches_the_spool() {
    let rig = Rig::new();
    every_hook::call(&rig.probe, &rig.probe.register("town"), 7_000);
    rig.flush_after(10);
    let frame = &rig.frames()[0];
    let map = 1;
    let player = hash(7_000);
    let alice = hash("Alice");
    let mut players = vec![player, hash(2), hash(3)];
    players.sort_unstable();
    let kinds: Vec<_> = frame.events.iter().map(|event| event.kind.clone()).collect();
    assert_eq!(
        kinds,
        [
            EventKind::Ignore { player, ignored: true },
            EventKind::Ignore { player: alice, ignored: false },
            EventKind::Enter { map, player },
            EventKind::Enter { map, player: alice },
            EventKind::Idle { player: hash("-1"), idle: true },
            EventKind::Idle { player, idle: false },
            EventKind::Reconcile { map, players },
            EventKind::Reconcile { map, players: vec![alice] },
            EventKind::Leave { map, player },
            EventKind::LoadStarted { map },
            EventKind::LoadFinished { map, took_us: 7, outcome: LoadOutcome::Interrupted },
            EventKind::MobsEvicted { map },
            EventKind::MobsRespawned { map, took_us: 7 },
            EventKind::Unloaded { map },
            EventKind::BossKilled { map, spawn: 7_000, respawn_at_ms: 0 },
            EventKind::BossSpawned { map, spawn: 7_000 },
        ]
    );
    let ticks: Vec<_> =
        frame.totals.iter().map(|totals| (totals.map, totals.ticks, totals.tick_ns)).collect();
    assert_eq!(ticks, [(0, 7_001, 7_001 * 7_000), (map, 7_002, 7_001 * 7_000)]);
}

#[test]
fn counters_are_differences_and_gauges_repeat_only_with_a_roster() {
    use Measure::*;
    let rig = Rig::new();
    let map = rig.probe.register("town");
    map.work(MS);
    map.cpu(2 * MS);
    map.npc_interactions(3);
    map.mob_kills(4);
    map.packets_in(5, 7);
    map.packets_out(6, 8);
    map.set_mobs(0);
    map.set_npcs(10);
    map.set_memory_bytes(11);
    rig.flush_after(10);
    map.mob_kills(1);
    map.set_npcs(10);
    map.set_memory_bytes(12);
    rig.flush_after(290);
    rig.flush_after(10);
    let frames = rig.frames();
    let measures: Vec<_> = frames.iter().map(|frame| &frame.totals[0].measures).collect();
    let first = [(WorkNs, 1_000_000), (CpuNs, 2_000_000), (NpcInteractions, 3), (MobKills, 4)];
    let traffic = [(PacketsIn, 5), (PacketsOut, 6), (BytesIn, 7), (BytesOut, 8)];
    let gauges = [(Mobs, 0), (Npcs, 10), (MemoryBytes, 11)];
    assert_eq!(*measures[0], [&first[..], &traffic, &gauges].concat());
    assert_eq!(*measures[1], [(MobKills, 1), (MemoryBytes, 12)]);
    assert_eq!(*measures[2], [(Mobs, 0), (Npcs, 10), (MemoryBytes, 12)]);
}

#[test]
fn a_long_flush_is_cut_at_quarter_hours_and_its_totals_go_before_the_boundary() {
    let rig = Rig::new();
    let map = rig.probe.register("town");
    rig.flush_after(100);
    rig.pass(800);
    map.enter(1);
    rig.pass(1800);
    map.tick(MS);
    map.tick_weighted(MS, 1_000_000);
    map.leave(1);
    rig.probe.flush();
    rig.flush_after(10);
    assert_eq!(rig.spans(), [(0, 100), (100, 900), (900, 1800), (1800, 2700), (2700, 2710)]);
    let frames = rig.frames();
    let offsets = |index: usize| frames[index].events.iter().map(|event| event.offset_ms).collect();
    assert_eq!((0..5).map(offsets).collect::<Vec<Vec<_>>>(), [&[][..], &[], &[0], &[], &[0]]);
    assert_eq!(sum(&frames[3..4], |totals| totals.ticks), 1_000_001);
    assert_eq!(frames[3].histograms[0].counts[0].1, 1_000_001);
}

#[test]
fn each_hour_starts_a_file_that_decodes_alone() {
    let rig = Rig::new();
    let lair = rig.probe.register_with("lair", MapOptions::new().boss(true));
    lair.load_finished(MS, LoadOutcome::Ready);
    lair.mobs_evicted();
    lair.enter(1);
    rig.flush_after(3610);
    let files = rig::files(&rig.spool);
    let sequences: Vec<_> = files.concat().iter().map(|frame| frame.sequence).collect();
    assert_eq!(sequences, [0, 1, 2, 3, 4, 5, 6]);
    let [head, first] = &files[1][..] else { panic!("{files:?}") };
    assert_eq!((head.start_ms, head.end_ms), (START_MS + 3_600_000, START_MS + 3_600_000));
    assert_eq!((&head.roster, &head.maps), (&first.roster, &first.maps));
    let roster = head.roster.as_ref().unwrap();
    assert_eq!(
        (roster.players[0].player, &roster.residency[..]),
        (hash(1), &[(1, Residency::Evicted)][..])
    );
    assert!(head.maps[0].name == "lair" && head.maps[0].has_boss);
}

#[test]
fn a_new_content_version_cuts_the_frame_and_its_figures() {
    let rig = Rig::new();
    rig.probe.set_content_version("1.0");
    let map = rig.probe.register("town");
    map.tick(MS);
    rig.pass(4);
    rig.probe.set_content_version("1.1");
    map.tick_weighted(MS, 2);
    map.tick_weighted(MS, 100_000);
    rig.probe.set_content_version("1.1");
    rig.flush_after(6);
    assert_eq!(rig.spans(), [(0, 4), (4, 10)]);
    let frames = rig.frames();
    let seen: Vec<_> =
        frames.iter().map(|frame| (&*frame.content_version, frame.totals[0].ticks)).collect();
    assert_eq!(seen, [("1.0", 1), ("1.1", 100_002)]);
    assert_eq!(frames[0].histograms[0].counts[0].1, 1);
}

#[test]
fn dropping_a_probe_writes_a_last_frame_and_abandoning_it_does_not() {
    for abandon in [false, true] {
        let mut rig = Rig::new();
        let map = rig.probe.register("town");
        map.tick(MS);
        rig.flush_after(10);
        rig.pass(5);
        map.enter(1);
        let probe = std::mem::take(&mut rig.probe);
        if abandon {
            probe.abandon()
        } else {
            drop(probe)
        }
        map.tick(MS);
        map.release();
        let last = rig.frames().pop().unwrap();
        let offsets: Vec<_> = last.events.iter().map(|event| event.offset_ms).collect();
        let expected = if abandon { (false, 0, vec![]) } else { (true, 1, vec![5000]) };
        assert_eq!((last.last, last.histograms.len(), offsets), expected);
    }
}

#[test]
fn a_name_is_one_map_while_it_is_live_but_each_instance_is_its_own() {
    let rig = Rig::new();
    rig.probe.register("town").tick(MS);
    let again = rig.probe.register_with("town", MapOptions::new().boss(true));
    again.tick(MS);
    again.release();
    rig.probe.register("town").tick(MS);
    rig.probe.register_instance("town").enter(1);
    rig.probe.register_instance("town").enter(2);
    rig.flush_after(10);
    rig.flush_after(10);
    rig.flush_after(10);
    let frames = rig.frames();
    let maps: Vec<_> =
        frames[0].maps.iter().map(|info| (info.id, info.is_instance, info.has_boss)).collect();
    assert_eq!(maps, [(1, false, true), (2, false, false), (3, true, false), (4, true, false)]);
    assert_eq!((&frames[1].maps, &frames[2].maps), (&frames[0].maps, &vec![]));
    let ticks: Vec<_> = frames[0].totals.iter().map(|totals| (totals.map, totals.ticks)).collect();
    assert_eq!(ticks, [(1, 2), (2, 1)]);
    assert_eq!(rig.probe.players_by_map(), [("town".to_owned(), 2)]);
}

#[test]
fn past_the_most_maps_a_handle_is_a_counted_no_op() {
    let rig = Rig::with(|config| config.max_maps(1));
    let first = rig.probe.register("first");
    assert!(!rig.probe.register("second").is_live());
    first.release();
    assert!(!rig.probe.register(" ").is_live());
    assert!(rig.probe.register("third").is_live());
    rig.flush_after(10);
    assert_eq!((rig.frames()[0].drops.maps, rig.probe.health().refused_maps), (2, 2));
}

#[test]
fn a_full_queue_marks_only_the_frames_that_lost_events() {
    let rig = Rig::with(|config| config.queue_capacity(2));
    let map = rig.probe.register("town");
    for player in 0..12 {
        map.enter(player);
        rig.pass(100);
    }
    rig.flush_after(700);
    map.reconcile([11]);
    rig.flush_after(10);
    assert_eq!(rig.spans(), [(0, 200), (200, 900), (900, 1800), (1800, 1900), (1900, 1910)]);
    let seen: Vec<_> =
        rig.frames().iter().map(|frame| (frame.drops.events, frame.roster.is_some())).collect();
    assert_eq!(seen, [(0, true), (1, false), (9, true), (0, true), (0, false)]);
    assert_eq!(rig.probe.players_by_map(), [("town".to_owned(), 1)]);
}

#[test]
fn settings_reach_the_frames() {
    let rig = Rig::with(|config| config.world("eu").player_key("secret").owns_presence(false));
    rig.flush_after(10);
    let frame = &rig.frames()[0];
    let key = PlayerKey::from_secret("secret");
    assert_eq!((frame.world.as_deref(), frame.owns_presence), (Some("eu"), false));
    assert_eq!(frame.key_fingerprint, key.fingerprint());
}

#[test]
fn player_ids_reach_the_frames_only_as_keyed_hashes() {
    let rig = Rig::with(|config| config.player_key("secret"));
    rig.probe.register("town").reconcile(["Sir Percival"]);
    rig.flush_after(10);
    let frame = &rig.frames()[0];
    let key = PlayerKey::from_secret("secret");
    let players = vec![key.hash("Sir Percival")];
    assert_eq!(frame.events[0].kind, EventKind::Reconcile { map: 1, players });
    assert_ne!(key.hash("Sir Percival"), hash("Sir Percival"));
}

#[test]
fn a_bad_setting_is_named() {
    let error = |config| Probe::start(config).unwrap_err().to_string();
    assert!(error(Config::new("spool", " ")).contains("server's name"));
    assert!(error(Config::new("", "s")).contains("spool folder"));
    assert!(error(Config::new("spool", "s").flush_interval(Duration::ZERO)).contains("interval"));
    assert!(error(Config::new("spool", "s").queue_capacity(usize::MAX)).contains("capacity"));
}

#[test]
fn the_no_op_forms_accept_every_call() {
    let probe = Probe::noop();
    every_hook::call(&probe, &probe.register("town"), 1);
    every_hook::call(&probe, &Map::noop(), 1);
    probe.flush();
    assert_eq!(probe.health(), Default::default());
}
