//! Calls each hook once, for the tests of what no hook may do.

use std::time::{Duration, UNIX_EPOCH};

use crate::{LoadOutcome, Map, Probe};

pub fn call(probe: &Probe, map: &Map, number: u64) {
    let took = if number == u64::MAX { Duration::MAX } else { Duration::from_nanos(number) };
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
