//! What the probes gave up.

use maplens_summary::{Drops, Merge};

use super::{Finding, FindingKind, lasting, moment};
use crate::History;
use crate::units::counted;

/// A finding for each unbroken run of quarter hours in which a server lost anything.
pub(super) fn drops(history: &History) -> Vec<Finding> {
    let mut findings = Vec::new();
    for server in &history.servers {
        let quarters = server.summary.quarters.entries().iter();
        let lossy: Vec<_> = quarters.filter(|(_, figures)| figures.drops.any()).collect();
        for run in lossy.chunk_by(|a, b| a.0.0 + 1 == b.0.0) {
            let mut lost = Drops::default();
            run.iter().for_each(|(_, figures)| lost.merge(&figures.drops));
            let clock_ms = lost.clock_ms.try_into().unwrap_or(i64::MAX);
            let losses = [
                (lost.events, format!("{} to a full queue", counted(lost.events, "event"))),
                (lost.frames, format!("{} of the spool", counted(lost.frames, "frame"))),
                (lost.maps, format!("{} that it refused", counted(lost.maps, "map"))),
                (lost.clock_ms, format!("{} that the clock stepped back over", lasting(clock_ms))),
            ];
            let losses = losses.into_iter().filter(|(count, _)| *count > 0).map(|(_, text)| text);
            findings.push(Finding {
                kind: FindingKind::DroppedTelemetry,
                map: None,
                server: server.name.to_string(),
                other_server: None,
                at: run[0].0.start().to_utc(),
                detail: format!(
                    "By {}, the probe had lost {}. Other findings of that time may stem from this.",
                    moment(history.calendar, run[run.len() - 1].0.span().end),
                    losses.collect::<Vec<_>>().join(", "),
                ),
            });
        }
    }
    findings
}
