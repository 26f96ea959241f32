//! The keeper's boss deadlines, and a C host's own storage for them.

use std::ffi::{CString, c_char, c_void};
use std::io;
use std::time::{Duration, SystemTime};

use ::maplens_keeper::BossStorage;
use ::maplens_keeper::raw::{system_time, unix_ms};

use crate::boundary::maplens_map;
use crate::keeper::{maplens_keeper, with_keeper};

/// When a boss may be back.
#[repr(C)]
pub struct maplens_boss_deadline {
    /// The spawn point.
    pub spawn: u64,
    /// Unix milliseconds.
    pub respawn_at_ms: i64,
}

/// Storage for boss deadlines that all of a world's machines share. The struct is copied; `context`
/// must last until maplens_keeper_shutdown. Calls come one at a time, from any thread, and must not
/// call the keeper. One that gives false is tried again each second.
#[repr(C)]
pub struct maplens_boss_storage {
    /// Passed to both functions.
    pub context: *mut c_void,
    /// Calls `found(sink, deadline)` for each spawn's latest deadline, before it returns.
    pub load: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            world: *const c_char,
            found: unsafe extern "C" fn(sink: *mut c_void, deadline: maplens_boss_deadline),
            sink: *mut c_void,
        ) -> bool,
    >,
    /// Returns once these are durable. Where a spawn already has a later deadline, that must stay.
    pub save: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            world: *const c_char,
            deadlines: *const maplens_boss_deadline,
            count: usize,
        ) -> bool,
    >,
}

pub(crate) struct HostStorage(maplens_boss_storage);

// SAFETY: the struct's contract lets any thread call it.
unsafe impl Send for HostStorage {}

impl HostStorage {
    pub(crate) fn new(given: &maplens_boss_storage) -> Result<Self, &'static str> {
        let is_whole = given.load.is_some() && given.save.is_some();
        let storage = is_whole.then_some(Self(maplens_boss_storage { ..*given }));
        storage.ok_or("the boss storage needs both load and save")
    }
}

fn outcome(worked: Option<bool>) -> io::Result<()> {
    if worked == Some(true) { Ok(()) } else { Err(io::Error::other("the host's storage failed")) }
}

impl BossStorage for HostStorage {
    fn load(&mut self, world: &str) -> io::Result<Vec<(u64, SystemTime)>> {
        unsafe extern "C" fn found(sink: *mut c_void, deadline: maplens_boss_deadline) {
            // SAFETY: the sink is the list below, which outlives the host's call.
            if let Some(all) = unsafe { sink.cast::<Vec<(u64, SystemTime)>>().as_mut() } {
                all.push((deadline.spawn, system_time(deadline.respawn_at_ms)));
            }
        }
        let world = CString::new(world)?;
        let mut all = Vec::new();
        let context = self.0.context;
        let sink = (&raw mut all).cast();
        // SAFETY: the struct's contract.
        outcome(self.0.load.map(|load| unsafe { load(context, world.as_ptr(), found, sink) }))?;
        Ok(all)
    }

    fn save(&mut self, world: &str, deadlines: &[(u64, SystemTime)]) -> io::Result<()> {
        let for_c = |&(spawn, at)| maplens_boss_deadline { spawn, respawn_at_ms: unix_ms(at) };
        let world = CString::new(world)?;
        let all = Vec::from_iter(deadlines.iter().map(for_c));
        let context = self.0.context;
        let world = world.as_ptr();
        // SAFETY: the struct's contract.
        outcome(self.0.save.map(|save| unsafe { save(context, world, all.as_ptr(), all.len()) }))
    }
}

/// A boss died, and should be back at a Unix time in milliseconds. Gives the deadline that stands:
/// the first one, if this kill was reported before. The probe records the kill, and the keeper's
/// thread saves it at once. `spawn` must name the same spawn point after a restart.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_keeper_boss_killed(
    keeper: Option<&maplens_keeper>,
    map: maplens_map,
    spawn: u64,
    respawn_at_ms: i64,
) -> i64 {
    let stands = with_keeper(keeper, |keeper| {
        map.with(|map| Some(keeper.boss_killed(map, spawn, system_time(respawn_at_ms))))
    });
    stands.map_or(respawn_at_ms, unix_ms)
}

/// A boss appeared, which the probe records. Its next kill sets a new deadline even if it was
/// summoned before the last.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_keeper_boss_spawned(
    keeper: Option<&maplens_keeper>,
    map: maplens_map,
    spawn: u64,
) {
    with_keeper(keeper, |keeper| map.with(|map| keeper.boss_spawned(map, spawn)));
}

/// The Unix time in milliseconds before which a boss must not appear, or 0 if it may now.
/// `longest_respawn_ms` is used only where deadlines were lost, or cannot be read.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_keeper_boss_deadline(
    keeper: Option<&maplens_keeper>,
    spawn: u64,
    longest_respawn_ms: u64,
) -> i64 {
    let longest = Duration::from_millis(longest_respawn_ms);
    with_keeper(keeper, |keeper| keeper.boss_deadline(spawn, longest).map_or(0, unix_ms))
}

/// Waits until every kill so far is saved, and reads those that other servers have saved. Call it,
/// off the tick thread, before handing a map over and after taking one. False if either failed.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_keeper_sync_bosses(keeper: Option<&maplens_keeper>) -> bool {
    with_keeper(keeper, |keeper| keeper.sync_bosses().is_ok())
}
