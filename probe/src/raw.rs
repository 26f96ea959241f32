//! Handles as plain values. This serves maplens' own C interface, and is not a promise.
#![allow(unsafe_code, reason = "a C host holds handles as pointers")]

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::cell::Cell;
use crate::{Lap, Loop, Map, Phase, Probe, Recorder};

/// A map's cell, which is null for a no-op, and its handle.
pub fn map_parts(map: &Map) -> (*const c_void, u64) {
    (map.cell.as_ref().map_or(std::ptr::null(), |cell| Arc::as_ptr(cell).cast()), map.handle)
}

/// The map with these parts.
///
/// # Safety
/// `cell` came from [`map_parts`], and its probe outlives the result, which is never dropped.
#[inline(always)]
pub unsafe fn borrow_map(cell: *const c_void, handle: u64) -> ManuallyDrop<Map> {
    // SAFETY: the probe's registry keeps every cell that it ever made, and the count that this
    // `Arc` did not add is never taken off.
    let cell = (!cell.is_null()).then(|| unsafe { Arc::from_raw(cell.cast::<Cell>()) });
    ManuallyDrop::new(Map { cell, handle })
}

/// Records a tick unless it needs the slow path. This cannot panic, so it needs no guard.
#[inline(always)]
pub fn try_usual_tick(map: &Map, nanos: u64) -> bool {
    map.cell.as_ref().is_none_or(|cell| cell.try_usual_tick(map.id(), nanos))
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

/// What dropping a recorder does. Later calls on it record nothing.
#[inline]
pub fn end_recorder(recorder: &mut Recorder) {
    recorder.end();
}
