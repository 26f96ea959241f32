//! Loads, evictions, unloads and bosses.

use std::time::{Duration, UNIX_EPOCH};

use ::maplens_probe::LoadOutcome;

use crate::boundary::maplens_map;

/// For maplens_load_finished: the map is ready for players.
pub const MAPLENS_LOAD_READY: u32 = 0;
/// For maplens_load_finished: the load failed.
pub const MAPLENS_LOAD_FAILED: u32 = 1;
/// For maplens_load_finished: the load was given up before it ended.
pub const MAPLENS_LOAD_INTERRUPTED: u32 = 2;

/// The map began to load.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_load_started(map: maplens_map) {
    map.with(|map| map.load_started());
}

/// A load ended, with a MAPLENS_LOAD_ outcome. Any other value makes the call do nothing.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_load_finished(map: maplens_map, took_ns: u64, outcome: u32) {
    let outcome = match outcome {
        MAPLENS_LOAD_READY => LoadOutcome::Ready,
        MAPLENS_LOAD_FAILED => LoadOutcome::Failed,
        MAPLENS_LOAD_INTERRUPTED => LoadOutcome::Interrupted,
        _ => return,
    };
    map.with(|map| map.load_finished(Duration::from_nanos(took_ns), outcome));
}

/// The map's mobs were removed, while the map stays loaded.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_mobs_evicted(map: maplens_map) {
    map.with(|map| map.mobs_evicted());
}

/// Evicted mobs were brought back.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_mobs_respawned(map: maplens_map, took_ns: u64) {
    map.with(|map| map.mobs_respawned(Duration::from_nanos(took_ns)));
}

/// The map was unloaded. The handle stays good for the next load.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_unloaded(map: maplens_map) {
    map.with(|map| map.unloaded());
}

/// The boss of spawn point `spawn` died, and must not be back before a Unix time in milliseconds.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_boss_killed(map: maplens_map, spawn: u64, earliest_respawn_ms: i64) {
    // No platform's time overflows within 2^63 ns.
    let since_epoch =
        Duration::from_nanos(earliest_respawn_ms.max(0).saturating_mul(1_000_000).unsigned_abs());
    map.with(|map| map.boss_killed(spawn, UNIX_EPOCH + since_epoch));
}

/// The boss of spawn point `spawn` appeared.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_boss_spawned(map: maplens_map, spawn: u64) {
    map.with(|map| map.boss_spawned(spawn));
}
