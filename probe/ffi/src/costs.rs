//! Time, traffic and gauges.

use std::time::Duration;

use ::maplens_probe::raw;

use crate::boundary::{maplens_map, maplens_probe, with_probe};

/// A timer that reads the clock once per map: the end of one lap is the start of the next. Its
/// fields are private.
#[repr(C)]
#[derive(Default)]
pub struct maplens_lap {
    probe: Option<&'static maplens_probe>,
    start: u64,
}

impl maplens_lap {
    #[inline(always)]
    fn with<T: Default>(&mut self, call: impl FnOnce(&mut ::maplens_probe::Lap) -> T) -> T {
        with_probe(self.probe, |probe| {
            let mut lap = raw::resume_lap(probe, self.start);
            let result = call(&mut lap);
            self.start = raw::lap_start(&lap);
            result
        })
    }
}

/// Starts a lap timer.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_lap_start(probe: Option<&'static maplens_probe>) -> maplens_lap {
    maplens_lap { probe, start: with_probe(probe, |probe| raw::lap_start(&probe.lap())) }
}

/// Records the lap as one tick of `map`, and starts the next.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_lap_record(lap: Option<&mut maplens_lap>, map: maplens_map) {
    if let Some(lap) = lap {
        lap.with(|lap| map.with(|map| lap.record(map)));
    }
}

/// Gives the lap's nanoseconds without recording them, and starts the next.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_lap_split(lap: Option<&mut maplens_lap>) -> u64 {
    lap.map_or(0, |lap| lap.with(|lap| lap.split().as_nanos() as u64))
}

/// One tick of this map took this long.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_tick(map: maplens_map, took_ns: u64) {
    maplens_tick_weighted(map, took_ns, 1);
}

/// One sampled tick that stands for `weight` like it.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_tick_weighted(map: maplens_map, took_ns: u64, weight: u32) {
    map.with(|map| map.tick_weighted(Duration::from_nanos(took_ns), weight));
}

/// A round of the server's unnamed loop ends now, and took this long, not counting its sleep.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_server_tick(probe: Option<&maplens_probe>, took_ns: u64) {
    with_probe(probe, |probe| probe.server_tick(Duration::from_nanos(took_ns)));
}

/// One sampled round that stands for `weight` like it.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_server_tick_weighted(
    probe: Option<&maplens_probe>,
    took_ns: u64,
    weight: u32,
) {
    with_probe(probe, |probe| probe.server_tick_weighted(Duration::from_nanos(took_ns), weight));
}

/// maplens_loop_pause, for the server's unnamed loop.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_server_pause(probe: Option<&maplens_probe>) {
    with_probe(probe, |probe| probe.server_pause());
}

/// Work done for this map outside its tick.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_work(map: maplens_map, took_ns: u64) {
    map.with(|map| map.work(Duration::from_nanos(took_ns)));
}

/// Processor time spent on this map since the last call.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_cpu(map: maplens_map, used_ns: u64) {
    map.with(|map| map.cpu(Duration::from_nanos(used_ns)));
}

/// Players used NPCs `count` times.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_npc_interactions(map: maplens_map, count: u64) {
    map.with(|map| map.npc_interactions(count));
}

/// `count` mobs were killed.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_mob_kills(map: maplens_map, count: u64) {
    map.with(|map| map.mob_kills(count));
}

/// `packets` packets, of `bytes` bytes in all, came from players here.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_packets_in(map: maplens_map, packets: u64, bytes: u64) {
    map.with(|map| map.packets_in(packets, bytes));
}

/// `packets` packets, of `bytes` bytes in all, went to players here.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_packets_out(map: maplens_map, packets: u64, bytes: u64) {
    map.with(|map| map.packets_out(packets, bytes));
}

/// How many mobs are here now.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_set_mobs(map: maplens_map, count: u64) {
    map.with(|map| map.set_mobs(count));
}

/// How many NPCs are here now.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_set_npcs(map: maplens_map, count: u64) {
    map.with(|map| map.set_npcs(count));
}

/// How much memory the map holds now.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_set_memory_bytes(map: maplens_map, bytes: u64) {
    map.with(|map| map.set_memory_bytes(bytes));
}

/// The part of maplens_set_memory_bytes that the map's mobs hold now.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_set_mob_memory_bytes(map: maplens_map, bytes: u64) {
    map.with(|map| map.set_mob_memory_bytes(bytes));
}
