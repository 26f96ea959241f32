//! The cheapest way to record a loop's ticks.

use std::mem::MaybeUninit;
use std::time::Duration;

use ::maplens_probe::{Loop, Map, Recorder, raw};

use crate::boundary::{guarded, maplens_map};
use crate::loops::{maplens_loop, maplens_phase};

/// Records what maps cost in one loop, with no atomic read-modify-write. Its fields are private, and
/// all zeros is a no-op. Any number may be open on one loop, and each may move between threads. One
/// that is copied, or used by two threads at once, miscounts that loop's cost and does no other harm.
#[repr(C)]
pub struct maplens_recorder {
    words: [u64; 12],
}

/// cbindgen:ignore
const _: () = assert!(
    size_of::<Recorder>() <= size_of::<maplens_recorder>()
        && align_of::<Recorder>() <= align_of::<maplens_recorder>()
);

#[inline(always)]
pub(crate) fn with_recorder<T: Default>(
    recorder: *mut maplens_recorder,
    call: impl FnOnce(&mut Recorder<'static>) -> T,
) -> T {
    // SAFETY: by the header's contract it is null, all zeros or written by `begin`. The last two are
    // valid recorders, which borrow only from loops, and no loop is ever freed.
    let recorder = unsafe { recorder.cast::<Recorder>().as_mut() };
    recorder.map(|recorder| guarded(|| call(recorder))).unwrap_or_default()
}

#[inline(always)]
fn with_map(
    recorder: *mut maplens_recorder,
    map: maplens_map,
    call: impl FnOnce(&mut Recorder<'static>, &Map),
) {
    with_recorder(recorder, |recorder| map.with(|map| call(recorder, map)));
}

fn begin(
    owner: Option<&'static maplens_loop>,
    recorder: *mut maplens_recorder,
    how: fn(&'static Loop) -> Recorder<'static>,
) {
    // SAFETY: by the header's contract it is null or writable, and it is large enough.
    if let Some(recorder) = unsafe { recorder.cast::<MaybeUninit<Recorder>>().as_mut() } {
        recorder.write(guarded(|| owner.map(|owner| how(&owner.0)).unwrap_or_default()));
    }
}

/// Opens `recorder` for one round, which maplens_recorder_end records.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_round_begin(
    owner: Option<&'static maplens_loop>,
    recorder: *mut maplens_recorder,
) {
    begin(owner, recorder, Loop::begin_round);
}

/// Opens `recorder` without counting a round: for each worker of a loop with several threads, and
/// for a host that times its own rounds. It may stay open for as long as the loop runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_recorder_begin(
    owner: Option<&'static maplens_loop>,
    recorder: *mut maplens_recorder,
) {
    begin(owner, recorder, Loop::recorder);
}

/// Closes a recorder. One that is never closed makes its loop's later recorders slower, and its
/// round is hung until a later one ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_recorder_end(recorder: *mut maplens_recorder) {
    with_recorder(recorder, |recorder| raw::end_recorder(recorder, None));
}

/// Ends a round, and counts `cost_ns` as its length in the loop's load: for a host that measures load
/// in processor time. Whether it was a stall still goes by the wall clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_round_end_with_cost(
    recorder: *mut maplens_recorder,
    cost_ns: u64,
) {
    with_recorder(recorder, |recorder| raw::end_recorder(recorder, Some(cost_ns)));
}

/// Records the time since the last lap, or since the beginning, as one tick of `map`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_recorder_lap(recorder: *mut maplens_recorder, map: maplens_map) {
    with_map(recorder, map, |recorder, map| recorder.lap(map));
}

/// Records the time since the last lap as work that was done for `map` outside its tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_recorder_lap_work(
    recorder: *mut maplens_recorder,
    map: maplens_map,
    phase: maplens_phase,
) {
    with_map(recorder, map, |recorder, map| recorder.lap_work(map, phase.get()));
}

/// Names the part of the running lap since the last such call. The lap goes on, and
/// maplens_recorder_lap records all of it as one tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_recorder_lap_phase(
    recorder: *mut maplens_recorder,
    map: maplens_map,
    phase: maplens_phase,
) {
    with_map(recorder, map, |recorder, map| recorder.lap_phase(map, phase.get()));
}

/// Starts a new lap, and gives the nanoseconds of the last without recording them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_recorder_skip(recorder: *mut maplens_recorder) -> u64 {
    with_recorder(recorder, |recorder| recorder.skip().as_nanos() as u64)
}

/// One tick of `map` took this long.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_recorder_tick(
    recorder: *mut maplens_recorder,
    map: maplens_map,
    took_ns: u64,
) {
    with_map(recorder, map, |recorder, map| recorder.tick(map, Duration::from_nanos(took_ns)));
}

/// Work was done for `map` outside its tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_recorder_work(
    recorder: *mut maplens_recorder,
    map: maplens_map,
    phase: maplens_phase,
    took_ns: u64,
) {
    with_map(recorder, map, |recorder, map| {
        recorder.work(map, phase.get(), Duration::from_nanos(took_ns))
    });
}

/// Names a part of a tick of `map`. It adds nothing to the cost: the tick does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_recorder_phase(
    recorder: *mut maplens_recorder,
    map: maplens_map,
    phase: maplens_phase,
    took_ns: u64,
) {
    with_map(recorder, map, |recorder, map| {
        recorder.phase(map, phase.get(), Duration::from_nanos(took_ns))
    });
}
