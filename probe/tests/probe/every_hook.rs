//! Calls each hook once, for the tests of what no hook may do.

use std::time::{Duration, UNIX_EPOCH};

use crate::{LoadOutcome, Loop, LoopOptions, Map, Phase, Probe};

pub struct Named(Loop, Phase);

impl Named {
    pub fn new(probe: &Probe) -> Self {
        Self(probe.register_loop("main", LoopOptions::event_driven()), probe.register_phase("ai"))
    }
}

fn duration(number: u64) -> Duration {
    if number == u64::MAX { Duration::MAX } else { Duration::from_nanos(number) }
}

/// The hooks whose figures go to a frame's sections.
pub fn call_with_names(probe: &Probe, &Named(ref main, ai): &Named, map: &Map, number: u64) {
    let took = duration(number);
    probe.set_gc_pause_total(took);
    let activities = [
        probe.activity([b'a' + (number % 26) as u8; 200]),
        probe.query_activity("SELECT a FROM b WHERE c IN (1, 'd')"),
        probe.command_activity("@warp prontera"),
    ];
    // The third recorder finds the rings taken.
    for mut recorder in [main.begin_round(), main.recorder(), main.begin_round()] {
        let mut outer = recorder.enter(activities[0], map, ai);
        outer.enter(activities[1], map, ai).finish(took);
        outer.finish(took);
        drop(recorder.enter(activities[2], map, ai));
        recorder.lap_phase(map, ai);
        recorder.lap(map);
        recorder.lap_work(map, ai);
        recorder.skip();
        recorder.phase(map, ai, took);
        recorder.tick(map, took);
        recorder.work(map, ai, took);
    }
    main.begin_round().end_with_cost(took);
    main.round(took);
    main.pause();
    main.round_weighted(took, number as u32);
    main.tick_weighted(map, took, number as u32);
    main.work(map, ai, took);
    map.phase_work(ai, took);
    map.set_mob_memory_bytes(number);
}

pub fn call(probe: &Probe, map: &Map, number: u64) {
    let took = duration(number);
    probe.ignore(number);
    probe.unignore("Alice");
    map.enter(number);
    map.enter("Alice");
    probe.idle(-1);
    probe.active(number);
    map.reconcile([number, 2, 3]);
    map.reconcile(["Alice"]);
    map.leave(number);
    map.tick(took);
    map.tick_weighted(took, number as u32);
    probe.server_tick(took);
    probe.server_tick_weighted(took, number as u32);
    probe.server_pause();
    let mut lap = probe.lap();
    lap.record(map);
    map.work(lap.split());
    map.cpu(took);
    map.npc_interactions(number);
    map.mob_kills(number);
    map.packets_in(number, number);
    map.packets_out(number, number);
    map.set_mobs(number);
    map.set_npcs(number);
    map.set_memory_bytes(number);
    map.load_started();
    map.load_finished(took, LoadOutcome::Interrupted);
    map.mobs_evicted();
    map.mobs_respawned(took);
    map.unloaded();
    map.boss_killed(number, UNIX_EPOCH + Duration::from_millis(number >> 20));
    map.boss_spawned(number);
}
