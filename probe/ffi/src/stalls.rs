//! What a host tells and asks about its stalls.

use std::ffi::{CString, c_char, c_void};
use std::time::Duration;

use ::maplens_probe::{Probe, Stall, StallCause};

use crate::boundary::{maplens_probe, with_probe};

/// For a host with a garbage collector: how long that has paused the process since it started. Call
/// it just before each round begins and ends, and stalls will tell the pauses apart.
#[unsafe(no_mangle)]
pub extern "C" fn maplens_set_gc_pause_total(probe: Option<&maplens_probe>, total_ns: u64) {
    with_probe(probe, |probe| probe.set_gc_pause_total(Duration::from_nanos(total_ns)));
}

/// Calls `visit`, before returning, for each of the last ten stalls that have ended, the latest
/// first. `start_ms` is a Unix time. `cause` says in a few words where most of the time went, such
/// as "Arena::OnTimer on prontera". `visit` must not throw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maplens_each_stall(
    probe: Option<&maplens_probe>,
    visit: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            start_ms: i64,
            took_ns: u64,
            cause: *const c_char,
        ),
    >,
    context: *mut c_void,
) {
    let Some(visit) = visit else { return };
    for stall in with_probe(probe, Probe::latest_stalls) {
        let cause = CString::new(main_cause(&stall)).unwrap_or_default();
        // SAFETY: the header's contract. The text outlives the call.
        unsafe { visit(context, stall.start_ms, stall.duration_ns, cause.as_ptr()) };
    }
}

/// The largest part of the stall, be that a cause or the time which none accounts for.
fn main_cause(stall: &Stall) -> String {
    let waiting_ns = stall.waiting_for_cpu_ns.unwrap_or(0);
    let gc_ns = stall.gc_ns.unwrap_or(0);
    let named_ns: u64 = stall.causes.iter().map(|cause| cause.nanos).sum();
    let unnamed_ns = stall.duration_ns.saturating_sub(named_ns + waiting_ns + gc_ns);
    let parts = [
        (unnamed_ns, "something that the server did not name".to_owned()),
        (waiting_ns, "waiting for a processor".to_owned()),
        (gc_ns, "garbage collection".to_owned()),
    ];
    let first_cause = stall.causes.first().map(|cause| (cause.nanos, describe(cause)));
    let largest = parts.into_iter().chain(first_cause).max_by_key(|&(nanos, _)| nanos);
    largest.map(|(_, words)| words).unwrap_or_default()
}

fn describe(cause: &StallCause) -> String {
    let what = cause.activity.as_deref().or(cause.phase.as_deref());
    let map = cause.map.as_ref().map(|map| map.name.as_str());
    Vec::from_iter(what.into_iter().chain(map)).join(" on ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_is_given_only_where_it_is_the_largest_part() {
        let stall = |script_ns, waiting_ns| {
            let script = StallCause {
                activity: Some("Arena".into()),
                nanos: script_ns,
                ..Default::default()
            };
            let waiting_for_cpu_ns = Some(waiting_ns);
            Stall {
                duration_ns: 100,
                waiting_for_cpu_ns,
                causes: vec![script],
                ..Default::default()
            }
        };
        assert_eq!(main_cause(&stall(60, 30)), "Arena");
        assert_eq!(main_cause(&stall(30, 60)), "waiting for a processor");
        assert_eq!(main_cause(&stall(10, 10)), "something that the server did not name");
    }
}
