//! Which rounds are stalls, and how their time is shared out, where the host times everything.

use std::thread;

use maplens_probe::{Config, LoadOutcome, Loop, LoopOptions, Map, Phase, Stall};

use crate::rig::{self, Rig, START_MS, causes, ms};

struct Server {
    rig: Rig,
    main: Loop,
    town: Map,
    raid: Map,
    scripts: Phase,
}

impl Server {
    fn new() -> Self {
        Self::with(|config| config)
    }

    fn with(settings: impl FnOnce(Config) -> Config) -> Self {
        let rig = Rig::with(settings);
        Self {
            main: rig.probe.register_loop("main", LoopOptions::with_budget(ms(100))),
            town: rig.probe.register("town"),
            raid: rig.probe.register("raid"),
            scripts: rig.probe.register_phase("scripts"),
            rig,
        }
    }

    fn pass(&self, millis: u64) {
        self.rig.clock.advance(ms(millis));
    }

    fn stalls(&self) -> Vec<Stall> {
        self.rig.flush_after(1);
        rig::stalls(&self.rig.spool)
    }

    fn lengths_ms(&self) -> Vec<u64> {
        self.stalls().iter().map(|stall| stall.duration_ns / 1_000_000).collect()
    }

    #[track_caller]
    fn assert_causes(&self, expected: &[(&str, u64)]) {
        let [stall] = &self.stalls()[..] else { panic!("not one stall") };
        let expected = expected.iter().map(|&(cause, millis)| (cause.to_owned(), millis));
        assert_eq!(causes(stall), Vec::from_iter(expected));
    }
}

#[test]
fn a_stall_has_its_start_its_length_and_the_players_who_felt_it() {
    let server = Server::new();
    server.rig.probe.ignore("master");
    server.town.reconcile(["Ann", "Bob", "master"]);
    server.pass(2000);
    let round = server.main.begin_round();
    server.pass(800);
    server.town.leave("Bob");
    drop(round);
    let expected = Stall {
        loop_name: Some("main".into()),
        start_ms: START_MS + 2000,
        duration_ns: 800_000_000,
        ended: true,
        players: Some(2),
        ..Stall::default()
    };
    assert_eq!(server.stalls(), [expected]);
}

#[test]
fn a_round_is_a_stall_from_250_ms_or_twice_its_budget() {
    let server = Server::new();
    let slow = server.rig.probe.register_loop("slow", LoopOptions::with_budget(ms(1000)));
    for (owner, millis) in [(&server.main, 249), (&server.main, 250), (&slow, 1999), (&slow, 2000)]
    {
        server.pass(3000);
        owner.round(ms(millis));
    }
    assert_eq!(server.lengths_ms(), [250, 2000]);
}

#[test]
fn the_setting_replaces_that_threshold() {
    let server = Server::with(|config| config.stall_after(ms(50)));
    server.main.round(ms(49));
    server.main.round(ms(50));
    assert_eq!(server.lengths_ms(), [50]);
}

#[test]
fn sampled_rounds_say_nothing_of_stalls() {
    let server = Server::new();
    server.main.round_weighted(ms(900), 10);
    server.rig.flush_after(1);
    assert_eq!(server.rig.frames()[0].stalls, None);
}

#[test]
fn a_round_that_is_counted_in_processor_time_stalls_by_the_wall_clock() {
    let server = Server::new();
    let round = server.main.begin_round();
    server.pass(900);
    round.end_with_cost(ms(3));
    assert_eq!(server.lengths_ms(), [900]);
    assert_eq!(server.rig.frames()[0].loops[0].round_ns, 3_000_000);
}

#[test]
fn laps_name_the_map_with_its_phase_but_not_those_of_other_rounds() {
    let server = Server::new();
    server.main.begin_round().tick(&server.town, ms(90));
    let mut round = server.main.begin_round();
    server.pass(40);
    round.lap(&server.town);
    server.pass(1500);
    round.lap_phase(&server.raid, server.scripts);
    server.pass(60);
    round.lap(&server.raid);
    drop(round);
    server.main.begin_round().tick(&server.town, ms(90));
    server.assert_causes(&[("raid/scripts/", 1500), ("raid//", 60), ("town//", 40)]);
}

#[test]
fn many_small_costs_add_up_to_a_cause() {
    let server = Server::new();
    let mut recorder = server.main.recorder();
    (0..2000).for_each(|_| recorder.work(&server.raid, Phase::NONE, ms(1) / 5));
    server.main.round(ms(410));
    server.assert_causes(&[("raid//", 400)]);
}

#[test]
fn a_server_that_names_no_loop_has_causes_too() {
    let server = Server::new();
    server.town.tick(ms(70));
    server.rig.probe.server_tick(ms(80));
    server.town.tick(ms(20));
    server.raid.phase_work(server.scripts, ms(700));
    server.main.work(&server.town, Phase::NONE, ms(50));
    server.rig.probe.server_tick(ms(800));
    server.assert_causes(&[("raid/scripts/", 700), ("town//", 20)]);
}

