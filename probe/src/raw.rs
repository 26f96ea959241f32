//! What maplens' own C interface and simulations need of the probe. It is not a promise.
#![allow(unsafe_code, reason = "a C host holds handles as pointers")]

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::activity::Activity;
use crate::config::Config;
use crate::cost::Phase;
use crate::lap::Lap;
use crate::loops::Loop;
use crate::map::Map;
use crate::probe::Probe;
use crate::recorder::Recorder;
use crate::registry::MapSlot;

/// A map's slot, which is null for a no-op, and its handle.
pub fn map_parts(map: &Map) -> (*const c_void, u64) {
    (map.slot.as_ref().map_or(std::ptr::null(), |slot| Arc::as_ptr(slot).cast()), map.handle)
}

/// The map with these parts.
///
/// # Safety
/// `slot` came from [`map_parts`], and its probe outlives the result, which is never dropped.
#[inline(always)]
pub unsafe fn borrow_map(slot: *const c_void, handle: u64) -> ManuallyDrop<Map> {
    // SAFETY: the probe's registry keeps every slot that it ever made, and the count that this
    // `Arc` did not add is never taken off.
    let slot = (!slot.is_null()).then(|| unsafe { Arc::from_raw(slot.cast::<MapSlot>()) });
    ManuallyDrop::new(Map { slot, handle })
}

/// When a lap began.
#[inline]
pub fn lap_start(lap: &Lap) -> u64 {
    lap.start
}

/// The lap that began then.
#[inline]
pub fn resume_lap(probe: &Probe, start: u64) -> Lap<'_> {
    Lap { clock: probe.clock(), start }
}

/// Reads the probe's monotonic clock, and does nothing else.
#[inline(always)]
pub fn read_clock(lap: &Lap) -> u64 {
    lap.clock.map_or(0, |clock| clock.stamp())
}

/// The loop of the hooks that name none, with room for one recorder.
pub fn unnamed_loop(probe: &Probe) -> Loop {
    Loop(probe.running().map(|running| Arc::clone(&running.unnamed_loop)))
}

/// For a virtual clock that follows a real one: a fixed-rate loop that begins no round is hung.
pub fn watch_between_rounds(config: Config) -> Config {
    Config { watches_between_rounds: true, ..config }
}

/// The same for all handles of one loop. `None` for a no-op.
pub fn loop_address(handle: &Loop) -> Option<usize> {
    handle.0.as_ref().map(|state| Arc::as_ptr(state).addr())
}

/// A phase as a number, which is zero for none.
pub fn phase_number(phase: Phase) -> u32 {
    phase.index().map_or(0, |index| index as u32 + 1)
}

/// The phase with this number.
#[inline(always)]
pub fn phase_numbered(number: u32) -> Phase {
    Phase::numbered(number as usize)
}

/// An activity as a number, which is zero for none.
pub fn activity_number(activity: Activity) -> u32 {
    activity.0
}

/// The activity with this number.
#[inline(always)]
pub fn activity_numbered(number: u32) -> Activity {
    Activity::numbered(number)
}

/// [`Recorder::enter`] without its scope. Gives the depth to go back to.
#[inline(always)]
pub fn enter_activity(recorder: &mut Recorder, activity: Activity, map: &Map, phase: Phase) -> u32 {
    recorder.enter_activity(activity, map, phase)
}

/// Leaves the activity whose entry gave `depth`, and any still open inside it.
#[inline(always)]
pub fn leave_activity(recorder: &mut Recorder, depth: u32) {
    recorder.leave_activity(depth);
}

/// Records one run of the activity whose entry gave `depth`.
#[inline]
pub fn time_activity(recorder: &mut Recorder, depth: u32, nanos: u64) {
    recorder.time_activity(depth, nanos);
}

/// What dropping a recorder does or, with a time, [`Recorder::end_with_cost`]. Later calls on it
/// record nothing.
#[inline]
pub fn end_recorder(recorder: &mut Recorder, cost_ns: Option<u64>) {
    recorder.end(cost_ns);
}
