//! Counts what a frame says of stalls and activities.

use std::sync::Arc;

use maplens_spool::{self as spool, Frame, MapId, StallReport, WHOLE_SERVER};
use maplens_summary::{
    MapName, Stall, StallCause, StallCount, Stalls, ThreadTime, TickTotals, Timestamp,
};

use super::DaySummaryBuilder;
use super::frames::storable;
use crate::MapIndex;

/// A stall is filed under the day of its report, which may be later than that of its start.
pub(super) fn count_stalls(frame: &Frame, summaries: &mut DaySummaryBuilder) {
    if let Some(report) = &frame.stalls
        && (frame.end_ms > frame.start_ms || *report != StallReport::default())
        && let Some(day) = summaries.server(Timestamp(frame.start_ms))
    {
        count_report(frame, report, &mut day.stalls);
    }
}

fn count_report(frame: &Frame, report: &StallReport, stalls: &mut Stalls) {
    let quarter = Timestamp(frame.start_ms).quarter();
    // Stalls can be seen only in a loop whose rounds are timed.
    if frame.totals.iter().any(|totals| totals.map == WHOLE_SERVER && totals.ticks > 0) {
        stalls.count(&None, quarter, StallCount::default());
    }
    for timed in frame.loops.iter().filter(|totals| totals.rounds > 0) {
        stalls.count(&Some(stored_text(&timed.name)), quarter, StallCount::default());
    }
    for left_out in &report.left_out {
        let ended = StallCount { count: left_out.count, total_ns: left_out.nanos };
        stalls.count(&left_out.loop_name.as_deref().map(stored_text), quarter, ended);
    }
    report.stalls.iter().for_each(|stall| stalls.add(stored_stall(stall)));
}

fn stored_stall(reported: &spool::Stall) -> Stall {
    let stall = Stall {
        loop_name: reported.loop_name.as_deref().map(stored_text),
        start: Timestamp(reported.start_ms),
        ended: reported.ended,
        duration_ns: reported.duration_ns,
        between_rounds: reported.between_rounds,
        players: reported.players.map(|players| players.try_into().unwrap_or(u32::MAX)),
        thread: ThreadTime {
            cpu_ns: reported.cpu_ns,
            waiting_for_cpu_ns: reported.waiting_for_cpu_ns,
            blocked_ns: reported.blocked_ns,
            gc_ns: reported.gc_ns,
        },
        ..Stall::default()
    };
    stall.with_causes(reported.causes.iter().map(|cause| StallCause {
        map: cause.map.as_ref().and_then(|map| MapName::new(&map.name).ok()),
        phase: cause.phase.as_deref().map(stored_text),
        activity: cause.activity.as_deref().map(stored_text),
        nanos: cause.nanos,
    }))
}

/// Runs on a map that is not known count as runs on no map.
pub(super) fn count_activities(
    frame: &Frame,
    map_of: impl Fn(MapId) -> Option<MapIndex>,
    summaries: &mut DaySummaryBuilder,
) {
    for activity in &frame.activities {
        let maps =
            activity.maps.iter().map(|cost| Some(summaries.maps.name(map_of(cost.map)?).clone()));
        let maps = Vec::from_iter(maps);
        let Some(day) = summaries.server(Timestamp(frame.start_ms)) else { return };
        let phase = activity.phase.as_deref().map(stored_text);
        let costs = day.activities.entry(stored_text(&activity.name)).or_default();
        for (map, cost) in maps.into_iter().zip(&activity.maps) {
            let runs =
                TickTotals { count: cost.runs, total_ns: cost.nanos, max_ns: cost.longest_ns };
            costs.add(map, phase.as_ref(), runs);
        }
    }
}

fn stored_text(text: &str) -> Arc<str> {
    storable(text).into()
}
