//! Loops, phases and the recorder: every path gives the same, exact figures.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use maplens_probe::tap::Tap;
use maplens_probe::{Config, Host, Loop, LoopOptions, Map, Phase, Probe, Step};
use maplens_spool::{Decision, Frame, LoopShare, Measure, bucket_of};
use proptest::prelude::*;

use crate::rig::{self, Rig, ms, seeded, sum};

const MS: u64 = 1_000_000;
/// More ticks than a ring holds.
const OVERFLOW: u64 = 40_000;

fn every_100_ms(probe: &Probe, name: &str) -> Loop {
    probe.register_loop(name, LoopOptions::with_budget(ms(100)))
}

/// Each loop's ticks, their total, and its work, over all maps.
fn by_loop(frames: &[Frame]) -> BTreeMap<&str, [u64; 3]> {
    let mut loops = BTreeMap::<_, [u64; 3]>::new();
    for totals in frames.iter().flat_map(|frame| &frame.loops) {
        for share in &totals.maps {
            let [ticks, tick_ns, work_ns] = loops.entry(&*totals.name).or_default();
            *ticks += share.ticks;
            *tick_ns += share.tick_ns;
            *work_ns += share.work_ns;
        }
    }
    loops
}

#[test]
fn a_round_gives_its_loop_the_laps_and_their_phases() {
    let rig = Rig::new();
    let north = every_100_ms(&rig.probe, "north");
    let town = rig.probe.register("town");
    let [ai, paths] = ["ai", "paths"].map(|name| rig.probe.register_phase(name));
    for _ in 0..2 {
        let mut round = north.begin_round();
        rig.clock.advance(ms(1));
        assert_eq!(round.skip(), ms(1));
        rig.clock.advance(ms(20));
        round.lap_phase(&town, ai);
        rig.clock.advance(ms(4));
        round.lap_phase(&town, paths);
        rig.clock.advance(ms(6));
        round.lap(&town);
        rig.clock.advance(ms(5));
        round.lap_work(&town, paths);
    }
    town.tick(ms(3));
    rig.probe.shutdown();

    let [frame] = &rig.frames()[..] else { panic!("one frame") };
    let [north] = &frame.loops[..] else { panic!("one loop") };
    assert_eq!((&*north.name, north.budget_ns, north.threads), ("north", 100 * MS, 1));
    assert_eq!((north.rounds, north.round_ns, north.round_max_ns), (2, 72 * MS, 36 * MS));
    assert_eq!(north.histogram, [(bucket_of(36 * MS), 2)]);
    let share =
        LoopShare { map: 1, ticks: 2, tick_ns: 60 * MS, tick_max_ns: 30 * MS, work_ns: 10 * MS };
    assert_eq!(north.maps, [share]);
    let phases: Vec<_> = frame.phases.iter().map(|phase| (&*phase.name, phase.maps[0].1)).collect();
    assert_eq!(phases, [("ai", 40 * MS), ("paths", 18 * MS)]);
    let [totals] = &frame.totals[..] else { panic!("no round of the unnamed loop") };
    assert_eq!((totals.ticks, totals.tick_ns), (3, 63 * MS));
    assert_eq!(totals.measures, [(Measure::WorkNs, 10 * MS)]);
    assert_eq!(frame.histograms[0].counts, [(bucket_of(3 * MS), 1), (bucket_of(30 * MS), 2)]);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_recorder_that_finds_the_ring_taken_writes_the_same_frame(
        calls in prop::collection::vec((0..2usize, 0..3usize, 0..3, 0..3usize, 0..1u64 << 31), 0..60),
    ) {
        let frames = |is_taken: bool| {
            let rig = Rig::new();
            let loops = ["north", "south"].map(|name| every_100_ms(&rig.probe, name));
            let maps = ["a", "b", "c"].map(|name| rig.probe.register(name));
            let phases = ["ai", "paths", ""].map(|name| rig.probe.register_phase(name));
            let _others = is_taken.then(|| loops.each_ref().map(|taken| [taken.recorder(), taken.recorder()]));
            for &(which, map, kind, phase, nanos) in &calls {
                let map = &maps[map];
                let took = Duration::from_nanos(nanos + 1);
                match (loops[which].begin_round(), kind) {
                    (mut round, 0) => round.tick(map, took),
                    (mut round, 1) => round.work(map, phases[phase], took),
                    (mut round, _) => round.phase(map, phases[phase], took),
                }
            }
            rig.flush_after(300);
            rig.frames().into_iter().map(|frame| Frame { run: 0, ..frame }).collect::<Vec<_>>()
        };
        prop_assert_eq!(frames(false), frames(true));
    }
}

