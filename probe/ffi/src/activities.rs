//! What a loop is doing, so that a stall can name it.

use std::ffi::c_char;

use ::maplens_probe::{Activity, Probe, raw};

use crate::boundary::{bytes, maplens_map, maplens_probe, with_probe};
use crate::loops::maplens_phase;
use crate::recorder::{maplens_recorder, with_recorder};

/// The name of something that a loop does, passed by value. All zeros is no name.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct maplens_activity {
    id: u32,
}

/// # Safety
/// The header's contract.
unsafe fn find(
    probe: Option<&maplens_probe>,
    text: *const c_char,
    activity: impl FnOnce(&Probe, &[u8]) -> Activity,
) -> maplens_activity {
    // SAFETY: as the caller promises.
    let text = unsafe { bytes(text) }.unwrap_or_default();
    maplens_activity { id: with_probe(probe, |probe| raw::activity_number(activity(probe, text))) }
}

/// The activity with this name, which need not be UTF-8 and is cut to 128 bytes. A probe keeps the
/// first 16,000 or so names, and any more share one. So put nothing in a name that varies without
/// end, or that a player chose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_activity_named(
    probe: Option<&maplens_probe>,
    name: *const c_char,
) -> maplens_activity {
    // SAFETY: the header's contract.
    unsafe { find(probe, name, |probe, name| probe.activity(name)) }
}

/// The activity of running this SQL. Its name has no literals or comments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_activity_of_query(
    probe: Option<&maplens_probe>,
    sql: *const c_char,
) -> maplens_activity {
    // SAFETY: the header's contract.
    unsafe { find(probe, sql, |probe, sql| probe.query_activity(sql)) }
}

/// The activity of running this command. Its name has no arguments. Pass only commands that exist,
/// since a player can type anything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_activity_of_command(
    probe: Option<&maplens_probe>,
    command: *const c_char,
) -> maplens_activity {
    // SAFETY: the header's contract.
    unsafe { find(probe, command, |probe, command| probe.command_activity(command)) }
}

/// Says what the loop is doing from now on. It reads no clock, and activities may nest. Any of the
/// activity, the map and the phase may be all zeros. Gives the depth to pass when leaving it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_recorder_enter(
    recorder: *mut maplens_recorder,
    activity: maplens_activity,
    map: maplens_map,
    phase: maplens_phase,
) -> u32 {
    let activity = raw::activity_numbered(activity.id);
    with_recorder(recorder, |recorder| {
        map.with(|map| raw::enter_activity(recorder, activity, map, phase.get()))
    })
}

/// Leaves the activity whose entry gave `depth`, and any that are still open inside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_recorder_leave(recorder: *mut maplens_recorder, depth: u32) {
    with_recorder(recorder, |recorder| raw::leave_activity(recorder, depth));
}

/// maplens_recorder_leave, which also records that this run took so long, with all that was nested
/// in it. That only names time: a map's cost is recorded by a tick or by work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_recorder_finish(
    recorder: *mut maplens_recorder,
    depth: u32,
    took_ns: u64,
) {
    with_recorder(recorder, |recorder| {
        raw::time_activity(recorder, depth, took_ns);
        raw::leave_activity(recorder, depth);
    });
}
