//! What a host can read back.

use std::ffi::{CString, c_char, c_void};
use std::mem::offset_of;

use ::maplens_probe::Probe;

use crate::boundary::{maplens_probe, with_probe, write_text};

/// The probe's own figures. Counts run from its start, and are brought up to date at each flush.
#[repr(C)]
pub struct maplens_health {
    /// Maps registered and not released.
    pub live_maps: u64,
    /// Frames that reached the spool.
    pub frames_written: u64,
    /// Their size.
    pub bytes_written: u64,
    /// Events that did not fit the queue. When this rises, call maplens_reconcile.
    pub dropped_events: u64,
    /// Frames that could not be written, or were deleted before they were collected.
    pub dropped_frames: u64,
    /// Maps, loops and phases that were refused: one too many, or a blank or overlong name.
    pub refused_maps: u64,
    /// Milliseconds given up because the wall clock stepped back over them.
    pub dropped_clock_ms: u64,
    /// Why the latest write failed, or empty if it did not.
    pub write_error: [c_char; 512],
    /// Runs of activities whose cost was not recorded, since their recorder had no room.
    pub dropped_activities: u64,
}

/// Fills in `health`. `size` is sizeof(maplens_health), so that later versions can add fields.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_get_health(
    probe: Option<&maplens_probe>,
    health: *mut maplens_health,
    size: usize,
) {
    if health.is_null() || size < offset_of!(maplens_health, dropped_activities) {
        return;
    }
    let found = with_probe(probe, |probe| probe.health());
    let mut write_error = [0; 512];
    let message = found.write_error.unwrap_or_default();
    // SAFETY: the array is as long as it says.
    unsafe { write_text(&message, write_error.as_mut_ptr(), write_error.len()) };
    let whole = maplens_health {
        live_maps: found.live_maps,
        frames_written: found.frames_written,
        bytes_written: found.bytes_written,
        dropped_events: found.dropped_events,
        dropped_frames: found.dropped_frames,
        refused_maps: found.refused_maps,
        dropped_clock_ms: found.dropped_clock_ms,
        write_error,
        dropped_activities: found.dropped_activities,
    };
    // SAFETY: by the header's contract `health` has `size` bytes.
    unsafe {
        health.cast::<u8>().copy_from((&raw const whole).cast(), size.min(size_of_val(&whole)))
    };
}

/// Calls `visit`, before returning, for each map that had players at the last flush. Instances
/// count under their template, and ignored players do not count. `visit` must not throw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_each_occupied_map(
    probe: Option<&maplens_probe>,
    visit: Option<unsafe extern "C" fn(context: *mut c_void, name: *const c_char, players: u64)>,
    context: *mut c_void,
) {
    // SAFETY: the header's contract.
    unsafe { visit_each(with_probe(probe, Probe::players_by_map), visit, context) }
}

/// Calls `visit`, before returning, with each map's ticks and work up to the last flush. A map that
/// costs nothing for ten minutes is left out, and starts again from zero. `visit` must not throw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_each_map_cost(
    probe: Option<&maplens_probe>,
    visit: Option<unsafe extern "C" fn(context: *mut c_void, name: *const c_char, cost_ns: u64)>,
    context: *mut c_void,
) {
    let costs = with_probe(probe, Probe::cost_by_map).into_iter();
    // SAFETY: the header's contract.
    unsafe { visit_each(costs.map(|(map, cost)| (map, cost.as_nanos() as u64)), visit, context) }
}

/// Calls `visit`, before returning, with each named loop's load over the last flush interval. At 1
/// a loop uses all of its budget. `visit` must not throw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_each_loop_load(
    probe: Option<&maplens_probe>,
    visit: Option<unsafe extern "C" fn(context: *mut c_void, name: *const c_char, load: f64)>,
    context: *mut c_void,
) {
    // SAFETY: the header's contract.
    unsafe { visit_each(with_probe(probe, Probe::load_by_loop), visit, context) }
}

/// # Safety
/// `visit` may be called with `context`.
unsafe fn visit_each<T>(
    figures: impl IntoIterator<Item = (String, T)>,
    visit: Option<unsafe extern "C" fn(*mut c_void, *const c_char, T)>,
    context: *mut c_void,
) {
    let Some(visit) = visit else { return };
    for (name, figure) in figures {
        if let Ok(name) = CString::new(name) {
            // SAFETY: as the caller promises. The name outlives the call.
            unsafe { visit(context, name.as_ptr(), figure) };
        }
    }
}