#[test]
fn a_stalled_drain_loses_no_tick_no_loop_and_no_event() {
    let rig = Rig::new();
    let north = every_100_ms(&rig.probe, "north");
    let town = rig.probe.register("town");
    let ai = rig.probe.register_phase("ai");
    let mut recorder = north.recorder();
    for _ in 0..2 {
        for _ in 0..OVERFLOW {
            recorder.tick(&town, ms(2));
            recorder.work(&town, ai, ms(1));
        }
        town.enter(1);
        rig.flush_after(10);
    }
    let frames = rig.frames();
    let ticks = 2 * OVERFLOW;
    assert_eq!(by_loop(&frames), [("north", [ticks, ticks * 2 * MS, ticks * MS])].into());
    assert_eq!(sum(&frames, |totals| totals.ticks), ticks);
    assert!(frames.iter().all(|frame| frame.phases[0].maps == [(1, OVERFLOW * MS)]));
    assert_eq!(rig.probe.health().dropped_events, 0);
}

#[test]
fn threads_that_fight_over_one_loop_while_the_drain_runs_lose_nothing() {
    const THREADS: u64 = 4;
    const ROUNDS: u64 = 2000;
    let spool = tempfile::tempdir().unwrap();
    let probe = Probe::start(Config::new(spool.path(), "server")).unwrap();
    let north = every_100_ms(&probe, "north");
    let town = probe.register("town");
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                probe.flush();
            }
        });
        let work = || {
            for _ in 0..ROUNDS {
                let mut round = north.begin_round();
                (1..=10).for_each(|nanos| round.tick(&town, Duration::from_nanos(nanos)));
            }
        };
        let workers: Vec<_> = (0..THREADS).map(|_| scope.spawn(work)).collect();
        workers.into_iter().for_each(|worker| worker.join().unwrap());
        done.store(true, Ordering::Relaxed);
    });
    probe.shutdown();
    let frames = rig::frames(spool.path());
    let rounds = THREADS * ROUNDS;
    assert_eq!(by_loop(&frames), [("north", [10 * rounds, 55 * rounds, 0])].into());
    assert_eq!(sum(&frames, |totals| totals.tick_ns), 55 * rounds);
    assert_eq!(
        frames.iter().flat_map(|frame| &frame.loops).map(|totals| totals.rounds).sum::<u64>(),
        rounds
    );
}

#[test]
fn a_change_of_version_divides_the_ticks_that_wait_in_a_ring() {
    let rig = Rig::new();
    let north = every_100_ms(&rig.probe, "north");
    let town = rig.probe.register("town");
    for (version, took) in [("a", 1), ("b", 20), ("c", 300)] {
        rig.probe.set_content_version(version);
        north.begin_round().tick(&town, ms(took));
        rig.pass(1);
    }
    rig.probe.flush();
    let frames = rig.frames();
    let found = frames
        .iter()
        .map(|frame| (&*frame.content_version, frame.loops[0].rounds, frame.totals[0].tick_ns));
    assert_eq!(Vec::from_iter(found), [("a", 1, MS), ("b", 1, 20 * MS), ("c", 1, 300 * MS)]);
}

#[test]
fn a_released_map_keeps_its_last_ticks_and_gives_none_to_the_next() {
    let rig = Rig::new();
    let north = every_100_ms(&rig.probe, "north");
    let cave = rig.probe.register_instance("cave");
    north.begin_round().tick(&cave, ms(5));
    north.work(&cave, rig.probe.register_phase("ai"), ms(2));
    cave.release();
    let _next = rig.probe.register_instance("crypt");
    // The release falls in an earlier frame than the end of the flush.
    rig.flush_after(1000);
    north.begin_round().tick(&cave, ms(7));
    north.work(&cave, Phase::NONE, ms(7));
    rig.flush_after(10);
    let frames = rig.frames();
    assert_eq!(by_loop(&frames), [("north", [1, 5 * MS, 2 * MS])].into());
    assert_eq!(frames[0].phases[0].maps, [(1, 2 * MS)]);
    assert!(frames.iter().flat_map(|frame| &frame.totals).all(|totals| totals.map == 1));
}

#[test]
fn a_map_of_another_probe_keeps_its_own_cost() {
    let ours = Rig::new();
    let theirs = Rig::new();
    let _same_id = ours.probe.register("town");
    let north = every_100_ms(&ours.probe, "north");
    north.recorder().tick(&theirs.probe.register("field"), ms(5));
    north.recorder().tick(&Map::noop(), ms(5));
    ours.flush_after(10);
    theirs.flush_after(10);
    assert_eq!(ours.frames()[0].totals, []);
    assert_eq!(sum(&theirs.frames(), |totals| totals.tick_ns), 5 * MS);
}

