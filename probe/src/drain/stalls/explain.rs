//! Turns what is known of a long round into a stall's record.

use std::ops::Range;

use maplens_spool::{ACTIVITY_SEPARATOR, LOAD_PHASE, RESPAWN_PHASE, Stall, StallCause};

use super::causes::{Cause, Findings, PhaseName};
use super::looks::{Instant, Looks, Seen};
use crate::drain::pending_frame::PendingFrame;
use crate::loop_state::LoopState;
use crate::ring_entry::{RingEntry, read_entries};
use crate::stall::{RoundEvidence, Source};

/// All of the record but its start, its players and whether it has ended.
pub(super) fn explain(
    owner: &LoopState,
    evidence: &RoundEvidence,
    during: Range<Instant>,
    looks: &Looks,
    names: &PendingFrame,
) -> Stall {
    let lanes =
        Vec::from_iter(evidence.stretches.iter().map(|stretch| (owner.number, stretch.lane)));
    let duration_ns = during.end.abs_diff(during.start);
    let seen = looks.review(during, evidence.thread, &lanes);
    let mut stall = Stall { loop_name: owner.name.clone(), duration_ns, ..Stall::default() };
    divide_time(&mut stall, &seen, evidence.gc_ns);

    // Collector pauses and a stopped process both look like blocking, and may be the same time.
    let paused_ns = seen.stopped_ns.max(stall.gc_ns.unwrap_or(0));
    let own_ns = duration_ns.saturating_sub(stall.waiting_for_cpu_ns.unwrap_or(0) + paused_ns);
    // Left alone it would have been an ordinary round, so nothing in it is to blame.
    if own_ns < owner.stall_threshold_ns.min(duration_ns / 2) {
        return stall;
    }
    let causes = findings(owner, evidence).causes(&seen.paths, duration_ns, own_ns);
    let named = causes.into_iter().filter_map(|(cause, nanos)| name(&cause, nanos, owner, names));
    Stall { causes: named.collect(), ..stall }
}

/// While the collector runs, a thread is either blocked or is doing the collecting.
fn divide_time(stall: &mut Stall, seen: &Seen, gc_ns: Option<u64>) {
    stall.gc_ns = gc_ns.map(|gc_ns| gc_ns.min(stall.duration_ns));
    let Some(times) = seen.times else { return };
    let mut parts =
        [stall.duration_ns - times.cpu_ns - times.waiting_ns, times.cpu_ns, times.waiting_ns];
    let mut gc_ns = stall.gc_ns.unwrap_or(0);
    for part in &mut parts {
        let taken_ns = gc_ns.min(*part);
        *part -= taken_ns;
        gc_ns -= taken_ns;
    }
    [stall.blocked_ns, stall.cpu_ns, stall.waiting_for_cpu_ns] = parts.map(Some);
}

fn findings(owner: &LoopState, evidence: &RoundEvidence) -> Findings {
    let mut findings = Findings::default();
    for stretch in &evidence.stretches {
        let words = owner.lanes[stretch.lane].ring.copy(stretch.positions.clone());
        read_entries(words.into_iter().flatten(), |entry| match entry {
            RingEntry::Cost(cost) => findings.add(cost.map, Source::Cost(cost.kind), cost.nanos),
            RingEntry::Activity { path, nanos } => findings.add_timed(path, nanos),
            RingEntry::Round { .. } => {}
        });
    }
    for part in &evidence.parts {
        findings.add(part.map, part.source, part.nanos);
    }
    findings
}

/// `None` if nothing about the cause has a name.
fn name(cause: &Cause, nanos: u64, owner: &LoopState, names: &PendingFrame) -> Option<StallCause> {
    let map = names.info(cause.map).cloned();
    let phase = match cause.phase {
        PhaseName::Hosts(phase) => names.phase_name(phase),
        PhaseName::Load => Some(LOAD_PHASE),
        PhaseName::Respawn => Some(RESPAWN_PHASE),
    };
    let activities = cause.activities.iter().filter_map(|&found| owner.link.activities.name(found));
    let activity = Vec::from_iter(activities).join(ACTIVITY_SEPARATOR);
    let activity = Some(activity).filter(|text| !text.is_empty());
    let is_named = map.is_some() || phase.is_some() || activity.is_some();
    is_named.then(|| StallCause { map, phase: phase.map(str::to_owned), activity, nanos })
}