#[test]
fn a_query_takes_its_time_out_of_its_script_which_takes_it_out_of_its_map() {
    let server = Server::new();
    let probe = &server.rig.probe;
    let mut recorder = server.main.recorder();
    let mut script = recorder.enter(probe.activity("Ladder"), &server.town, server.scripts);
    script
        .enter(probe.query_activity("SELECT SLEEP(1)"), &server.town, server.scripts)
        .finish(ms(1000));
    script.finish(ms(1100));
    recorder.tick(&server.town, ms(1150));
    server.main.round(ms(1200));
    server.assert_causes(&[
        ("town/scripts/Ladder > SELECT SLEEP(?)", 1000),
        ("town/scripts/Ladder", 100),
        ("town//", 50),
    ]);
}

#[test]
fn a_load_within_another_maps_tick_is_the_loaded_maps() {
    let server = Server::new();
    let mut round = server.main.begin_round();
    server.pass(920);
    server.raid.load_finished(ms(900), LoadOutcome::Ready);
    round.lap(&server.town);
    drop(round);
    server.assert_causes(&[("raid/load/", 900), ("town//", 20)]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_load_on_another_thread_takes_no_time_from_a_map_that_ran() {
    let server = Server::new();
    let mut round = server.main.begin_round();
    server.pass(920);
    thread::scope(|scope| _ = scope.spawn(|| server.raid.mobs_respawned(ms(900))));
    round.lap(&server.town);
    drop(round);
    server.assert_causes(&[("town//", 920)]);
}

#[test]
fn workers_side_by_side_share_the_length_of_their_round() {
    let server = Server::new();
    let pool = server.rig.probe.register_loop("pool", LoopOptions::event_driven().threads(2));
    let round = pool.begin_round();
    let mut workers = [pool.recorder(), pool.recorder()];
    workers[0].tick(&server.raid, ms(600));
    workers[1].tick(&server.town, ms(200));
    server.pass(600);
    drop(round);
    server.assert_causes(&[("raid//", 450), ("town//", 150)]);
}

#[test]
fn a_collectors_pause_is_no_maps_fault() {
    let server = Server::new();
    server.rig.probe.set_gc_pause_total(ms(5000));
    let mut round = server.main.begin_round();
    server.pass(700);
    round.lap(&server.town);
    server.rig.probe.set_gc_pause_total(ms(5680));
    drop(round);
    server.assert_causes(&[]);
    assert_eq!(server.stalls()[0].gc_ns, Some(680_000_000));
}

#[test]
fn an_instance_that_closes_in_its_stall_is_still_named() {
    let server = Server::new();
    let cave = server.rig.probe.register_instance("cave");
    server.main.recorder().tick(&cave, ms(400));
    cave.release();
    server.main.round(ms(400));
    server.assert_causes(&[("cave//", 400)]);
}

#[test]
fn a_round_that_has_not_ended_is_written_with_what_it_is_doing() {
    let server = Server::new();
    let mut round = server.main.begin_round();
    let _stuck = round.enter(server.rig.probe.activity("Arena"), &server.raid, server.scripts);
    server.pass(11_000);
    server.assert_causes(&[("raid/scripts/Arena", 12_000)]);
    assert!(server.stalls().iter().all(|stall| stall.is_hung() && stall.start_ms == START_MS));
}

#[test]
fn in_a_storm_the_longest_are_kept_while_the_rest_are_counted() {
    let server = Server::new();
    (1..=1000).for_each(|number| server.main.round(ms(1000 + number * 7 % 1000)));
    let mut kept = server.lengths_ms();
    kept.sort_unstable();
    assert_eq!(kept, Vec::from_iter(1968..2000));
    let left_out = server.rig.frames().remove(0).stalls.unwrap().left_out.remove(0);
    assert_eq!(left_out.count, 968);
    assert_eq!(left_out.nanos, (1000..1968).sum::<u64>() * 1_000_000);
}

#[test]
fn the_host_can_read_its_latest_stalls() {
    let server = Server::new();
    for number in 0..12 {
        server.pass(1000);
        server.main.round(ms(300 + number));
    }
    server.rig.probe.flush();
    let lengths =
        server.rig.probe.latest_stalls().into_iter().map(|stall| stall.duration_ns / 1_000_000);
    assert_eq!(Vec::from_iter(lengths), Vec::from_iter((302..312).rev()));
}

#[test]
fn a_simulation_can_name_activities_in_the_unnamed_loop() {
    let server = Server::new();
    let unnamed = maplens_probe::raw::unnamed_loop(&server.rig.probe);
    let mut recorder = unnamed.recorder();
    recorder.enter(server.rig.probe.activity("Arena"), &server.town, Phase::NONE).finish(ms(700));
    recorder.work(&server.town, Phase::NONE, ms(700));
    server.rig.probe.server_tick(ms(800));
    server.assert_causes(&[("town//Arena", 700)]);
    assert_eq!(server.stalls()[0].loop_name, None);
}