#[test]
fn without_a_ring_a_fifth_loop_on_one_map_still_adds_to_its_cost() {
    let rig = Rig::new();
    let town = rig.probe.register("town");
    for name in ["a", "b", "c", "d", "e"] {
        every_100_ms(&rig.probe, name).work(&town, Phase::NONE, ms(1));
    }
    rig.flush_after(10);
    let frames = rig.frames();
    assert_eq!(Vec::from_iter(by_loop(&frames).into_keys()), ["a", "b", "c", "d"]);
    assert_eq!(frames[0].totals[0].measures, [(Measure::WorkNs, 5 * MS)]);
}

#[test]
fn a_name_gives_the_same_loop_again() {
    let rig = Rig::new();
    rig.probe.register_loop("main", LoopOptions::event_driven().threads(2)).round(ms(1));
    every_100_ms(&rig.probe, "main").round_weighted(ms(1), 100_000);
    rig.flush_after(10);
    let [main] = &rig.frames()[0].loops[..] else { panic!("one loop") };
    assert_eq!((main.budget_ns, main.threads, main.rounds), (0, 2, 100_001));
}

#[test]
fn a_name_gives_the_same_phase_again() {
    let rig = Rig::new();
    let phases: Vec<_> =
        (0..32).map(|number| rig.probe.register_phase(&number.to_string())).collect();
    assert_eq!(rig.probe.register_phase("30"), phases[30]);
}

#[test]
fn a_loop_or_phase_that_is_refused_is_counted() {
    let rig = Rig::new();
    let phases: Vec<_> =
        (0..32).map(|number| rig.probe.register_phase(&number.to_string())).collect();
    assert_eq!(phases[31], Phase::NONE);
    every_100_ms(&rig.probe, " ").round(ms(1));
    rig.flush_after(10);
    assert!(rig.frames()[0].loops.is_empty());
    assert_eq!(rig.probe.health().refused_maps, 2);
}

#[test]
fn every_frame_names_the_host() {
    let rig = Rig::new();
    let host = Host::new().preset("hercules").can([Step::Evict]);
    rig.probe.declare_host(host.clone());
    [10, 290, 10].into_iter().for_each(|seconds| rig.flush_after(seconds));
    assert!(rig::files(&rig.spool)[0].iter().all(|frame| frame.host == host));
}

#[test]
fn mob_memory_is_written_as_a_gauge() {
    let rig = Rig::new();
    rig.probe.register("town").set_mob_memory_bytes(4096);
    [10, 290, 10].into_iter().for_each(|seconds| rig.flush_after(seconds));
    let written = Vec::from_iter(rig.frames().into_iter().map(|frame| frame.mob_memory));
    assert_eq!(written, [vec![(1, 4096)], vec![], vec![(1, 4096)]]);
}

#[test]
fn a_decision_goes_to_the_frame_of_its_time() {
    let rig = Rig::new();
    let (tap, _) = Tap::attach(&rig.probe).unwrap();
    rig.probe.register("town");
    rig.pass(903);
    tap.record_decision(1, 2, 77);
    rig.flush_after(1);
    let written = Vec::from_iter(rig.frames().into_iter().map(|frame| frame.decisions));
    let decision = Decision { offset_ms: 3000, map: 1, kind: 2, policy_version: 77 };
    assert_eq!(written, [vec![], vec![decision]]);
}

#[test]
fn the_host_can_read_each_loops_load_and_each_maps_cost() {
    let rig = Rig::new();
    let [town, field] = ["town", "field"].map(|name| rig.probe.register(name));
    let late = every_100_ms(&rig.probe, "late");
    let light = every_100_ms(&rig.probe, "light");
    let events = rig.probe.register_loop("events", LoopOptions::event_driven());
    for (owner, map, took, rounds) in [(&late, &town, 125, 80), (&light, &field, 4, 100)] {
        owner.tick_weighted(map, ms(took), rounds);
        owner.round_weighted(ms(took), rounds);
    }
    events.round_weighted(ms(6), 500);
    events.work(&field, Phase::NONE, ms(1000));
    rig.flush_after(10);
    let loads = [("events", 0.3), ("late", 1.25), ("light", 0.04)];
    assert_eq!(rig.probe.load_by_loop(), loads.map(|(name, load)| (name.to_owned(), load)));

    town.work(ms(5));
    rig.flush_after(10);
    assert!(rig.probe.load_by_loop().iter().all(|&(_, load)| load == 0.0));
    assert_eq!(rig.probe.cost_by_map(), [("field".into(), ms(1400)), ("town".into(), ms(10_005))]);
    rig.flush_after(595);
    assert_eq!(rig.probe.cost_by_map(), [("town".into(), ms(10_005))]);
}
