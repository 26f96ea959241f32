//! Handles as plain values. This serves maplens' own C interface, and is not a promise.
#![allow(unsafe_code, reason = "a C host holds handles as pointers")]

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::cell::Cell;
use crate::{Lap, Map, Probe};

/// A map's cell, which is null for a no-op, and its id.
pub fn map_parts(map: &Map) -> (*const c_void, u64) {
    (map.cell.as_ref().map_or(std::ptr::null(), |cell| Arc::as_ptr(cell).cast()), map.id)
}

/// The map with these parts.
///
/// # Safety
/// `cell` came from [`map_parts`], and its probe outlives the result, which is never dropped.
#[inline(always)]
pub unsafe fn borrow_map(cell: *const c_void, id: u64) -> ManuallyDrop<Map> {
    // SAFETY: the probe's registry keeps every cell that it ever made, and the count that this
    // `Arc` did not add is never taken off.
    let cell = (!cell.is_null()).then(|| unsafe { Arc::from_raw(cell.cast::<Cell>()) });
    ManuallyDrop::new(Map { cell, id })
}

/// Records a tick unless it needs the slow path. This cannot panic, so it needs no guard.
#[inline(always)]
pub fn try_usual_tick(map: &Map, nanos: u64) -> bool {
    map.cell.as_ref().is_none_or(|cell| cell.try_usual_tick(map.id, nanos))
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
