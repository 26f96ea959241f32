//! What the probes gave up.

use maplens_summary::{Drops, Merge};

use super::{Fault, Finding};
use crate::core::History;

/// A finding for each unbroken run of quarter hours in which a server lost anything.
pub(super) fn drops(history: &History) -> Vec<Finding> {
    let mut findings = Vec::new();
    for server in &history.servers {
        let quarters = server.summary.quarters.entries().iter();
        let lossy: Vec<_> = quarters.filter(|(_, figures)| figures.drops.any()).collect();
        for run in lossy.chunk_by(|a, b| a.0.0 + 1 == b.0.0) {
            let mut lost = Drops::default();
            run.iter().for_each(|(_, figures)| lost.merge(&figures.drops));
            let by = history.calendar.local(run[run.len() - 1].0.span().end);
            let fault = Fault::Dropped { lost, by };
            findings.push(Finding::new(None, &server.name, run[0].0.start(), fault));
        }
    }
    findings
}
