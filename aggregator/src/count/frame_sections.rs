//! Counts what a frame says of its loops, its phases, its host and its keeper.

use std::sync::Arc;

use maplens_spool::{self as spool, Frame, LoopTotals, MapId};
use maplens_summary::{
    KeeperDecision, KeeperNote, KeeperReport, Merge, PolicyInForce, ServerDay, Span, TickHistogram,
    TickTotals, Timestamp,
};

use super::DaySummaryBuilder;
use super::frame_stalls::{count_activities, count_stalls};
use super::frames::storable;
use crate::MapIndex;

/// `map_of` gives `None` for a map that is not known, whose figures are left out.
pub(super) fn count_sections(
    frame: &Frame,
    map_of: impl Fn(MapId) -> Option<MapIndex>,
    summaries: &mut DaySummaryBuilder,
) {
    let start = Timestamp(frame.start_ms);
    // A frame of no length only opens a file, and the next one declares the same.
    if frame.end_ms > frame.start_ms
        && let Some(day) = summaries.server(start)
    {
        day.is_gateway |= !frame.owns_presence;
        day.process_per_map |= frame.process_per_map;
        let mut host = frame.host.clone();
        host.preset = host.preset.as_deref().map(storable);
        day.host.merge(&host);
        day.own_timeouts = day.own_timeouts.max(host.timeouts.map(|timeouts| (start, timeouts)));
        if let Some(bytes) = frame.resident_bytes {
            let most = day.resident_bytes.entry(start.quarter()).or_default();
            *most = bytes.max(*most);
        }
        if let Some(report) = &frame.keeper {
            count_keeper_report(report, Span::new(start, Timestamp(frame.end_ms)), day);
        }
    }
    count_stalls(frame, summaries);
    count_activities(frame, &map_of, summaries);
    for totals in &frame.loops {
        count_loop(start, totals, &map_of, summaries);
    }
    for phase in &frame.phases {
        let name = Arc::from(storable(&phase.name));
        for (map, nanos) in phase.maps.iter().filter_map(|(id, nanos)| Some((map_of(*id)?, nanos)))
        {
            summaries.attribute_to_phase(start, map, &name, *nanos);
        }
    }
    for (id, bytes) in &frame.mob_memory {
        if let Some(day) = map_of(*id).and_then(|map| summaries.map(start, map)) {
            day.mob_memory_bytes = day.mob_memory_bytes.max(Some(*bytes));
        }
    }
    for note in &frame.decisions {
        let at = Timestamp(frame.end_ms).min(start + i64::from(note.offset_ms));
        count_keeper_note(at, note, map_of(note.map), summaries);
    }
}

fn count_keeper_report(report: &KeeperReport, during: Span, day: &mut ServerDay) {
    day.promises.extend(report.version.zip(report.promise));
    if let Some(problem) = &report.problem {
        day.policy_problems.entry(problem.clone()).or_default().insert(during);
    }
}

/// Gives `None` for a note of an unknown kind or map, which changes nothing.
fn count_keeper_note(
    at: Timestamp,
    note: &spool::Decision,
    map: Option<MapIndex>,
    summaries: &mut DaySummaryBuilder,
) -> Option<()> {
    match KeeperNote::from_byte(note.kind)? {
        (KeeperNote::PolicyInForce, is_shadow) => {
            let version = note.policy_version;
            summaries.server(at)?.policies.insert(PolicyInForce { at, version, is_shadow });
        }
        (KeeperNote::Decided(action), is_shadow) => {
            summaries.map(at, map?)?.decisions.add(KeeperDecision { at, action, is_shadow });
        }
    }
    Some(())
}

fn count_loop(
    time: Timestamp,
    totals: &LoopTotals,
    map_of: impl Fn(MapId) -> Option<MapIndex>,
    summaries: &mut DaySummaryBuilder,
) {
    let name = Arc::from(storable(&totals.name));
    let Some(day) = summaries.named_loop(time, &name) else { return };
    day.budget_ns = day.budget_ns.max(Some(totals.budget_ns));
    day.threads = day.threads.max(Some(totals.threads));
    if totals.rounds > 0 || !totals.histogram.is_empty() {
        let count = totals.rounds;
        let total_ns = totals.round_ns;
        let max_ns = totals.round_max_ns;
        let rounds = day.quarters.at(time.quarter());
        rounds.ticks.merge(&TickTotals { count, total_ns, max_ns });
        rounds.tick_histogram.merge(&histogram(&totals.histogram));
    }
    for share in &totals.maps {
        let count = share.ticks;
        let total_ns = share.tick_ns;
        let max_ns = share.tick_max_ns;
        if let Some(map) = map_of(share.map) {
            let ticks = TickTotals { count, total_ns, max_ns };
            summaries.attribute_to_loop(time, map, &name, ticks, share.work_ns);
        }
    }
}

pub(super) fn histogram(buckets: &[(u16, u64)]) -> TickHistogram {
    let mut histogram = TickHistogram::default();
    for (bucket, count) in buckets {
        histogram.record(spool::bucket_midpoint_ns(*bucket), *count);
    }
    histogram
}
