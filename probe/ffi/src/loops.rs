//! Named loops and phases, and their any-thread hooks.

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::sync::Mutex;
use std::time::Duration;

use ::maplens_probe::{Loop, LoopOptions, Phase, raw};

use crate::boundary::{guarded, maplens_map, maplens_probe, text, with_probe};

/// A registered loop. Its memory is never freed, so that a late call stays harmless.
pub struct maplens_loop(pub(crate) Loop);

/// A registered phase, passed by value. All zeros is no phase.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct maplens_phase {
    id: u32,
}

impl maplens_phase {
    #[inline(always)]
    pub(crate) fn get(self) -> Phase {
        raw::phase_numbered(self.id)
    }
}

/// The handle of each loop, by the loop's address, so that registering again leaks nothing.
/// cbindgen:ignore
static HANDLES: Mutex<BTreeMap<usize, &'static maplens_loop>> = Mutex::new(BTreeMap::new());

/// Registers a loop that starts a round every `budget_ns`, or with 0 an event-driven one, whose load
/// is the share of time that it is busy. `threads` is how many work for it at once; 0 means 1. The
/// same name gives the same loop. A bad name, or a 257th loop, gives null and is counted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_register_loop(
    probe: Option<&maplens_probe>,
    name: *const c_char,
    budget_ns: u64,
    threads: u32,
) -> Option<&'static maplens_loop> {
    // SAFETY: the header's contract.
    let name = unsafe { text(name) }.unwrap_or_default();
    let options = LoopOptions::with_budget(Duration::from_nanos(budget_ns)).threads(threads);
    with_probe(probe, |probe| {
        let found = probe.register_loop(name, options);
        let mut handles = HANDLES.lock().ok()?;
        let handle = handles.entry(raw::loop_address(&found)?);
        Some(*handle.or_insert_with(|| Box::leak(Box::new(maplens_loop(found)))))
    })
}

/// Registers a name for a part of a map's cost, such as "ai". The same name gives the same phase. A
/// bad name, or a 32nd phase, gives no phase and is counted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_register_phase(
    probe: Option<&maplens_probe>,
    name: *const c_char,
) -> maplens_phase {
    // SAFETY: the header's contract.
    let name = unsafe { text(name) }.unwrap_or_default();
    maplens_phase { id: with_probe(probe, |probe| raw::phase_number(probe.register_phase(name))) }
}

/// A round ends now, and took this long, not counting its sleep. `weight` is 1, or how many it stands for.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_loop_round(owner: Option<&maplens_loop>, took_ns: u64, weight: u32) {
    if let Some(owner) = owner {
        guarded(|| owner.0.round_weighted(Duration::from_nanos(took_ns), weight));
    }
}

/// The loop stops on purpose, until its next round. Otherwise a loop with a budget that begins no
/// round for ten seconds is hung.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_loop_pause(owner: Option<&maplens_loop>) {
    if let Some(owner) = owner {
        guarded(|| owner.0.pause());
    }
}

/// maplens_tick_weighted, in this loop.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_loop_tick(
    owner: Option<&maplens_loop>,
    map: maplens_map,
    took_ns: u64,
    weight: u32,
) {
    if let Some(owner) = owner {
        map.with(|map| owner.0.tick_weighted(map, Duration::from_nanos(took_ns), weight));
    }
}

/// maplens_phase_work, in this loop.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_loop_work(
    owner: Option<&maplens_loop>,
    map: maplens_map,
    phase: maplens_phase,
    took_ns: u64,
) {
    if let Some(owner) = owner {
        map.with(|map| owner.0.work(map, phase.get(), Duration::from_nanos(took_ns)));
    }
}

/// maplens_work that belongs to a phase.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_phase_work(map: maplens_map, phase: maplens_phase, took_ns: u64) {
    map.with(|map| map.phase_work(phase.get(), Duration::from_nanos(took_ns)));
}
